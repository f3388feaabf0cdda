"""How many of the labels' values were found on their pages."""

from collections import Counter
from collections.abc import Iterable

from tokengrid.schema import Schema
from tokengrid.training.placing.placement import Placement


def tally(placements: Iterable[Placement], schema: Schema) -> list[tuple[str, int, int]]:
    """The values given and placed, for each tag and then for "all"."""
    placed: Counter[str] = Counter()
    given: Counter[str] = Counter()
    for placement in placements:
        placed += placement.placed
        given += placement.placed + placement.unplaced
    rows = [(tag, given[tag], placed[tag]) for tag in schema.kinds]
    return [*rows, ("all", given.total(), placed.total())]
