"""Model-written invoices, which are set anew each time that training draws one."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

from tokengrid.schema import BACKGROUND
from tokengrid.training.example import Example
from tokengrid.training.specimens.markup import Cell, Line, Specimen, read_specimens
from tokengrid.training.specimens.typesetting import typeset

_FOLDER = Path(__file__).with_name("texts")
_HELD_OUT_EVERY = 10
_PARTS = 3
_SWAPPED_SHARE = 0.45


def load_specimens(*, held_out: bool) -> list[Specimen]:
    """Those for training, or every tenth of each file, which training never sees."""
    return [
        specimen
        for path in sorted(_FOLDER.rglob("*.txt"))
        for number, specimen in enumerate(read_specimens(path), 1)
        if (number % _HELD_OUT_EVERY == 0) == held_out
    ]


def as_written(specimen: Specimen, rng: Random) -> Example:
    """The whole document."""
    return typeset([line for part in specimen.parts for line in part], specimen.paper, rng)


class Variations:
    """Varies specimens, so that a model cannot learn a few hundred pages by heart."""

    def __init__(self, specimens: Sequence[Specimen]) -> None:
        self._specimens = specimens
        self._tables: dict[tuple[str, str, bool], list[list[Line]]] = defaultdict(list)
        for specimen in filter(_has_plain_parts, specimens):
            self._tables[_family(specimen)].append(specimen.parts[1])

    def __len__(self) -> int:
        return len(self._specimens)

    def draw(self, rng: Random) -> tuple[Example, bool]:
        """One with some untagged lines left out, and perhaps with another one's table.

        Also whether it is fully tagged.
        """
        specimen = rng.choice(self._specimens)
        parts = list(specimen.parts)
        if _has_plain_parts(specimen) and rng.random() < _SWAPPED_SHARE:
            parts[1] = rng.choice(self._tables[_family(specimen)])
        rate = rng.choice((0, 0.05, 0.2))
        lines = [
            line for part in parts for line in part if not _is_filler(line) or rng.random() >= rate
        ]
        return typeset(_restyled(lines, rng), specimen.paper, rng), specimen.fully_tagged


def _restyled(lines: list[Line], rng: Random) -> list[Line]:
    """Move each column a little, narrow the whole, and at times print in capitals."""
    left, scale = rng.uniform(-0.03, 0.05), rng.uniform(0.88, 1.0)
    shifts: dict[float, float] = defaultdict(lambda: rng.gauss(0, 0.008))
    capitals = rng.random() < 0.06

    def restyle(cell: Cell) -> Cell:
        anchor = min(max(left + cell.anchor * scale + shifts[cell.anchor], 0.01), 0.99)
        text = [t._replace(text=t.text.upper()) for t in cell.text] if capitals else cell.text
        return Cell(anchor, cell.align, cell.size, text)

    return [Line(list(map(restyle, line.cells)), line.mark) for line in lines]


def _family(specimen: Specimen) -> tuple[str, str, bool]:
    """Specimens of one family can lend each other their parts."""
    return specimen.language, specimen.paper, specimen.fully_tagged


def _has_plain_parts(specimen: Specimen) -> bool:
    return len(specimen.parts) == _PARTS and any(line.mark == "*" for line in specimen.parts[1])


def _is_filler(line: Line) -> bool:
    """A gap or a line of prose; a short untagged line may be the caption of the next."""
    tokens = [token for cell in line.cells for token in cell.text]
    is_prose = len(line.cells) == 1 and len(tokens) > 4
    return not line.mark and (not tokens or is_prose) and all(t.tag == BACKGROUND for t in tokens)
