"""The network that training starts from, fitted to the user's schema."""

from collections.abc import Collection
from dataclasses import dataclass

from msgspec.structs import replace

from tokengrid.errors import CheckpointError
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.network.pytorch.base import Network
from tokengrid.network.pytorch.storage import load_network, retagged_network
from tokengrid.schema import BACKGROUND, Schema
from tokengrid.training.labels.label import suggestion
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid.training.learning.teacher import Teacher
from tokengrid.training.learning.trainer import Recipe

_GENTLE_RATE = 1e-3
_HOLD = 40.0  # the weight of the starting model's answers, against that of the labels
_TEMPERATURE = 6.0  # so high that it holds the margins of sure answers, and not only the answers


@dataclass(frozen=True)
class Start:
    """`sources` names, for each tag that has one, the checkpoint's tag whose weights it gets."""

    checkpoint: Checkpoint
    schema: Schema
    sources: dict[str, str]

    @property
    def kept(self) -> Collection[str]:
        """The tags that mean what they meant in the checkpoint."""
        return [tag for tag, source in self.sources.items() if tag == source != BACKGROUND]

    @property
    def same_fields(self) -> bool:
        """Whether the network starts as the checkpoint's own, and so needs only mending."""
        return {*self.kept, BACKGROUND} == {*self.schema.tags} == {*self.checkpoint.schema.tags}

    @property
    def inherited(self) -> dict[str, str]:
        """The `sources` of the fields and columns that the checkpoint answers, in the same kind."""
        old = self.checkpoint.schema.kinds
        return {
            tag: self.sources[tag]
            for tag, kind in self.schema.kinds.items()
            if tag in self.sources and old.get(self.sources[tag]) == kind
        }

    def teacher(self) -> Teacher:
        """What holds the kept tags to the checkpoint's answers."""
        old, new = self.checkpoint.schema.tags, self.schema.tags
        sources = {new.index(tag): old.index(tag) for tag in self.kept}
        return Teacher(load_network(self.checkpoint), sources, _HOLD, _TEMPERATURE)

    @property
    def learning_rate(self) -> float:
        """Low where there is much to forget, and else as in pretraining."""
        return _GENTLE_RATE if _is_mostly(self.kept, self.schema) else Recipe.learning_rate

    def network(self) -> Network:
        """A new network. From scratch, it has only the checkpoint's frozen wordpiece vectors."""
        return retagged_network(self.checkpoint, self.schema.tags, self.sources)


def plan_start(checkpoint: Checkpoint, wanted: SchemaFile, from_scratch: bool) -> Start:
    """Match the wanted tags to the checkpoint's, by `like` or else by name and kind."""
    if checkpoint.architecture.image_scale:
        raise CheckpointError(f"{checkpoint.path} reads page images; only pretrain can train it")
    if from_scratch:
        return Start(checkpoint, replace(wanted.schema, cues=()), {})
    old, new = checkpoint.schema.kinds, wanted.schema.kinds
    for tag, like in wanted.likes.items():
        if like not in old:
            raise CheckpointError(
                f"{tag} is like {like}, which the starting model lacks{suggestion(like, old)}"
            )
    sources = {tag: tag for tag, kind in new.items() if old.get(tag) == kind}
    # The cues serve invoices, so they go on where most of the schema is the checkpoint's.
    cues = checkpoint.schema.cues if _is_mostly(sources, wanted.schema) else ()
    cues = tuple(cue for cue in cues if cue not in new)
    sources |= {tag: tag for tag in (BACKGROUND, *cues)} | wanted.likes
    # A role passes on with the weights, whatever the starting model called the field.
    roles = checkpoint.schema.roles
    likes = {tag: roles[was].value for tag, was in sources.items() if roles.get(was, tag) != tag}
    return Start(checkpoint, replace(wanted.schema, cues=cues, likes=likes), sources)


def _is_mostly(tags: Collection[str], schema: Schema) -> bool:
    own = schema.kinds
    return 2 * sum(tag in tags for tag in own) > len(own)
