"""Finds the rows that the network missed, by the sum that they must make."""

from itertools import combinations, groupby

from tokengrid.arrays import Floats
from tokengrid.decoding import weights
from tokengrid.decoding.arithmetic import Sums
from tokengrid.decoding.candidates import read_span, read_word
from tokengrid.decoding.spans import Chosen, Span, Words, best_first
from tokengrid.decoding.table.line_item import LineItem, sum_of
from tokengrid.schema import Role
from tokengrid.values import Conventions


def with_missed_rows(
    words: Words,
    descriptions: Floats,
    items: list[LineItem],
    header: Chosen,
    sums: Sums,
    conventions: Conventions,
) -> list[LineItem]:
    """The rows, with more lines of text and an amount if those make the sum.

    `descriptions` has each word's probability of being a row's description.
    """
    if not sums.rows_gap(sum_of(items)):
        return items
    free = _free_lines(words, descriptions, items, header, conventions)
    # Charges that recur, as in a folio, are missed many at a time, and on the next page too.
    charges = {item.figures.amount for item in items}
    recurring = [line for line in free if line.figures.amount in charges]
    end = items[-1].last()
    lines = [line for line in free if line.last() < end + weights.MOST_WORDS_AFTER_TABLE]
    inner = [line for line in lines if line.first() < end or line.figures.amount in charges]
    # With no tax among the sums, a later line that makes up the total may well be one.
    few = (inner if sums.subtotal is None and sums.tax is None else lines)[
        : weights.MOST_MISSED_LINES
    ]
    options = [list(added) for count in (1, 2) for added in combinations(few, count)]
    for added in [*options, recurring, inner]:
        if sums.rows_gap(sum_of([*items, *added])) == 0:
            taken = {words.lines[item.first()] for item in added}
            return [*(_without_lines(words, item, taken, conventions) for item in items), *added]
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


def _free_lines(
    words: Words,
    descriptions: Floats,
    items: list[LineItem],
    header: Chosen,
    conventions: Conventions,
) -> list[LineItem]:
    """The lines in and around the table that could be rows, and hold no figure of another."""
    amounts = [item.cells[Role.ITEM_AMOUNT] for item in items if item.figures.amount is not None]
    figures = [cell for item in items for cell in item.cells.values() if cell.number is not None]
    taken = {words.lines[i] for cell in (*header.values(), *figures) for i in cell.span.indices}
    first, last = amounts[0].span.indices[-1], amounts[-1].span.indices[-1]
    after = [header[role].first for role in (Role.SUBTOTAL, Role.TOTAL) if role in header]
    end = min(last + weights.MOST_WORDS_TO_NEXT_PAGES_ROWS, len(words.texts))
    end = min([end, *(index for index in after if index > last)])
    lines: list[LineItem] = []
    start = words.on_line(words.lines[max(first - weights.MOST_WORDS_BEFORE_TABLE, 0)]).start
    for line, group in groupby(range(start, end), words.lines.__getitem__):
        if line not in taken and (
            row := _as_row(words, descriptions, list(group), last, conventions)
        ):
            lines.append(row)
    return lines


def _as_row(
    words: Words, descriptions: Floats, line: list[int], column: int, conventions: Conventions
) -> LineItem | None:
    """A line's likeliest or longest text, and its number that ends where the word `column` does."""
    right, height = words.boxes[column][2], words.height(column)
    aligned = [index for index in line if abs(words.boxes[index][2] - right) < height]
    if not aligned:
        return None
    amount = read_word(words, aligned[0], "amount", conventions)
    before = [index for index in line if index < amount.first]
    if not amount.number or not before:
        return None
    likeliest = max(before, key=descriptions.item)
    phrases = words.runs([(index, weights.UNTAGGED_SCORE) for index in before])
    if descriptions.item(likeliest) > weights.LEAST_LONE_ROW:
        indices = next(one.indices for one in phrases if likeliest in one.indices)
        phrase = Span(indices, [descriptions.item(index) for index in indices]).core()
    else:
        letters = [sum(map(str.isalpha, words.text(one.indices))) for one in phrases]
        if max(letters) < weights.LEAST_DESCRIPTION_LETTERS:
            return None
        phrase = phrases[letters.index(max(letters))]
    text = read_span(words, phrase, "text", conventions)
    return LineItem({Role.ITEM_DESCRIPTION: text, Role.ITEM_AMOUNT: amount})


def _without_lines(
    words: Words, item: LineItem, lines: set[int], conventions: Conventions
) -> LineItem:
    """The row, less the text that has turned out to be other rows'."""
    text = item.cells.get(Role.ITEM_DESCRIPTION)
    kept = [i for i in text.span.indices if words.lines[i] not in lines] if text else []
    if not text or not kept or kept == text.span.indices:
        return item
    own = read_span(words, Span(kept, [text.score] * len(kept)), "text", conventions)
    return LineItem(item.cells | {Role.ITEM_DESCRIPTION: own}, item.figures.adjustment)
