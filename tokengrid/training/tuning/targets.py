"""Settles, each time a page is trained on, what its values leave open.

The network's own belief picks among the tags that the label allows (hard expectation
maximisation). It never decides against the label, and it adds no value of its own.
"""

from collections import defaultdict

import numpy as np

from tokengrid.arrays import Floats, Ints
from tokengrid.network.pytorch.base import IGNORED
from tokengrid.schema import Schema
from tokengrid.training.placing.placement import Placement

_SURE = 0.98
_BACKGROUND = 0


def settle(tags: Ints, probabilities: Floats, placement: Placement, schema: Schema) -> Ints:
    """Targets for n words, from `tags` that index `placement.with_marks(schema).tags`."""
    index = {tag: at for at, tag in enumerate(placement.with_marks(schema).tags)}
    marked = defaultdict(list)
    for word in np.flatnonzero(tags >= len(schema.tags)).tolist():
        marked[tags[word]].append(word)

    allowed = np.zeros(probabilities.shape, np.bool_)
    allowed[:, [_BACKGROUND, *(index[tag] for tag in placement.open_tags)]] = True
    offers = []
    for number, choice in enumerate(placement.choices):
        for mark in choice.marks:
            if words := marked.get(index[mark]):
                allowed[words, index[choice.tag]] = True
                offers.append((-probabilities[words, index[choice.tag]].mean(), number, mark))

    # A word in doubt teaches only if the network gives it a tag that it cannot have.
    possible = probabilities * allowed
    teaches = (possible.sum(1) < _SURE) | (possible[:, _BACKGROUND] > _SURE) | (allowed.sum(1) == 1)
    # It then gets a field only if that was its likeliest tag, or training would invent values.
    fields = [index[tag] for tag in placement.open_tags if tag in schema.kinds]
    possible[:, fields] *= probabilities.argmax(1)[:, None] == np.array(fields, np.int64)
    in_doubt = (tags == _BACKGROUND) | (tags >= len(schema.tags))
    targets = np.where(in_doubt, np.where(teaches, possible.argmax(1), IGNORED), tags)

    settled: set[int | str] = set()
    for _, number, mark in sorted(offers):
        if settled.isdisjoint((number, mark)):
            settled.update((number, mark))
            targets[marked[index[mark]]] = index[placement.choices[number].tag]
    return targets
