"""The last step: from the network's prediction to one JSON outcome for each document."""

import time
from collections import Counter
from functools import lru_cache, partial

import msgspec
import numpy as np

from tokengrid.errors import ErrorCode
from tokengrid.features.tensors import Prediction
from tokengrid.pipeline import Postprocessor
from tokengrid.result import Failure, Outcome
from tokengrid.serving.steps.job import Entry, Job
from tokengrid.serving.steps.step import Step

# The other codes arise in a client, as it reads files.
_SERVER_ERRORS = (
    ErrorCode.INVALID_JSON,
    ErrorCode.INVALID_DOCUMENT,
    ErrorCode.LIMIT_EXCEEDED,
    ErrorCode.INTERNAL,
)


class TritonPythonModel(Step):
    """ENTRIES, PROBABILITIES and HEATMAPS -> RESULTS."""

    def load(self, parameters: dict[str, str]) -> None:
        # Results name the runtime, which only the network step knows.
        self._postprocessor = lru_cache(2)(partial(Postprocessor, self.checkpoint))
        self._request_seconds = self.metrics.series("request_seconds")
        self._counters = {
            name: self.metrics.series(f"{name}_total")
            for name in ("documents", "pages", "needs_review")
        } | {
            code.value: self.metrics.series("document_errors_total", cause=code.value)
            for code in _SERVER_ERRORS
        }
        self._unreported: Counter[str] = Counter()

    def run(self, jobs: list[Job]) -> None:
        for job in jobs:
            pairs = job.unpack("ENTRIES", list[Entry])
            entries = [entry for pair in pairs for entry in pair if entry is not None]
            prediction = Prediction(job.inputs["PROBABILITIES"], job.inputs["HEATMAPS"])
            outcomes = self._postprocessor(job.ticket.runtime).finish(entries, prediction)
            results = [msgspec.json.encode(outcome) for outcome in outcomes]
            job.outputs = {"RESULTS": np.array(results, object)}
            self._count(outcomes)

    def _count(self, outcomes: list[Outcome]) -> None:
        self._unreported["documents"] += len(outcomes)
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                self._unreported[outcome.error.code.value] += 1
            else:
                self._unreported["pages"] += len(outcome.pages)
                self._unreported["needs_review"] += outcome.needs_review

    def report(self, answered: list[Job]) -> None:
        for name, counter in self._counters.items():
            if self._unreported[name]:
                counter.increment(self._unreported[name])
        self._unreported.clear()
        now_ns = time.monotonic_ns()
        for job in answered:
            self._request_seconds.observe(max(0, now_ns - job.ticket.arrived_ns) / 1e9)
