"""What all steps share: batches, load shedding, isolation of failures, and their metrics."""

import gc
import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.pipeline import log_defect
from tokengrid.serving.settings import MAX_WAIT_VARIABLE, Settings
from tokengrid.serving.state import STATE_VARIABLE, State
from tokengrid.serving.steps.job import Cause, Job, RefusalError
from tokengrid.serving.steps.metrics import Metrics

# Asking Triton whether a client has gone is a round trip, which a fresh request is spared.
_CANCELLABLE_AFTER_S = 0.1


class Step:
    """A model of Triton's Python backend. A subclass gives `run`, and may give the other hooks."""

    # The first step has no queue to measure, and must answer even while the others drain.
    is_gate = False

    def load(self, parameters: dict[str, str]) -> None:
        """Load what the step needs, given the parameters in its config."""

    def check(self, job: Job) -> None:
        """Raise `RefusalError` for a request that is not to be run."""

    def group(self, jobs: list[Job]) -> Iterable[list[Job]]:
        """Divide a batch into the groups that `run` gets."""
        return [[job] for job in jobs]

    def run(self, jobs: list[Job]) -> None:
        """Set the outputs of each job."""
        raise NotImplementedError

    def report(self, answered: list[Job]) -> None:
        """Update the step's own metrics, at the end of a batch."""

    def initialize(self, arguments: dict[str, str]) -> None:
        """Called by Triton, once in each instance's process."""
        # Both variables come from the launcher. A bare Triton runs without them.
        self.state = State(Path(folder)) if (folder := os.getenv(STATE_VARIABLE)) else None
        self._alive = self.state and self.state.enrol(arguments["model_instance_name"])
        self._max_wait_s = float(os.getenv(MAX_WAIT_VARIABLE, Settings.max_wait_s))

        config = json.loads(arguments["model_config"])
        parameters = {key: value["string_value"] for key, value in config["parameters"].items()}
        location, repository = parameters["checkpoint"], Path(arguments["model_repository"]).parent
        self.checkpoint = load_checkpoint(DEFAULT if location == DEFAULT else repository / location)

        step = self._name = config["name"]
        self.metrics = Metrics(self.checkpoint.hash)
        self._refusals = {
            cause: self.metrics.series("refused_requests_total", cause=cause.label)
            for cause in Cause
        }
        self._step_seconds = self.metrics.series("step_seconds", step=step)
        if not self.is_gate:
            self._queue_seconds = self.metrics.series("queue_seconds", step=step)
        self._instances = self.metrics.series("step_instances", step=step)
        self._instances.increment(1)
        self.load(parameters)
        gc.freeze()  # or each full collection walks all that was just loaded

    def execute(self, requests: list[Any]) -> list[Any]:
        """Called by Triton with a batch. An exception from here would fail all of it."""
        started_ns = time.monotonic_ns()
        jobs = [Job(request, started_ns) for request in requests]
        with self.state.working() if self.state and not self.is_gate else nullcontext():
            for job in jobs:
                with self._isolated(job):
                    job.read()
                    self._shed(job)
                    self.check(job)
            for index, group in enumerate(self.group(_unrefused(jobs))):
                for job in group if index else []:  # these have waited for the earlier groups
                    with self._isolated(job):
                        self._shed(job)
                self._run_isolated(_unrefused(group))
            self._measure(jobs, started_ns)
            finished_ns = time.monotonic_ns()
            return [job.respond(finished_ns) for job in jobs]

    def _shed(self, job: Job) -> None:
        """Only the wait for this step counts, so that no request is refused for its own work,
        nor for a wait that an earlier step accepted and then spent work on.
        """
        if self.is_gate:
            return
        waited_s = (time.monotonic_ns() - job.ticket.queued_ns) / 1e9
        if waited_s > self._max_wait_s:
            raise RefusalError(
                Cause.OVERLOADED,
                f"the server is overloaded: the request waited {waited_s:.1f} s for the step "
                f"{self._name}. Send it again later",
            )
        if waited_s > _CANCELLABLE_AFTER_S and job.request.is_cancelled():
            raise RefusalError(Cause.CANCELLED, "the client cancelled the request")

    def _run_isolated(self, jobs: list[Job]) -> None:
        """If a group fails, each of its jobs runs alone, so that only the culprit fails."""
        if len(jobs) > 1:
            try:
                return self.run(jobs)
            except Exception as error:
                log_defect(error)
        for job in jobs:
            with self._isolated(job):
                self.run([job])
        return None

    @contextmanager
    def _isolated(self, job: Job) -> Iterator[None]:
        try:
            yield
        except RefusalError as refusal:
            # A new one, whose lack of a traceback keeps the request's tensors out of a cycle.
            job.refusal = RefusalError(refusal.cause, str(refusal))
        except Exception as error:
            log_defect(error)
            message = f"the step {self._name} met a defect in Tokengrid ({type(error).__name__})"
            job.refusal = RefusalError(Cause.INTERNAL, message)

    def _measure(self, jobs: list[Job], started_ns: int) -> None:
        causes = [job.refusal.cause for job in jobs if job.refusal]
        for cause in set(causes):
            self._refusals[cause].increment(causes.count(cause))
        self.report(_unrefused(jobs))
        if not self.is_gate:
            queued_ns = min(job.ticket.queued_ns for job in jobs)
            self._queue_seconds.observe(max(0, started_ns - queued_ns) / 1e9)
        self._step_seconds.observe((time.monotonic_ns() - started_ns) / 1e9)


def _unrefused(jobs: list[Job]) -> list[Job]:
    return [job for job in jobs if not job.refusal]
