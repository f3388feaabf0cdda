"""Varies specimens, so that a model cannot learn a few thousand pages by heart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from random import Random

from tokengrid.schema import BACKGROUND
from tokengrid.training.example import Example
from tokengrid.training.generator.text import Text, Token
from tokengrid.training.specimens.markup import Cell, Line, Specimen
from tokengrid.training.specimens.typesetting import typeset

_Family = tuple[str, str, bool]

_PARTS = 3
_SWAPPED_TABLE_SHARE = 0.45
_SWAPPED_NUMBER_SHARE = 0.3
_LOGO_SHARE = 0.2
_STAGGERED_SHARE = 0.4
# Only its caption and place say which of these a number is, so one can stand for another.
_NUMBERS = {"invoice_number", "purchase_order", "customer_number", "other_number"}
_ASIDES = (0, 0, 1, 2, 4, 8)
# A paragraph with no other tags can stand on any invoice.
_ASIDE_TAGS = {
    *(BACKGROUND, "other_number", "other_date", "other_party", "contact"),
    *("phone", "web_address", "register_number"),
}
_PARTIES = {f"{role}_{part}" for role in ("vendor", "buyer") for part in ("name", "address")}


class Variations:
    """Draws one of `specimens`, changed in ways that leave its tags right."""

    def __init__(self, specimens: Sequence[Specimen]) -> None:
        self._specimens = specimens
        self._tables: dict[_Family, list[list[Line]]] = defaultdict(list)
        for specimen in filter(_has_plain_parts, specimens):
            self._tables[_family(specimen)].append(specimen.parts[1])
        self._asides: dict[_Family, list[list[Line]]] = defaultdict(list)
        for specimen in specimens:
            self._asides[_family(specimen)] += _asides(specimen)
        lines = (line for specimen in specimens for part in specimen.parts for line in part)
        self._numbers = sorted({token.text for token in _tokens(lines) if _is_number(token)})

    def __len__(self) -> int:
        return len(self._specimens)

    def draw(self, rng: Random) -> tuple[Example, bool]:
        """A variation, and whether its specimen is fully tagged."""
        specimen = rng.choice(self._specimens)
        head, *rest = specimen.parts
        if _has_plain_parts(specimen) and rng.random() < _SWAPPED_TABLE_SHARE:
            rest[0] = rng.choice(self._tables[_family(specimen)])
        if rng.random() < _LOGO_SHARE:
            head = [replace(line, cells=_without_logo(line.cells)) for line in head]
        if rest and rng.random() < _STAGGERED_SHARE:
            head = _staggered(head, rng)
        if _has_plain_parts(specimen) and (asides := self._asides[_family(specimen)]):
            # Real bills say much that is not asked for, more than a specimen has room for.
            for aside in rng.choices(asides, k=rng.choice(_ASIDES)):
                if rng.random() < 0.3:
                    head = _with_aside(head, aside, rng)
                else:
                    rest[-1] = _with_aside(rest[-1], aside, rng)
        rate = rng.choice((0, 0.05, 0.2))
        lines = [line for part in (head, *rest) for line in part]
        lines = [line for line in lines if not _is_filler(line) or rng.random() >= rate]
        return typeset(self._restyled(lines, rng), specimen.paper, rng), specimen.fully_tagged

    def _restyled(self, lines: list[Line], rng: Random) -> list[Line]:
        """Move each column a little, narrow the whole, swap numbers, and at times use capitals."""
        left, scale = rng.uniform(-0.03, 0.05), rng.uniform(0.88, 1.0)
        shifts: dict[float, float] = defaultdict(lambda: rng.gauss(0, 0.008))
        capitals = rng.random() < 0.06
        numbers = dict.fromkeys(token.text for token in _tokens(lines) if _is_number(token))
        swaps = {
            n: rng.choice(self._numbers) for n in numbers if rng.random() < _SWAPPED_NUMBER_SHARE
        }

        def reworded(token: Token) -> Token:
            text = swaps.get(token.text, token.text) if token.tag != BACKGROUND else token.text
            return Token(text.upper() if capitals else text, token.tag, token.value)

        def restyle(cell: Cell) -> Cell:
            anchor = min(max(left + cell.anchor * scale + shifts[cell.anchor], 0.01), 0.99)
            return Cell(anchor, cell.align, cell.size, list(map(reworded, cell.text)), cell.drop)

        return [Line(list(map(restyle, line.cells)), line.mark) for line in lines]


def _asides(specimen: Specimen) -> list[list[Line]]:
    """Its runs of lines outside the table that hold no value, and are more than captions."""
    asides = []
    for part in specimen.parts[::2]:
        for is_aside, run in groupby(part, _is_aside):
            lines = list(run)
            if is_aside and len(_tokens(lines)) > 8:
                asides.append(lines)
    return asides


def _is_aside(line: Line) -> bool:
    return bool(line.cells) and all(token.tag in _ASIDE_TAGS for token in _tokens([line]))


def _with_aside(part: list[Line], aside: list[Line], rng: Random) -> list[Line]:
    """The part, with a paragraph more at one of its gaps or at its end."""
    gaps = [at for at, line in enumerate(part) if not line.cells]
    at = rng.choice([*gaps, len(part)])
    return [*part[:at], Line([]), *aside, *part[at:]]


def _without_logo(cells: list[Cell]) -> list[Cell]:
    """A vendor's name in large type is often a picture, which has no words."""
    return [c for c in cells if c.size != "L" or any(t.tag != "vendor_name" for t in c.text)]


def _staggered(lines: list[Line], rng: Random) -> list[Line]:
    """Blocks side by side seldom share their lines, so shift what stands beside a party."""
    staggered = []
    for _, group in groupby(lines, lambda line: bool(line.cells)):
        block = list(group)
        anchors = [c.anchor for line in block for c in line.cells if c.text[0].tag in _PARTIES]
        border = rng.uniform(0.36, 0.46)
        drop = rng.uniform(-0.7, 0.7) if anchors and min(anchors) < 0.2 else 0.0
        for line in block:
            cells = [replace(c, drop=drop) if c.anchor > border else c for c in line.cells]
            staggered.append(Line(cells, line.mark))
    return staggered


def _tokens(lines: Iterable[Line]) -> Text:
    return [token for line in lines for cell in line.cells for token in cell.text]


def _is_number(token: Token) -> bool:
    """Whether this word is a whole identifier, with no caption or punctuation stuck to it."""
    return token.tag in _NUMBERS and token.text == token.value


def _family(specimen: Specimen) -> _Family:
    """Specimens of one family can lend each other tables and paragraphs."""
    return specimen.language, specimen.paper, specimen.fully_tagged


def _has_plain_parts(specimen: Specimen) -> bool:
    return len(specimen.parts) == _PARTS and any(line.mark == "*" for line in specimen.parts[1])


def _is_filler(line: Line) -> bool:
    """A gap or a line of prose; a short untagged line may be the caption of the next."""
    tokens = _tokens([line])
    is_prose = len(line.cells) == 1 and len(tokens) > 4
    return not line.mark and (not tokens or is_prose) and all(t.tag == BACKGROUND for t in tokens)
