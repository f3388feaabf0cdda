"""The pages of each step: the user's labelled ones, varied each time, among anchors.

An anchor is a page on which the network is held to the answers of the starting model.
"""

from dataclasses import replace
from random import Random

import numpy as np

from tokengrid.features.encoding import Encoder
from tokengrid.network.pytorch.base import IGNORED
from tokengrid.runtimes import Runtime
from tokengrid.schema import BACKGROUND
from tokengrid.training.example import Example
from tokengrid.training.generator.language import languages, load_language
from tokengrid.training.generator.noise import degrade
from tokengrid.training.learning.samples import HELD, Sample, make_samples
from tokengrid.training.learning.strangers import Strangers
from tokengrid.training.placing.placement import Placement
from tokengrid.training.pretraining.stream import Pages
from tokengrid.training.tuning.codes import recoded
from tokengrid.training.tuning.plan import Plan
from tokengrid.training.tuning.targets import settle

_NOISY_SHARE = 0.4
_RECODED_SHARE = 0.6
_PROSE = "vendor_name"  # a tag whose words `Strangers` swaps freely
# The user's own pages are the best anchors. Each adds this share of them, up to the most.
_OWN_ANCHOR_SHARE, _MOST_OWN_ANCHORS = 0.02, 0.6


class Stream:
    """A step's pages depend on the seed, its number and the network alone, so a run can resume."""

    def __init__(self, plan: Plan, predictor: Runtime) -> None:
        start = plan.start
        self._plan, self._predictor, self._schema = plan, predictor, start.schema
        tokenizer, architecture = start.checkpoint.tokenizer(), start.checkpoint.architecture
        self._encoder = Encoder(tokenizer, architecture)
        self._strangers = Strangers(tokenizer)
        kinds = start.schema.kinds
        self._prose = {tag for tag, kind in kinds.items() if kind in ("text", "address")}
        self._codes = {tag for tag, kind in kinds.items() if kind == "identifier"}
        # A new field that no document shows stays closed, or it would drift onto any word.
        placements, closed = (one.placement for one in plan.training), set(plan.untaught)
        self._placements = [replace(p, open_tags=p.open_tags - closed) for p in placements]
        self._kept = {tag: start.schema.tags.index(tag) for tag in start.kept}
        self._own_share = min(_OWN_ANCHOR_SHARE * len(plan.anchors), _MOST_OWN_ANCHORS)
        weights = {code: load_language(code).weight for code in languages()}
        self._pages = Pages(tokenizer, architecture, [], weights)

    def draw(self, step: int) -> list[Sample]:
        """The samples of one step."""
        rng, pace = Random(f"{self._plan.seed} {step}"), self._plan.pace
        samples: list[Sample] = []
        while len(samples) < pace.labelled_pages:
            [placement] = rng.choices(self._placements, self._plan.weights)
            samples += self._labelled(placement, pace.labelled_pages - len(samples), rng)
        while room := pace.labelled_pages + pace.anchor_pages - len(samples):
            samples += self._anchor(room, rng)
        return samples

    def _labelled(self, placement: Placement, most: int, rng: Random) -> list[Sample]:
        marked = placement.with_marks(self._schema)
        if self._plan.start.same_fields and rng.random() < _RECODED_SHARE:
            placement = replace(placement, example=recoded(placement.example, self._codes, rng))
        tiles = make_samples(self._vary(placement, rng), self._encoder, marked)
        held = tuple(index for tag, index in self._kept.items() if tag in placement.open_tags)
        samples = []
        for tile in rng.sample(tiles, min(len(tiles), most)):
            tags = tile.tags
            if placement.open_tags or placement.choices:
                belief = self._predictor.run(tile.features).probabilities
                tags = settle(tags, belief, placement, self._schema)
            samples.append(
                replace(tile, tags=np.where(tags == IGNORED, HELD, tags), held_tags=held)
            )
        return samples

    def _anchor(self, most: int, rng: Random) -> list[Sample]:
        if rng.random() < self._own_share:
            example = self._vary(rng.choice(self._plan.anchors).placement, rng)
            tiles = make_samples(example, self._encoder, self._schema)
        else:
            tiles = self._pages.draw(rng)
        held = tuple(self._kept.values())
        return [
            Sample(tile.features, np.full_like(tile.tags, HELD), rows=None, held_tags=held)
            for tile in rng.sample(tiles, min(len(tiles), most))
        ]

    def _vary(self, placement: Placement, rng: Random) -> Example:
        example = placement.example
        prose = self._prose.union(*(c.marks for c in placement.choices if c.tag in self._prose))
        tags = [[_PROSE if tag in prose else BACKGROUND for tag in page] for page in example.tags]
        strange = self._strangers.mix_into(replace(example, tags=tags), rng)
        example = replace(example, document=strange.document)
        return degrade(example, rng) if rng.random() < _NOISY_SHARE else example
