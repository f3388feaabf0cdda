"""`tokengrid review` as a user runs it, and a browser, for the benchmark and the tests."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from playwright.sync_api import Browser, sync_playwright

COMMAND = Path(sys.executable).with_name("tokengrid")


class Tool:
    """On a free port. It opens `browser`, if that names a program."""

    def __init__(self, results: Path, browser: Path | None = None) -> None:
        environment: Mapping[str, str] = {"BROWSER": str(browser)} if browser else {}
        self.process = subprocess.Popen(
            [str(COMMAND), "review", str(results), *([] if browser else ["--no-browser"])],
            stdout=subprocess.PIPE,
            env={**os.environ, **environment},
            text=True,
        )
        assert self.process.stdout
        self.url = self.process.stdout.readline().strip()
        if not self.url:
            raise RuntimeError("the review tool did not start")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.terminate()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The one on PATH, kept off the network."""
    program = shutil.which("chromium")
    if not program:
        raise RuntimeError("chromium is not on PATH")
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=flags) as browser,
    ):
        yield browser
