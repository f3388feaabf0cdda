"""The pages of each step: the user's labelled ones, varied each time, among others.

Where a model is mended, the others are anchors, on which it is held to its starting answers.
Where it learns other fields, they are generated invoices with the labels of the fields it keeps.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from random import Random

import numpy as np

from tokengrid.features.encoding import Encoder
from tokengrid.network.pytorch.base import IGNORED
from tokengrid.runtimes import Runtime
from tokengrid.schema import BACKGROUND, DEFAULT_SCHEMA
from tokengrid.training.example import Example
from tokengrid.training.generator import generate
from tokengrid.training.generator.language import languages, load_language
from tokengrid.training.generator.noise import degrade
from tokengrid.training.learning.samples import HELD, Sample, make_samples
from tokengrid.training.learning.strangers import Strangers
from tokengrid.training.placing.placement import Placement
from tokengrid.training.pretraining.stream import FIRST_TRAINING_SEED, Pages
from tokengrid.training.tuning.codes import recoded
from tokengrid.training.tuning.plan import Plan
from tokengrid.training.tuning.targets import settle

STEP_PAGES = 8

_MOST_REPLAY = 0.5
_NOISY_SHARE = 0.4
_RECODED_SHARE = 0.6
_PROSE = "vendor_name"  # a tag whose words `Strangers` swaps freely
# The user's own pages are the best anchors. Each adds this share of them, up to the most.
_OWN_ANCHOR_SHARE, _MOST_OWN_ANCHORS = 0.02, 0.6
_SAMPLED_ANCHORS = 200


class Stream:
    """A step's pages depend on the seed, its number and the network alone, so a run can resume."""

    def __init__(self, plan: Plan, predictor: Runtime) -> None:
        start = plan.start
        self._plan, self._predictor, self._schema = plan, predictor, start.schema
        self._tokenizer = start.checkpoint.tokenizer()
        self._encoder = Encoder(self._tokenizer, start.checkpoint.architecture)
        self._strangers = Strangers(self._tokenizer)
        kinds = start.schema.kinds
        self._prose = {tag for tag, kind in kinds.items() if kind in ("text", "address")}
        self._codes = {tag for tag, kind in kinds.items() if kind == "identifier"}
        # A new field that no document shows stays closed, or it would drift onto any word.
        placements, closed = (one.placement for one in plan.training), set(plan.untaught)
        self._placements = [replace(p, open_tags=p.open_tags - closed) for p in placements]
        self._kept = {tag: start.schema.tags.index(tag) for tag in start.kept}
        self._generated = self._kept.keys() & DEFAULT_SCHEMA.tags
        self._not_generated = frozenset(kinds.keys() - closed - self._generated)
        self._replay_share = _MOST_REPLAY * len(self._generated & kinds.keys()) / len(kinds)
        self._own_share = min(_OWN_ANCHOR_SHARE * len(plan.anchors), _MOST_OWN_ANCHORS)

    def draw(self, step: int) -> list[Sample]:
        """The samples of one step."""
        rng = Random(f"{self._plan.seed} {step}")
        samples: list[Sample] = []
        while room := STEP_PAGES - len(samples):
            if not self._plan.pace.mends:
                replays = rng.random() < self._replay_share
                placement = self._generate(rng) if replays else rng.choice(self._placements)
                samples += self._labelled(placement, room, rng)
            elif room > STEP_PAGES // 2:
                samples += self._corrected(room - STEP_PAGES // 2, rng)
            else:
                samples += self._anchor(room, rng)
        return samples

    def anchors(self) -> list[Sample]:
        """A sample of the pages that are to keep their answers."""
        rng = Random(f"{self._plan.seed} anchors")
        return [tile for _ in range(_SAMPLED_ANCHORS) for tile in self._anchor(1, rng)]

    def _labelled(self, placement: Placement, most: int, rng: Random) -> list[Sample]:
        marked = placement.with_marks(self._schema)
        tiles = make_samples(self._vary(placement, rng), self._encoder, marked)
        samples = []
        for tile in rng.sample(tiles, min(len(tiles), most)):
            if placement.open_tags or placement.choices:
                belief = self._predictor.run(tile.features).probabilities
                tile = replace(tile, tags=settle(tile.tags, belief, placement, self._schema))
            samples.append(tile)
        return samples

    def _corrected(self, most: int, rng: Random) -> list[Sample]:
        """Labelled tiles, on which what the label leaves open is held as it was."""
        [placement] = rng.choices(self._placements, self._plan.weights)
        if rng.random() < _RECODED_SHARE:
            placement = replace(placement, example=recoded(placement.example, self._codes, rng))
        held = tuple(index for tag, index in self._kept.items() if tag in placement.open_tags)
        return [
            replace(tile, tags=np.where(tile.tags == IGNORED, HELD, tile.tags), held_tags=held)
            for tile in self._labelled(placement, most, rng)
        ]

    def _anchor(self, most: int, rng: Random) -> list[Sample]:
        if rng.random() < self._own_share:
            example = self._vary(rng.choice(self._plan.anchors).placement, rng)
            tiles = make_samples(example, self._encoder, self._schema)
        else:
            tiles = self._stock.draw(rng)
        held = tuple(self._kept.values())
        return [
            Sample(tile.features, np.full_like(tile.tags, HELD), rows=None, held_tags=held)
            for tile in rng.sample(tiles, min(len(tiles), most))
        ]

    @cached_property
    def _stock(self) -> Pages:
        weights = {code: load_language(code).weight for code in languages()}
        return Pages(self._tokenizer, self._plan.start.checkpoint.architecture, [], weights)

    def _generate(self, rng: Random) -> Placement:
        example = generate(FIRST_TRAINING_SEED + rng.getrandbits(48))
        items = self._schema.line_items.keys()
        rows_known = bool(items) and items <= DEFAULT_SCHEMA.line_items.keys()
        example = replace(example, tags=_only(example, self._generated), rows_known=rows_known)
        return Placement(example, self._not_generated)

    def _vary(self, placement: Placement, rng: Random) -> Example:
        example = placement.example
        prose = self._prose.union(*(c.marks for c in placement.choices if c.tag in self._prose))
        tags = [[_PROSE if tag in prose else BACKGROUND for tag in page] for page in example.tags]
        strange = self._strangers.mix_into(replace(example, tags=tags), rng)
        example = replace(example, document=strange.document)
        return degrade(example, rng) if rng.random() < _NOISY_SHARE else example


def _only(example: Example, kept: Collection[str]) -> list[list[str]]:
    return [[tag if tag in kept else BACKGROUND for tag in page] for page in example.tags]
