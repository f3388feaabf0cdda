"""Uses the table's sum to drop rows that are no line items, and to find ones that were missed."""

from itertools import combinations, groupby

from tokengrid.arrays import Floats
from tokengrid.decoding import weights
from tokengrid.decoding.arithmetic import Sums, same
from tokengrid.decoding.candidates import read_span, read_word
from tokengrid.decoding.spans import Chosen, Span, Words, best_first
from tokengrid.decoding.table.figures import FIGURES
from tokengrid.decoding.table.line_item import LineItem, sum_of
from tokengrid.schema import Role
from tokengrid.values import Conventions


def real_rows(items: list[LineItem], sums: Sums) -> list[LineItem]:
    """The rows to keep. One that multiplies out is never dropped for the sum's sake."""
    if 2 * sum(item.figures.amount is not None for item in items) > len(items):
        items = [item for item in items if _has_value(item)]
    if len(items) < 2 or not sums.rows_gap(sum_of(items)):
        return items
    # Tax summaries, payments and annexes follow the table; a section's sum stands within it.
    options: list[list[LineItem]] = []
    for count in range(1, min(len(items), weights.MOST_DROPPED_ROWS + 1)):
        if items[-count].gap == 0:
            break
        options.append(items[:-count])
    doubtful = sorted([item for item in items if item.gap != 0], key=_weakest_score)
    for dropped in doubtful[: weights.MOST_DROPPED_ROWS]:
        options.append([item for item in items if item is not dropped])
    return next((rest for rest in options if sums.rows_gap(sum_of(rest)) == 0), items)


def with_missed_rows(
    words: Words, items: list[LineItem], header: Chosen, sums: Sums, conventions: Conventions
) -> list[LineItem]:
    """The rows, with one or two more lines of text and an amount if those make the sum."""
    if sums.subtotal is None and sums.tax is None:
        return items  # the line that makes up the total may well be a tax
    if not sums.rows_gap(sum_of(items)):
        return items
    amounts = [item.cells[Role.ITEM_AMOUNT] for item in items if item.figures.amount is not None]
    cells = [*header.values(), *(cell for item in items for cell in item.cells.values())]
    taken = {words.lines[index] for cell in cells for index in cell.span.indices}
    first, last = amounts[0].span.indices[-1], amounts[-1].span.indices[-1]
    after = [header[role].first for role in (Role.SUBTOTAL, Role.TOTAL) if role in header]
    end = min(last + weights.MOST_WORDS_AFTER_TABLE, len(words.texts))
    end = min([end, *(index for index in after if index > last)])
    lines: list[LineItem] = []
    start = words.on_line(words.lines[max(first - weights.MOST_WORDS_BEFORE_TABLE, 0)]).start
    for line, group in groupby(range(start, end), words.lines.__getitem__):
        if line not in taken and (item := _as_row(words, list(group), last, conventions)):
            lines.append(item)
    for count in (1, 2):
        for added in combinations(lines[: weights.MOST_MISSED_LINES], count):
            if sums.rows_gap(sum_of([*items, *added])) == 0:
                return [*items, *added]
    return items


def lone_row(
    words: Words, descriptions: Floats, header: Chosen, conventions: Conventions
) -> list[LineItem]:
    """Where no row was found: the likeliest description that has the whole sum beside or under it.

    A single charge looks little like a table. `descriptions` has each word's probability.
    """
    sums = [header[role] for role in (Role.SUBTOTAL, Role.TOTAL) if role in header]
    numbers, taken = {one.number for one in sums if one.number}, {one.first for one in sums}
    likely: list[int] = (descriptions > weights.LEAST_LONE_ROW).nonzero()[0].tolist()
    runs = words.runs([(index, descriptions.item(index)) for index in likely])
    for run in best_first(runs)[: weights.MOST_CONSIDERED]:
        first, last = run.indices[0], run.indices[-1]
        before, after = (
            words.beside(*end, weights.MOST_EDGE_WORDS) for end in ((first, -1), (last, 1))
        )
        phrase = [*reversed(before), *run.indices, *after]
        end = min(words.on_line(words.lines[last] + 1).stop, last + weights.MOST_WORDS_AFTER_TABLE)
        for index in range(phrase[-1] + 1, end):
            amount = read_word(words, index, "amount", conventions)
            if amount.number in numbers and amount.first not in taken:
                text = read_span(
                    words, Span(phrase, [run.score] * len(phrase)), "text", conventions
                )
                return [LineItem({Role.ITEM_DESCRIPTION: text, Role.ITEM_AMOUNT: amount})]
    return []


def confirmed_keys(items: list[LineItem], sums: Sums) -> list[tuple[str, ...]]:
    """For each row, the cells that arithmetic bears out to the cent. A loose match is no proof."""
    table = sum_of(items)
    targets = [target for target in (sums.subtotal, sums.total) if target is not None]
    adds_up = any(same(table.total + b, target) for target in targets for b in sums.betweens)
    amount = (Role.ITEM_AMOUNT,) if adds_up else ()
    return [FIGURES if item.figures.is_exact else amount for item in items]


def _has_value(item: LineItem) -> bool:
    figures = item.figures
    return figures.amount is not None or None not in (figures.quantity, figures.price)


def _weakest_score(item: LineItem) -> float:
    return min([cell.score for cell in item.cells.values()])


def _as_row(
    words: Words, line: list[int], column: int, conventions: Conventions
) -> LineItem | None:
    """A line's longest text, and its number that ends where the word `column` does."""
    right, height = words.boxes[column][2], words.height(column)
    aligned = [index for index in line if abs(words.boxes[index][2] - right) < height]
    if not aligned:
        return None
    amount = read_word(words, aligned[0], "amount", conventions)
    phrases = words.runs([(i, weights.UNTAGGED_SCORE) for i in line if i < amount.first])
    letters = [sum(map(str.isalpha, words.text(phrase.indices))) for phrase in phrases]
    if not amount.number or max(letters, default=0) < weights.LEAST_DESCRIPTION_LETTERS:
        return None
    text = read_span(words, phrases[letters.index(max(letters))], "text", conventions)
    return LineItem({Role.ITEM_DESCRIPTION: text, Role.ITEM_AMOUNT: amount})
