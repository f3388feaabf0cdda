"""How outcomes are put before a person, in whichever format."""

from tokengrid.result import Field, Outcome, Result

# Control characters drive a terminal, and the bidirectional ones reorder their neighbours.
_UNPRINTABLE = {
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], "\ufffd"),
    **dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)], "\ufffd"),
    **dict.fromkeys(map(ord, "\t\n\r"), " "),
}

# By the whole of a review reason, or by the part before its colon.
_REASONS = {
    "not_an_invoice": "this does not look like an invoice",
    "check_failed:items_sum": "the line items do not add up to the subtotal or total",
    "check_failed:totals": "subtotal, tax and charges do not add up to the total",
    "check_failed:quantity_times_price": "quantity times price is not the amount in some row",
    "check_failed:single_invoice": "the pages carry different invoice numbers",
    "missing": "no {} was read",
    "low_confidence": "the {} is uncertain",
    "ambiguous": "the {} can be read in more than one way",
}


def printable(text: str) -> str:
    """`text` on one line, with nothing that a terminal or a browser would obey."""
    return text.translate(_UNPRINTABLE)


def title(outcome: Outcome) -> str:
    """What a person knows the document by."""
    return outcome.source or outcome.id or "document"


def shown(field: Field) -> str:
    """The field's value, or its printed text where that could not be read as a value."""
    return field.text if field.value is None else field.value


def explained(reason: str) -> str:
    """A review reason in words. One that a later release has added stays as it is."""
    kind, _, name = reason.partition(":")
    words = _REASONS.get(reason) or _REASONS.get(kind)
    return words.format(name.replace("_", " ")) if words else reason


def item_columns(result: Result) -> list[str]:
    """The columns that any line item has, from left to right as they are printed."""
    left_edges = {
        name: cell.box[0] if cell.box else 0.0
        for item in result.line_items
        for name, cell in item.items()
    }
    return sorted(left_edges, key=left_edges.__getitem__)


def failed_checks(result: Result) -> list[str]:
    """The names of the checks that failed."""
    return [check.name for check in result.checks if check.status == "failed"]
