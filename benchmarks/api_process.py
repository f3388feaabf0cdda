"""`tokengrid api` as a user runs it, for the benchmarks and the tests."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import psutil

TOKENGRID = str(Path(sys.executable).with_name("tokengrid"))
_START_S = 120


class Api:
    """On a free loopback port, which stays the same if it is started again."""

    def __init__(self, *arguments: str, environment: Mapping[str, str] | None = None) -> None:
        self._scratch = TemporaryDirectory()
        self._log = Path(self._scratch.name) / "log"
        self._arguments = arguments
        self._environment = {**os.environ, **(environment or {})}
        self.port = 0

    def __enter__(self) -> Self:
        with ExitStack() as on_error:
            on_error.callback(self.__exit__)
            self.start()
            on_error.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._scratch.cleanup()

    def start(self) -> None:
        """Returns once it listens."""
        command = [TOKENGRID, "api", f"--port={self.port}", *self._arguments]
        with self._log.open("wb") as log:
            self.popen = subprocess.Popen(command, stdout=log, stderr=log, env=self._environment)
        self.pid = self.popen.pid
        deadline = time.monotonic() + _START_S
        while not (found := re.search(r"(?s)Listening on (\S+:(\d+)).* (\S+/metrics)\n", self.log)):
            if self.popen.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the API did not start:\n{self.log}")
            time.sleep(0.02)
        self.url, self.port, self.metrics_url = found[1], int(found[2]), found[3]

    def kill(self) -> None:
        """Its workers end with it."""
        self.popen.kill()
        self.popen.wait()

    @property
    def log(self) -> str:
        """All that it has printed since it last started."""
        return self._log.read_text(errors="replace")

    def workers(self) -> list[psutil.Process]:
        """The processes that read files."""
        return list(psutil.Process(self.pid).children())

    def resident_bytes(self) -> int:
        """Of the API and its workers."""
        total = 0
        for process in (psutil.Process(self.pid), *self.workers()):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total
