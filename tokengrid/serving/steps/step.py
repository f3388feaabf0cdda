"""What all steps share: batches, load shedding, isolation of failures, and their metrics."""

import gc
import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.pipeline import log_defect
from tokengrid.serving.callers import PORTS_VARIABLE, connections
from tokengrid.serving.pulse import Pulse
from tokengrid.serving.settings import MAX_WAIT_VARIABLE, Settings
from tokengrid.serving.shedding import WaitBudget
from tokengrid.serving.state import STATE_VARIABLE, State, beat
from tokengrid.serving.steps.job import Cause, Job, RefusalError
from tokengrid.serving.steps.metrics import Metrics

# Asking Triton whether a client has gone is a round trip, which a fresh request is spared.
_CANCELLABLE_AFTER_S = 0.1
_ASK_EVERY_S = 0.5
# A step that uses more CPU time without progress is stuck. Real work takes far less.
_STUCK_CPU_S = 10
_STUCK_CPU_S_PER_BYTE = 1e-6


class Step:
    """A model of Triton's Python backend. A subclass gives `run`, and may give the other hooks."""

    # The first step has no queue to measure, and must answer even while the others drain.
    is_gate = False

    # Of the run under way: the CPU time allowed between parts, and when to look for its clients.
    _patience_s: float
    _ask_at_s: float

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

    def proceed(self, jobs: list[Job]) -> None:
        """For `run` to call between parts of its work. Raises if one of `jobs` is not wanted."""
        self._pulse.work(self._patience_s)
        if (now_s := time.monotonic()) < self._ask_at_s:
            return
        self._ask_at_s = now_s + _ASK_EVERY_S
        connected = connections(self._ports)
        for job in jobs:
            if self._is_abandoned(job, connected):
                job.refusal = RefusalError(Cause.CANCELLED, "the client no longer waits")
                raise RefusalError(Cause.CANCELLED, str(job.refusal))

    def _is_abandoned(self, job: Job, connected: set[str] | None) -> bool:
        if connected is not None:
            job.senders = connected if job.senders is None else job.senders & connected
        age_us = (time.monotonic_ns() - job.ticket.arrived_ns) // 1000
        is_late = 0 < job.request.timeout() < age_us
        return is_late or job.senders == set() or bool(job.request.is_cancelled())

    def initialize(self, arguments: dict[str, str]) -> None:
        """Called by Triton, once in each instance's process."""
        # The variables come from the launcher. A bare Triton runs without them.
        self.state = State(Path(folder)) if (folder := os.getenv(STATE_VARIABLE)) else None
        alive = self.state and self.state.enrol(arguments["model_instance_name"])
        self._budget = WaitBudget(float(os.getenv(MAX_WAIT_VARIABLE, Settings.max_wait_s)))
        self._ports = [int(port) for port in os.getenv(PORTS_VARIABLE, "").split()]

        config = json.loads(arguments["model_config"])
        self.processes: int = sum(group["count"] for group in config["instance_group"])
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
        self._pulse = Pulse(partial(beat, alive) if alive else lambda: None)

    def finalize(self) -> None:
        """Called by Triton before the process ends."""
        self._pulse.stop()

    def execute(self, requests: list[Any]) -> list[Any]:
        """Called by Triton with a batch. An exception from here would fail all of it."""
        started_ns = time.monotonic_ns()
        self._pulse.work(_STUCK_CPU_S)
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
            self._pulse.rest()
            finished_ns = time.monotonic_ns()
            return [job.respond(finished_ns) for job in jobs]

    def _shed(self, job: Job) -> None:
        """Only the wait for this step counts, so that no request is refused for its own work,
        nor for a wait that an earlier step accepted and then spent work on.
        """
        if self.is_gate:
            return
        queued_s, now_s = job.ticket.queued_ns / 1e9, time.monotonic()
        waited_s = now_s - queued_s
        if self._budget.is_spent(queued_s, now_s):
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
                return self._run_watched(jobs)
            except RefusalError:
                pass
            except Exception as error:
                log_defect(error)
        for job in _unrefused(jobs):
            with self._isolated(job):
                self._run_watched([job])
        return None

    def _run_watched(self, jobs: list[Job]) -> None:
        began_s = time.monotonic()
        self._ask_at_s = began_s + _ASK_EVERY_S
        size = sum(tensor.nbytes for job in jobs for tensor in job.inputs.values())
        self._patience_s = _STUCK_CPU_S + size * _STUCK_CPU_S_PER_BYTE
        self._pulse.work(self._patience_s)
        try:
            self.run(jobs)
        finally:
            self._budget.record(began_s, time.monotonic())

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
