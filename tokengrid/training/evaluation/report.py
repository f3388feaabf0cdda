"""Scores a model on labelled documents, and compares the scores with an earlier run's."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

from tokengrid.decoding import Decoder
from tokengrid.errors import TokengridError
from tokengrid.features.encoding import Encoded, Encoder
from tokengrid.features.tensors import Prediction
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.result import Producer
from tokengrid.runtimes import Runtime
from tokengrid.schema import BACKGROUND, Schema
from tokengrid.training.evaluation.measures import Comparison, Measures, compare, measure
from tokengrid.training.evaluation.scoring import Judgement, f1, judge
from tokengrid.training.labels.dataset import Labelled
from tokengrid.training.learning.samples import label_tiles
from tokengrid.training.placing.placement import Placement
from tokengrid.training.tuning.targets import settle
from tokengrid.version import VERSION
from tokengrid.writers import naming
from tokengrid.writers.whole import replacing

HEADER, ITEMS = "all fields", "all line items"  # no tag has a space


class Score(Struct, frozen=True):
    """Counts of values. `exact_f1` allows a name or an address no slip."""

    expected: int
    answered: int
    right: int
    f1: float
    exact_f1: float


class Evaluation(Struct, frozen=True):
    """What `tokengrid evaluate --out` writes. `labels` is a hash of all that was expected."""

    format_version: Literal[1]
    model: str
    labels: str
    documents: int
    scores: dict[str, Score]  # by tag, then HEADER and ITEMS
    paper: Measures


def evaluate(
    checkpoint: Checkpoint, runtime: Runtime, documents: Sequence[Labelled]
) -> tuple[Evaluation, list[list[Judgement]]]:
    """The scores, and each document's judgements."""
    schema = checkpoint.schema
    encoder = Encoder(checkpoint.tokenizer(), checkpoint.architecture)
    producer = Producer(VERSION, checkpoint.hash, runtime.name)
    decoder = Decoder(schema, checkpoint.calibration, producer)
    judgements, comparisons = [], []
    for one in documents:
        encoded = encoder.encode(one.document)
        prediction = runtime.run(encoded.features)
        result = decoder.decode(encoded.transcript, prediction)
        judgements.append(judge(schema, result, one.label.fields, one.label.line_items))
        comparisons.append(_compare(one.placement, encoded, prediction, schema))
    truth = [(Path(one.source).stem, one.label.fields, one.label.line_items) for one in documents]
    digest = hashlib.sha256(msgspec.json.encode(truth, order="deterministic")).hexdigest()[:12]
    scores = score([judgement for found in judgements for judgement in found], schema)
    paper = measure(comparisons, schema)
    return Evaluation(1, checkpoint.hash, digest, len(documents), scores, paper), judgements


def score(judgements: Sequence[Judgement], schema: Schema) -> dict[str, Score]:
    """The score of each tag that was expected or answered, and of the two groups."""
    groups = defaultdict(list)
    for one in judgements:
        groups[one.tag].append(one)
        groups[HEADER if one.tag in schema.fields else ITEMS].append(one)
    return {
        name: Score(
            expected=sum(one.expected for one in group),
            answered=sum(one.confidence is not None for one in group),
            right=sum(one.right for one in group),
            f1=round(f1(group), 4),
            exact_f1=round(f1([replace(one, right=one.exact) for one in group]), 4),
        )
        for name in (*schema.kinds, HEADER, ITEMS)
        if (group := groups[name])
    }


def read_evaluation(path: Path) -> Evaluation:
    """Read an earlier run's report."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Evaluation)
    except (OSError, msgspec.DecodeError) as error:
        raise TokengridError(f"{path} is no report of tokengrid evaluate: {error}") from None


def write_evaluation(path: Path, evaluation: Evaluation) -> None:
    """Write a report, whole or not at all."""
    with naming(path), replacing([path]) as [file]:
        file.write(msgspec.json.format(msgspec.json.encode(evaluation)) + b"\n")


def gate(now: Evaluation, baseline: Path | None, tolerance: float, out: Path | None) -> list[str]:
    """The scores that fell below those in `baseline`. Writes `now` to `out`."""
    before = read_evaluation(baseline) if baseline else None
    if before and before.labels != now.labels:
        raise TokengridError(f"{baseline} was scored on other documents, labels or fields")
    worse = regressions(now.scores, before.scores, tolerance) if before else []
    # A regression does not replace the baseline that showed it.
    if out and not (worse and baseline and out.resolve() == baseline.resolve()):
        write_evaluation(out, now)
    return worse


def regressions(now: dict[str, Score], before: dict[str, Score], tolerance: float) -> list[str]:
    """The scores whose F1 fell by more than `tolerance`."""
    return [
        name
        for name, earlier in before.items()
        if name in now and round(earlier.f1 - now[name].f1, 4) > tolerance
    ]


def _compare(
    placement: Placement, encoded: Encoded, prediction: Prediction, schema: Schema
) -> Comparison:
    """Any place of a repeated value is right, and an open tag on an unlabelled word no error."""
    # A placement holds each page's words in reading order, and not in the document's.
    pages = encoded.transcript.places[0]
    in_order = replace(encoded, origins=np.arange(len(pages)) - pages.searchsorted(pages))
    samples = label_tiles(placement.example, in_order, placement.with_marks(schema))
    comparison = compare(encoded.transcript.texts, samples, prediction)
    true, found = comparison.true_tags, comparison.found_tags
    background = schema.tags.index(BACKGROUND)
    is_open = np.isin(found, [schema.tags.index(tag) for tag in placement.open_tags])
    settled = settle(true, prediction.probabilities, placement, schema)
    return replace(
        comparison,
        true_tags=np.where(true < len(schema.tags), true, settled),
        found_tags=np.where(is_open & (true == background), background, found),
    )
