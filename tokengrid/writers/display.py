"""How outcomes are put before a person, in whichever format."""

import math

from tokengrid.result import Field, Outcome, Result

# Control characters drive a terminal, and the bidirectional ones reorder their neighbours.
_UNPRINTABLE = {
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], "\ufffd"),
    **dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFFFE, 0xFFFF], "\ufffd"),
    **dict.fromkeys(map(ord, "\t\n\r\u2028\u2029"), " "),
}

TAX_COLUMNS = ("rate", "base", "amount")


def printable(text: str) -> str:
    """`text` on one line, with nothing that a terminal or a browser would obey."""
    return text.translate(_UNPRINTABLE)


def title(outcome: Outcome) -> str:
    """What a person knows the document by."""
    name = outcome.source or outcome.id or "document"
    return f"{name}: {outcome.part}" if outcome.part else name


def page_numbers(result: Result) -> range:
    """The pages of the file that this invoice stands on, from 1."""
    first, last = result.page_range or (1, len(result.pages))
    return range(first, min(last, len(result.pages)) + 1)


def subtitle(result: Result) -> str:
    """Such as "invoice, 2 pages", or "credit note, pages 3 to 4 of 9"."""
    pages, total = page_numbers(result), len(result.pages)
    if not pages:
        extent = "no pages"
    elif len(pages) == total:
        extent = f"{total} page{'' if total == 1 else 's'}"
    elif len(pages) == 1:
        extent = f"page {pages[0]} of {total}"
    else:
        extent = f"pages {pages[0]} to {pages[-1]} of {total}"
    confirmed = f", confirmed by {printable(result.confirmed.by)}" if result.confirmed else ""
    return f"{result.document_type.replace('_', ' ')}, {extent}{confirmed}"


def shown(field: Field) -> str:
    """The field's value, or its printed text where that could not be read as a value."""
    return field.text if field.value is None else field.value


def item_columns(result: Result) -> list[str]:
    """The columns that any line item has, from left to right as they are printed."""
    cells = [(name, cell) for item in result.line_items for name, cell in item.items()]
    left_edges = {name: cell.box[0] for name, cell in cells if cell.box}
    return sorted(dict(cells), key=lambda name: left_edges.get(name, math.inf))


def failed_checks(result: Result) -> list[str]:
    """The names of the checks that failed."""
    return [check.name for check in result.checks if check.status == "failed"]
