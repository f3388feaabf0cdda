"""How hard and how long to train. A few corrections need a light touch, and new fields do not."""

import math
from dataclasses import dataclass

from tokengrid.training.learning.loop import Budget
from tokengrid.training.learning.trainer import Recipe
from tokengrid.training.tuning.start import Start

_SAVING_SECONDS = 20  # nearly all of it exports the ONNX graph
_MOST_PAGES = 100_000

# New fields.
_PAGES_A_DOCUMENT, _LEAST_PAGES = 50, 4_000

# The starting model's own fields. The rate for one document grows with a root of their number.
_MENDING_RATE, _RATE_EXPONENT = 1.2e-4, 0.4
_LEAST_MENDING_PAGES, _MENDING_PAGES_A_DOCUMENT = 600, 120


@dataclass(frozen=True)
class Pace:
    """The optimiser, and the pages that it takes by default.

    A run that only `mends` changes as little as will do. It has neither dropout nor weight decay,
    which move a network even where it is right, and it does not use up a generous time.
    """

    recipe: Recipe
    pages: int
    mends: bool

    def budget(self, minutes: float | None, pages: int | None, spent_s: float) -> Budget:
        """What the user allows, of which `spent_s` went on reading."""
        if minutes is None:
            return Budget(pages or self.pages)
        # However long the reading took, training gets a third of the time.
        seconds = max(60 * minutes - spent_s - _SAVING_SECONDS, 20 * minutes)
        return Budget(pages or (self.pages if self.mends else math.inf), seconds)


def choose_pace(start: Start, documents: int, learning_rate: float | None) -> Pace:
    """The pace for so many labelled documents."""
    if start.same_fields:
        pages = min(_LEAST_MENDING_PAGES + _MENDING_PAGES_A_DOCUMENT * documents, _MOST_PAGES)
        rate = min(_MENDING_RATE * documents**_RATE_EXPONENT, start.learning_rate)
        recipe = Recipe(learning_rate or rate, weight_decay=0)
        return Pace(recipe, pages, mends=True)
    pages = min(max(_PAGES_A_DOCUMENT * documents, _LEAST_PAGES), _MOST_PAGES)
    return Pace(Recipe(learning_rate or start.learning_rate), pages, mends=False)
