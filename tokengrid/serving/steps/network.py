"""The third step: runs the pages of all waiting requests through the network together."""

import math
import os
import time
from collections.abc import Iterator
from functools import cached_property, partial
from typing import cast

import numpy as np

from tokengrid.features.lexicon import TRAIT_BUCKETS, TRAITS
from tokengrid.features.tensors import Features, Geometry, Prediction
from tokengrid.pipeline import log_defect
from tokengrid.resources import usable_cores
from tokengrid.runtimes import Runtime, Target, open_runtime
from tokengrid.runtimes.cpu import CpuRuntime
from tokengrid.runtimes.probe import probe_features
from tokengrid.serving.steps.job import Cause, Job, RefusalError
from tokengrid.serving.steps.step import Step

# Requests that have waited too long are shed between groups. So a group is bounded by time, at
# the speed of the last one, which suits a GPU and a starved CPU alike.
_GROUP_S = 0.25
# More threads than cores cost a busy server a twentieth of its speed. So on a CPU each process
# keeps to its share of the cores, and takes them all only for a request with so many tiles.
_LONG_TILES = 16


class TritonPythonModel(Step):
    """IDS, GEOMETRY and SIZES -> PROBABILITIES and HEATMAPS."""

    def load(self, parameters: dict[str, str]) -> None:
        target = cast(Target, parameters["device"])
        share = math.ceil(usable_cores() / self.processes)
        self._runtime = open_runtime(self.checkpoint, target, share)
        self._group_tiles = 1.0
        self._batch_pages = self.metrics.series("batch_pages")
        architecture = self.checkpoint.architecture
        pieces = [self.checkpoint.tokenizer().get_vocab_size()] * architecture.pieces_per_word
        self._id_ends = np.array(pieces + [TRAIT_BUCKETS] * TRAITS, np.uint32)
        self._cell_ends = np.repeat([architecture.grid_rows, architecture.grid_columns], 2)
        if self.state:
            self.state.producer.write_text(f"{self.checkpoint.hash} {self._runtime.name}", "ascii")

    def check(self, job: Job) -> None:
        """On a GPU, one index out of range would break the device for every later request."""
        features = _features(job)
        sizes, cells = features.sizes.tolist(), features.geometry[:, : Geometry.RIGHT + 1]
        if not (
            sum(sizes) == len(features.ids) == len(features.geometry)
            and all(0 < size <= self.checkpoint.architecture.tile_words for size in sizes)
            and (features.ids.view(np.uint32) < self._id_ends).all()  # a negative id is huge
            and ((cells >= 0) & (cells <= self._cell_ends)).all()
        ):
            raise RefusalError(Cause.MALFORMED, "these features are not what preprocess wrote")

    def group(self, jobs: list[Job]) -> Iterator[list[Job]]:
        group: list[Job] = []
        tiles = 0
        for job in jobs:
            group.append(job)
            tiles += len(job.inputs["SIZES"])
            if tiles >= self._group_tiles or job is jobs[-1]:
                yield group
                group, tiles = [], 0

    def run(self, jobs: list[Job]) -> None:
        parts = [_features(job) for job in jobs]
        features = Features.join(parts) if len(parts) > 1 else parts[0]
        began = time.monotonic()
        predictions = self._predict(features, jobs).split([part.sizes.tolist() for part in parts])
        if len(features.sizes):
            self._group_tiles = _GROUP_S * len(features.sizes) / (time.monotonic() - began)
        for job, prediction in zip(jobs, predictions, strict=True):
            job.ticket.runtime = self._runtime.name
            job.outputs = {
                "PROBABILITIES": prediction.probabilities,
                "HEATMAPS": prediction.heatmaps,
            }
        self._batch_pages.observe(len(features.sizes))

    @cached_property
    def _on_all_cores(self) -> Runtime:
        is_shared = isinstance(self._runtime, CpuRuntime) and self.processes > 1
        return CpuRuntime(self.checkpoint, usable_cores()) if is_shared else self._runtime

    def _predict(self, features: Features, jobs: list[Job]) -> Prediction:
        is_long = any(len(job.inputs["SIZES"]) >= _LONG_TILES for job in jobs)
        runtime = self._on_all_cores if is_long else self._runtime
        try:
            return runtime.run(features, partial(self.proceed, jobs))
        except RefusalError:
            raise
        except Exception:
            self._exit_if_broken()
            raise

    def _exit_if_broken(self) -> None:
        """After some errors a process can never use its GPU again. A dead step is replaced."""
        try:
            self._runtime.run(probe_features(self.checkpoint))
        except Exception as error:
            log_defect(error)
            os._exit(1)


def _features(job: Job) -> Features:
    return Features(job.inputs["IDS"], job.inputs["GEOMETRY"], job.inputs["SIZES"])
