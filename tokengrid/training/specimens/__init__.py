"""Model-written invoices, which are set anew each time that training draws one."""

from pathlib import Path
from random import Random

from tokengrid.training.example import Example
from tokengrid.training.specimens.markup import Specimen, read_specimens
from tokengrid.training.specimens.typesetting import typeset

_FOLDER = Path(__file__).with_name("texts")
_HELD_OUT_EVERY = 10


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
