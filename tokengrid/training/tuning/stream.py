"""The pages of each step: the user's, varied each time, among generated ones."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from random import Random

from tokengrid.features.encoding import Encoder
from tokengrid.runtimes import Runtime
from tokengrid.schema import BACKGROUND, DEFAULT_SCHEMA
from tokengrid.training.example import Example
from tokengrid.training.generator import generate
from tokengrid.training.generator.noise import degrade
from tokengrid.training.learning.samples import Sample, make_samples
from tokengrid.training.learning.strangers import Strangers
from tokengrid.training.placing.placement import Placement
from tokengrid.training.pretraining.stream import FIRST_TRAINING_SEED
from tokengrid.training.tuning.start import Start
from tokengrid.training.tuning.targets import settle

STEP_PAGES = 8

_MOST_REPLAY = 0.5
_NOISY_SHARE = 0.4
_PROSE = "vendor_name"  # a tag whose words `Strangers` swaps freely


class Stream:
    """A step's pages depend on the seed, its number and the network alone, so a run can resume."""

    def __init__(
        self, placements: Sequence[Placement], start: Start, predictor: Runtime, seed: int
    ) -> None:
        self._predictor, self._seed, self._schema = predictor, seed, start.schema
        tokenizer = start.checkpoint.tokenizer()
        self._encoder = Encoder(tokenizer, start.checkpoint.architecture)
        self._strangers = Strangers(tokenizer)
        kinds = start.schema.kinds
        self._prose = {tag for tag, kind in kinds.items() if kind in ("text", "address")}
        # A new field that no document shows stays closed, or it would drift onto any word.
        taught = {*start.kept, *(tag for placement in placements for tag in placement.placed)}
        self.untaught = [tag for tag in kinds if tag not in taught]
        self._placements = [replace(p, open_tags=p.open_tags & taught) for p in placements]
        self._generated = set(start.kept) & set(DEFAULT_SCHEMA.tags)
        self._not_generated = frozenset(taught - self._generated)
        self.replay_share = _MOST_REPLAY * len(self._generated & kinds.keys()) / len(kinds)

    def draw(self, step: int) -> list[Sample]:
        """The samples of one step."""
        rng = Random(f"{self._seed} {step}")
        samples: list[Sample] = []
        while len(samples) < STEP_PAGES:
            replays = rng.random() < self.replay_share
            placement = self._generate(rng) if replays else rng.choice(self._placements)
            marked = placement.with_marks(self._schema)
            tiles = make_samples(self._vary(placement, rng), self._encoder, marked)
            for tile in rng.sample(tiles, min(len(tiles), STEP_PAGES - len(samples))):
                if placement.open_tags or placement.choices:
                    belief = self._predictor.run(tile.features).probabilities
                    tile = replace(tile, tags=settle(tile.tags, belief, placement, self._schema))
                samples.append(tile)
        return samples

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
