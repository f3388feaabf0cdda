"""Sorts a user's documents into those to learn from, to be held to, and to be judged on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from tokengrid.extractor import Extractor
from tokengrid.result import Result
from tokengrid.schema import Role
from tokengrid.training.evaluation.scoring import judge
from tokengrid.training.labels.dataset import Dataset, Labelled
from tokengrid.training.labels.label import LabelError
from tokengrid.training.tuning.pace import Pace, choose_pace
from tokengrid.training.tuning.split import LEAST_DOCUMENTS, split_by_vendor
from tokengrid.training.tuning.start import Start

MOST_UNLABELLED = 200

_VALIDATION_SHARE = 0.1
_LEAST_TO_SPARE = 200  # of fewer corrections, a person expects every one to be learnt
_WEIGHT_OF_WRONG = 4  # how much oftener a document is drawn that the starting model gets wrong
_WITNESS_EVERY = 4
_SAME_LAYOUT = 0.3  # the share of their words that two documents have in common


@dataclass(frozen=True)
class Plan:
    """What to train on, and how."""

    start: Start
    pace: Pace
    seed: int
    training: Sequence[Labelled]
    weights: Sequence[int]  # how often each is drawn
    validation: Sequence[Labelled]
    validates_other_vendors: bool
    anchors: Sequence[Labelled]  # unlabelled, and to be read as before
    witnesses: Sequence[Labelled]  # unlabelled, and never trained on
    account: str
    warnings: Sequence[str]

    @property
    def untaught(self) -> list[str]:
        """The new fields of which no value was placed."""
        taught = {*self.start.kept, *(tag for one in self.training for tag in one.placement.placed)}
        return [tag for tag in self.start.schema.kinds if tag not in taught]

    def fingerprint(self) -> str:
        """The same only for plans that would take the same steps."""
        start = self.start
        digest = hashlib.sha256()
        parts = start.checkpoint.hash, start.schema, start.sources, self.pace, self.seed
        for part in (parts, *(one.placement for one in (*self.training, *self.anchors))):
            digest.update(msgspec.json.encode(part, order="deterministic"))
        return digest.hexdigest()


def make_plan(
    start: Start,
    dataset: Dataset,
    validation: float | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
) -> Plan:
    """Raises `LabelError` if there is nothing to learn."""
    documents, weights, warnings = _sift(start, dataset.labelled)
    if not any(one.placement.placed for one in documents):
        raise LabelError(
            "; ".join(
                [*warnings[:1], "no value was found on its document, so there is nothing to learn"]
            )
        )
    split = split_by_vendor(
        [one.label for one in documents],
        start.schema.names.get(Role.VENDOR_NAME, Role.VENDOR_NAME),
        _VALIDATION_SHARE if validation is None else validation,
        seed,
        _LEAST_TO_SPARE if validation is None and start.same_fields else LEAST_DOCUMENTS,
    )
    trained = [at for at in range(len(documents)) if at not in split.held_out]
    pace = choose_pace(start, len(trained), learning_rate)
    others = _other_layouts(dataset.unlabelled, documents) if pace.mends else []
    return Plan(
        start,
        pace,
        seed,
        training=[documents[at] for at in trained],
        weights=[weights[at] for at in trained],
        validation=[documents[at] for at in sorted(split.held_out)],
        validates_other_vendors=split.by_vendor,
        anchors=[one for at, one in enumerate(others, 1) if at % _WITNESS_EVERY],
        witnesses=others[_WITNESS_EVERY - 1 :: _WITNESS_EVERY],
        account=split.account,
        warnings=warnings,
    )


def _sift(
    start: Start, labelled: Sequence[Labelled]
) -> tuple[list[Labelled], list[int], list[str]]:
    """The documents that can teach, the weight of each, and warnings about others."""
    # A page on which none of the values was found is likely another document's.
    usable = [
        one
        for one in labelled
        if _has_words(one) and (one.placement.placed or not one.placement.unplaced)
    ]
    results = Extractor(start.checkpoint.path, "cpu").extract_many(one.document for one in usable)
    documents, weights, warnings = [], [], []
    for one, result in zip(usable, results, strict=True):
        assert isinstance(result, Result)  # placing has encoded it already
        label = one.label
        if result.further_invoices and not label.page_range:
            # The values of the other invoices would be taught as background.
            warnings.append(
                f"{one.title} is left out, as another invoice seems to start on page "
                f"{result.further_invoices[0]}; give its label the first and last page"
            )
            continue
        verdicts = (
            judge(start.schema, result, label.fields, label.line_items) if start.same_fields else []
        )
        documents.append(one)
        weights.append(1 if all(verdict.right for verdict in verdicts) else _WEIGHT_OF_WRONG)
    return documents, weights, warnings


def _other_layouts(unlabelled: Sequence[Labelled], labelled: Sequence[Labelled]) -> list[Labelled]:
    """On a page like a corrected one, the starting model's answer is the very mistake."""
    corrected = list(map(_wording, labelled)) if unlabelled else []

    def is_other(own: set[str]) -> bool:
        return all(len(own & words) < _SAME_LAYOUT * len(own | words) for words in corrected)

    return [one for one in unlabelled if _has_words(one) and is_other(_wording(one))]


def _wording(one: Labelled) -> set[str]:
    """The words of the first page that no figure is part of."""
    texts = (word.text.casefold() for word in one.placement.example.document.pages[0].words)
    return {text for text in texts if not any(map(str.isdigit, text))}


def _has_words(one: Labelled) -> bool:
    return any(one.placement.example.tags)
