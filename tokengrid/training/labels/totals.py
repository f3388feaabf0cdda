"""Tells the rows of totals in a ledger's export from its bookings."""

import re
from collections.abc import Mapping, Sequence

from tokengrid.schema import Kind, item_tag
from tokengrid.training.labels.spelling import Cell

_WORD = (
    r"(?:(?:grand|sub|sous)[ -]?)?(?:total(?:s|e|es|t)?|totaal|totaux|sum|suma|summa|somme|soma)"
    r"|(?:gesamt|zwischen|end)?(?:summe|ergebnis)|gesamt|razem|celkem|yhteensä|i alt"
)
_BARE = re.compile(rf"(?:{_WORD})\W*", re.IGNORECASE)
_CAPTION = re.compile(rf"(?:{_WORD})(?:[ :].*)?|.* (?:{_WORD}):?", re.IGNORECASE)


def is_totals(
    row: Sequence[Cell],
    cells: Mapping[str, Cell],
    kinds: Mapping[str, Kind],
    above: Mapping[str, Cell] | None,
) -> bool:
    """Whether a row that names no document holds only sums. `cells` are its values, by tag.

    Sums without a caption count only at the foot of the sheet, where `above` is the last booking.
    """

    def is_caption(tag: str, cell: Cell) -> bool:
        # "Total Diesel" is a line item, and "Total March" in any other column a caption.
        return bool((_BARE if tag.startswith(item_tag("")) else _CAPTION).fullmatch(str(cell)))

    words = {tag: cell for tag, cell in cells.items() if kinds[tag] not in ("amount", "percent")}
    if words:
        return all(is_caption(tag, cell) for tag, cell in words.items())
    if any(is_caption("", cell) for cell in row):
        return True
    if above is None:
        return False
    # A further line item under a merged cell would fill the same columns as the one above it.
    return cells.keys() != {tag for tag in above if tag.startswith(item_tag(""))}
