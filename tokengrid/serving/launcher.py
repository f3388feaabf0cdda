"""Starts, watches and stops a real Triton server."""

import logging
import re
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Self

from tokengrid.runtimes.driver import has_gpu
from tokengrid.serving.callers import PORTS_VARIABLE
from tokengrid.serving.endpoints import access_flags, choose_endpoints
from tokengrid.serving.installation import install
from tokengrid.serving.process import TritonProcess
from tokengrid.serving.settings import MAX_WAIT_VARIABLE, ServerError, Settings
from tokengrid.serving.staging import stage_repository
from tokengrid.serving.state import STATE_VARIABLE, State

__all__ = ["Server", "ServerError", "Settings"]

_POLL_S = 0.02
# Longer than Triton takes to pass a request from one step to the next.
_QUIET_S = 1.0
_EXIT_S = 5
# Without a GPU these features only fill the log with warnings.
_NO_GPU_FLAGS = ["--pinned-memory-pool-byte-size=0", "--allow-gpu-metrics=false"]

_LOG = logging.getLogger(__name__)


class Server:
    """Triton with the ensemble, ready inside the `with` block and gone after it.

    >>> with Server(Settings(device="cpu")) as server:
    ...     client = tritonclient.grpc.InferenceServerClient(server.grpc_address)
    """

    process: TritonProcess

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._endpoints = choose_endpoints(self._settings)
        self.grpc_address = self._endpoints.address("grpc")
        self.http_address = self._endpoints.address("http")
        self.metrics_address = self._endpoints.address("metrics")

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self._folder = Path(
                cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tokengrid-"))
            )
            cleanup.enter_context(self._claim_state())
            self._prepare()
            self._start()
            self._cleanup = cleanup.pop_all()
        self.model_hash, self.runtime = self._state.producer.read_text("ascii").split()
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            self._stop()

    def restart_if_broken(self) -> None:
        """Triton neither replaces a dead or frozen step nor reports it, so it is started anew."""
        if fault := self._fault():
            _LOG.warning("%s; restarting Triton", fault)
            self._stop()
            self._start()
            _LOG.warning("Triton is ready again")

    def drain(self) -> None:
        """Refuse new requests, answer those in flight, then let Triton exit.

        On its own SIGTERM, Triton would fail each request in flight at its next step.
        """
        self._state.draining.touch()
        began = busy_at = time.monotonic()
        while (now := time.monotonic()) - busy_at < _QUIET_S:
            if now - began > self._settings.drain_timeout_s:
                _LOG.warning("the drain timed out; clients must send what is unanswered again")
                return
            if not self._state.is_idle():
                busy_at = now
            time.sleep(_POLL_S)
        self.process.terminate(_EXIT_S)

    def _claim_state(self) -> IO[bytes]:
        self.state_dir = (self._settings.state_dir or self._folder).absolute()
        # Triton puts the first into a shell command unquoted, and the steps read both as ASCII.
        for path in (self._folder, self.state_dir):
            if not re.fullmatch(r"[\w/.+@=,-]+", str(path), re.ASCII):
                raise ServerError(
                    f"Triton cannot work in {path}: set TMPDIR and --state-dir to paths "
                    "without spaces, accents or signs"
                )
        self._state = State(self.state_dir)
        try:
            return self._state.claim()
        except BlockingIOError:
            raise ServerError(f"another server keeps its state in {self.state_dir}") from None
        except OSError as error:
            raise ServerError(f"cannot write to {self.state_dir}: {error.strerror}") from None

    def _prepare(self) -> None:
        settings = self._settings
        installation = install(self._folder, settings.tritonserver)
        self._command = [
            *installation.command,
            f"--model-repository={self._folder / 'models'}",
            "--disable-auto-complete-config",
            "--log-info=false",
            f"--exit-timeout-secs={_EXIT_S}",
            *([] if has_gpu() else _NO_GPU_FLAGS),
            *self._endpoints.flags(),
            *access_flags(settings),
            *settings.triton_arguments,
        ]
        self._environment = installation.environment | {
            STATE_VARIABLE: str(self.state_dir),
            MAX_WAIT_VARIABLE: str(settings.max_wait_s),
            PORTS_VARIABLE: "{grpc} {http}".format_map(self._endpoints.ports),
        }
        stage_repository(settings, self._folder / "models")

    def _start(self) -> None:
        try:
            self._state.reset()
            self.process = TritonProcess(self._command, self._environment, self._folder)
        except OSError as error:
            raise ServerError(f"cannot start Triton: {error}") from None
        try:
            self._await_readiness()
        except BaseException:
            self._stop()
            raise
        self.process.hide_shared_memory()
        self._state.ready.touch()

    def _await_readiness(self) -> None:
        timeout_s = self._settings.startup_timeout_s
        deadline = time.monotonic() + timeout_s
        while not self._endpoints.are_ready():
            if (status := self.process.exit_status()) is not None:
                raise ServerError(f"Triton exited with status {status}; its log above says why")
            if time.monotonic() > deadline:
                raise ServerError(
                    f"Triton was not ready after {timeout_s:g} s; "
                    "see its log above, or raise --startup-timeout"
                )
            time.sleep(_POLL_S)

    def _stop(self) -> None:
        self._state.ready.unlink(missing_ok=True)
        self.process.kill()

    def _fault(self) -> str | None:
        if (status := self.process.exit_status()) is not None:
            return f"Triton exited with status {status}"
        if dead := self._state.dead_instances():
            return f"the step {dead[0]} died"
        if frozen := self._state.frozen_instances():
            return f"the step {frozen[0]} froze"
        return None
