"""Looks again at rows whose quantity, price and amount do not multiply out.

Only words that the network itself considered can be chosen, and no value is ever computed.
"""

import math
import re
from itertools import product
from typing import Final

from tokengrid.arrays import Floats
from tokengrid.decoding import weights
from tokengrid.decoding.arithmetic import Figures
from tokengrid.decoding.candidates import read_span
from tokengrid.decoding.legend import Tag
from tokengrid.decoding.spans import Candidate, Chosen, Words
from tokengrid.decoding.table.line_item import LineItem
from tokengrid.result import Adjustment
from tokengrid.schema import Role
from tokengrid.values import Conventions, read_value

FIGURES: Final = (Role.ITEM_QUANTITY, Role.ITEM_UNIT_PRICE, Role.ITEM_AMOUNT)

_PRICE_UNITS: Final = (10.0, 100.0, 1000.0)
_PER: Final = r"(?:/|\b(?:per|pro|je|par|por|pour|za)\b) ?"
# Words that make a price one for so many units. A price in cents is one per hundred.
_UNIT_WORDS: Final = (
    (
        100.0,
        re.compile(
            rf"{_PER}(?:100(?![\d.,])|hund|cent|c\b)|¢|\bcwt\b"
            r"|(?<![a-z])(?:cents?|cts?|pence|[öø]re|rp|c€)(?![a-z])|(?<![a-z])[cp] ?/|\dp\b",
            re.IGNORECASE,
        ),
    ),
    (
        1000.0,
        re.compile(
            rf"{_PER}(?:1[., ]?000(?!\d)|thousand|tausend|tsd|mil|(?-i:M)\b|mwh)|‰|\b(?:cpm|tkp)\b",
            re.IGNORECASE,
        ),
    ),
)


def settle_figures(
    words: Words,
    items: list[LineItem],
    probabilities: Floats,
    columns: dict[str, Tag],
    conventions: Conventions,
) -> list[LineItem]:
    """The rows, each with other figures or an adjustment where that makes it multiply out."""
    if not items or not all(role in columns for role in FIGURES):
        return items
    tags = [columns[role].index for role in FIGURES]
    top = items[0].first()
    heading = range(max(top - weights.MOST_HEADING_WORDS, 0), top)
    settled: list[LineItem] = []
    for item in items:
        if item.gap == 0 or len(item.figures.numbers) < 2:
            settled.append(item)
        elif figures := _rechosen(words, item, probabilities, tags, conventions):
            settled.append(LineItem(item.cells | figures))
        elif item.gap is None:
            settled.append(item)
        elif adjustment := _adjustment(words, item, heading, conventions):
            settled.append(LineItem(item.cells, adjustment))
        else:
            settled.append(_unswapped(item))
    return settled


def _unswapped(item: LineItem) -> LineItem:
    """The row with its price and amount exchanged, if it then multiplies out."""
    quantity, price, amount = [item.cells[role] for role in FIGURES]
    if not _multiply_out(quantity, amount, price):
        return item
    return LineItem(item.cells | {Role.ITEM_UNIT_PRICE: amount, Role.ITEM_AMOUNT: price})


def _rechosen(
    words: Words, item: LineItem, probabilities: Floats, tags: list[int], conventions: Conventions
) -> Chosen:
    """The likeliest `FIGURES` that multiply out on the row's lines."""
    first, last = item.first(), item.last()
    start = max(first - weights.MOST_WORDS_AROUND_ROW, words.on_line(words.lines[first]).start)
    end = min(last + weights.MOST_WORDS_AROUND_ROW, words.on_line(words.lines[last]).stop)
    options: list[list[Candidate]] = []
    for tag in tags:
        column = probabilities[start:end, tag]
        likely = (column > weights.LEAST_FIGURE).nonzero()[0]
        if not len(likely):
            return {}
        runs = words.runs(
            list(zip((likely + start).tolist(), column[likely].tolist(), strict=True))
        )
        runs = sorted([run.core() for run in runs], key=lambda run: -run.score)
        options.append(
            [read_span(words, r, "amount", conventions) for r in runs[: weights.MOST_CONSIDERED]]
        )
    fitting = [figures for figures in product(*options) if _multiply_out(*figures)]
    if not fitting:
        return {}
    best = max(fitting, key=lambda figures: math.prod(figure.score for figure in figures))
    return dict(zip(FIGURES, best, strict=True))


def _multiply_out(quantity: Candidate, price: Candidate, amount: Candidate) -> bool:
    if quantity.number is None or price.number is None or not amount.number:
        return False
    if len({quantity.first, price.first, amount.first}) < len(FIGURES):
        return False
    if quantity.number == 1 and min(quantity.score, price.score) < weights.LEAST_FOR_ONE:
        return False
    return abs(abs(quantity.number * price.number) - abs(amount.number)) <= weights.CENT


def _adjustment(
    words: Words, item: LineItem, heading: range, conventions: Conventions
) -> Adjustment | None:
    """What else is printed in the row, or above the table, that explains its amount."""
    row = range(item.first(), min(item.last() + weights.MOST_WORDS_AROUND_ROW, len(words.texts)))
    own_end = words.on_line(words.lines[item.last()]).stop
    taken = {index for cell in item.cells.values() for index in cell.span.indices}
    quantity = item.figures.quantity or 0.0
    text = " ".join([words.texts[index] for index in (*heading, *row)])
    options = [Adjustment(1 / units) for units, pattern in _UNIT_WORDS if pattern.search(text)]
    for index in row:
        if index in taken or words.texts[index].isalpha():
            continue
        if value := read_value("amount", words.texts[index].replace("%", ""), conventions):
            number = abs(float(value))
            options += (
                Adjustment(1 - number / 100),  # a discount in percent
                Adjustment(addend=-number),
                Adjustment(addend=number),
                Adjustment(addend=-quantity * number),  # a rebate on each unit
            )
            # The next row's position, such as 10, would explain a lost decimal mark.
            if index < own_end or number not in _PRICE_UNITS:
                options.append(Adjustment(number))  # days, or a weight
            if index < own_end and number in _PRICE_UNITS:
                options.append(Adjustment(1 / number))
    distinct = dict.fromkeys(options)
    return next((one for one in distinct if Figures(item.figures.numbers, one).gap() == 0), None)
