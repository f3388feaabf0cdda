"""Parses specimens, whose markup `texts/README.md` explains."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from tokengrid.errors import TokengridError
from tokengrid.schema import item_tag
from tokengrid.training.generator.layout import CENTRE, LEFT, RIGHT
from tokengrid.training.generator.text import Text, glue, say

PAGE_BREAK, FOOT = "---", "..."

_CELLS = {"d": "description", "c": "product_code", "q": "quantity", "p": "unit_price"}
_CELLS |= {"r": "tax_rate", "a": "amount"}
_CORE_TAGS = {short: item_tag(name) for short, name in _CELLS.items()} | {
    "no": "invoice_number",
    "date": "invoice_date",
    "due": "due_date",
    "po": "purchase_order",
    "ref": "payment_reference",
    "vn": "vendor_name",
    "va": "vendor_address",
    "vt": "vendor_tax_id",
    "bn": "buyer_name",
    "ba": "buyer_address",
    "bt": "buyer_tax_id",
    "iban": "iban",
    "cur": "currency",
    "sub": "subtotal",
    "disc": "discount",
    "fr": "freight",
    "ins": "insurance",
    "tax": "tax",
    "taxp": "tax_part",
    "tot": "total",
    "bal": "amount_due",
    "paid": "paid",
    "title": "invoice_title",
    "cn": "credit_note_title",
    "ot": "other_title",
    "rec": "receipt_title",
    "pro": "pro_forma_title",
    "rem": "reminder_title",
    "stm": "statement_title",
}
_FURTHER_TAGS = {
    "u": item_tag("unit"),
    "dr": item_tag("discount_rate"),
    "da": item_tag("discount"),
    "not": "disclaimer",
    "copy": "copy_mark",
    "pg": "page_number",
    "cust": "customer_number",
    "dlv": "delivery_date",
    "per": "service_period",
    "terms": "payment_terms",
    "bic": "bic",
    "sn": "ship_to_name",
    "sa": "ship_to_address",
    "wht": "withholding_tax",
    "tr": "tax_part_rate",
    "tb": "tax_part_base",
    "prev": "previous_balance",
    "xno": "other_number",
    "xdate": "other_date",
    "skd": "discount_date",
    "tel": "phone",
    "web": "web_address",
    "reg": "register_number",
    "bib": "buyer_iban",
    "who": "contact",
    "slo": "slogan",
    "xn": "other_party",
    "pos": "row_position",
    "note": "row_note",
}
_TAGS = _CORE_TAGS | _FURTHER_TAGS
# What the specimens in `core/`, and corpora, leave as background.
FURTHER_TAGS = tuple(_FURTHER_TAGS.values())

_CELL = re.compile(r"(\d{1,2}|100)([>^]?)([SL]?)(?: (.*))?")
_TAGGED = re.compile(r"\[([a-z]+):((?:[^\[\]]|\[[^\[\]]*\])*)\]")
_ALIGNS = {"": LEFT, "^": CENTRE, ">": RIGHT}


@dataclass(frozen=True)
class Cell:
    """Text anchored at a share of the page's width."""

    anchor: float
    align: float
    size: str  # "S", "L" or ""
    text: Text
    drop: float = 0.0  # below its line, in lines


@dataclass(frozen=True)
class Line:
    """A printed line, a gap if it has no cells, or one of the marks PAGE_BREAK and FOOT."""

    cells: list[Cell]
    mark: str = ""  # also "*" and "+"


@dataclass(frozen=True)
class Specimen:
    """One document, in parts: mostly its head, its table with the totals, and the rest."""

    language: str
    paper: str  # "wide", "narrow" or ""
    fully_tagged: bool  # with FURTHER_TAGS too
    parts: list[list[Line]] = field(default_factory=lambda: [[]])


def read_specimens(path: Path) -> list[Specimen]:
    """Parse one file."""
    specimens: list[Specimen] = []
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        try:
            if line.startswith("=== "):
                language, _, paper = line[4:].strip().partition(" ")
                specimens.append(Specimen(language, paper, path.parent.name != "core"))
            elif not specimens:
                raise ValueError("a file starts with === and a language")
            elif line.strip() == "==":
                specimens[-1].parts[-1].append(Line([]))
                specimens[-1].parts.append([])
            else:
                specimens[-1].parts[-1].append(_line(line.strip()))
        except ValueError as error:
            raise TokengridError(f"{path}, line {number}: {error}") from None
    return specimens


def _line(line: str) -> Line:
    if line in ("", PAGE_BREAK, FOOT):
        return Line([], line)
    mark = line[0] if line[0] in "*+" else ""
    cells = [_cell(cell.strip()) for cell in line.removeprefix(mark).split(" | ")]
    if not mark and any(t.tag.startswith(item_tag("")) for cell in cells for t in cell.text):
        raise ValueError("an item's cells stand on a line that starts with * or +")
    return Line([cell for cell in cells if cell.text], mark)


def _cell(cell: str) -> Cell:
    match = _CELL.fullmatch(cell)
    if not match:
        raise ValueError(f"a cell starts with its position: {cell}")
    pieces = _TAGGED.split((match[4] or "").replace("¦", "|"))
    text, before = say(pieces[0]), pieces[0]
    for short, tagged, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if short not in _TAGS:
            raise ValueError(f"no such tag: {short}")
        for piece, words in ((tagged, say(tagged, _TAGS[short])), (after, say(after))):
            touches = not before[-1:].isspace() and not piece[:1].isspace()
            text, before = glue(text, words) if touches else text + words, piece or before
    return Cell(int(match[1]) / 100, _ALIGNS[match[2]], match[3], text)
