"""The command as a process of its own, and Chromium kept off the network."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

COMMAND = Path(sys.executable).with_name("tokengrid")


class Tool:
    """`tokengrid review r.jsonl` in the current folder."""

    def __init__(self, *arguments, environment=None):
        self.process = subprocess.Popen(
            [COMMAND, "review", "r.jsonl", *(arguments or ["--no-browser"])],
            stdout=subprocess.PIPE,
            env=os.environ | (environment or {}),
            text=True,
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url, "the tool did not start"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.terminate()


@contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        with playwright.chromium.launch(executable_path=program, args=flags) as browser:
            yield browser
