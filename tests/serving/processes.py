"""`tokengrid serve` as a user runs it, and what it leaves behind."""

import re
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from tests.serving.calls import wait_until
from tokengrid.serving.probe import find_fault
from tokengrid.serving.state import State

TOKENGRID = str(Path(sys.executable).with_name("tokengrid"))
SERVICES = ("grpc", "http", "metrics")


def free_ports(count):
    with ExitStack() as held:
        listeners = [
            held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in listeners]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Serve:
    """The command, on free ports that stay the same if it is started again."""

    def __init__(self, *arguments, wrapper=(), environment=None):
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)
        self.temporary, self.state_dir = self.folder / "tmp", self.folder / "state"
        self.temporary.mkdir()
        ports = dict(zip(SERVICES, free_ports(3), strict=True))
        self.grpc_address, self.http_address, self.metrics_address = (
            f"127.0.0.1:{port}" for port in ports.values()
        )
        settings = {"TMPDIR": self.temporary, **(environment or {})}
        self._command = [
            *wrapper,
            *("env", *(f"{name}={value}" for name, value in settings.items())),
            *(TOKENGRID, "serve", f"--state-dir={self.state_dir}"),
            *(f"--{service}-port={port}" for service, port in ports.items()),
            *arguments,
        ]

    def __enter__(self):
        with ExitStack() as on_error:
            on_error.callback(self.__exit__)
            self.start()
            on_error.pop_all()
        return self

    def __exit__(self, *_):
        print(self.log)
        if self.popen.poll() is None:
            family = self.descendants()
            self.popen.kill()
            self.popen.wait()
            wait_until(lambda: all(map(is_gone, family)))
        self._scratch.cleanup()

    def start(self):
        with (self.folder / "log").open("wb") as log:
            self.popen = subprocess.Popen(self._command, stdout=log, stderr=log)
        wait_until(lambda: "/metrics" in self.log or self.popen.poll() is not None)
        assert self.popen.poll() is None, self.log

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def fault(self):
        return find_fault(State(self.state_dir))

    def descendants(self):
        return psutil.Process(self.popen.pid).children(recursive=True)

    def find(self, pattern):
        """The first descendant that has an argument like this."""
        for process in self.descendants():
            with suppress(psutil.NoSuchProcess):
                if any(re.fullmatch(pattern, argument) for argument in process.cmdline()):
                    return process
        raise AssertionError(f"no process matches {pattern}")

    def triton(self):
        return self.find("--model-repository=.*")

    def step(self, name):
        return self.find(rf"{name}_0_\d+")

    def footprint(self):
        """A function that lists what is left of all that the server holds now."""
        processes = self.descendants()
        prefix = self.triton().cmdline()[-1].rpartition("=")[2]
        files = [*Path("/dev/shm").glob(f"{prefix}*"), *self.temporary.iterdir()]
        assert len(processes) >= 6
        assert files
        return lambda: [p for p in processes if not is_gone(p)] + [f for f in files if f.exists()]
