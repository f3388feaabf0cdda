"""The part of `benchmarks.release` that runs under each install's Python, by its path.

It may use only what every release has.
"""

import gc
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from tokengrid.extractor import Extractor
from tokengrid.readers import read_file

T = TypeVar("T")


def time_stages(model: str) -> None:
    """Answer each line of input, a JSON list of PDFs, with each stage's CPU seconds for them."""
    extractor = Extractor(model, "cpu", threads=1)
    gc.freeze()  # as a server does, or one full collection would swamp some stage's time
    for line in sys.stdin:
        print(json.dumps(_stages(extractor, json.loads(line))), flush=True)


def serve(model: str) -> None:
    """Print a server's address, and keep it up until the input ends."""
    from tokengrid.serving.launcher import Server
    from tokengrid.serving.settings import Settings

    with Server(Settings(model=model, device="cpu", max_wait_s=60)) as server:
        print(server.grpc_address, flush=True)
        sys.stdin.read()


def _stages(extractor: Extractor, paths: list[str]) -> dict[str, float]:
    seconds: dict[str, float] = {}

    def timed(stage: str, work: Callable[[], T]) -> T:
        started = time.process_time()
        result = work()
        seconds[stage] = time.process_time() - started
        return result

    readings = timed("reading", lambda: [read_file(Path(path), "never") for path in paths])
    # As a server gets them, so that parsing counts.
    payloads = [msgspec.json.encode(reading.document) for reading in readings]
    batch = timed("preprocess", lambda: extractor._preprocessor.prepare(payloads))
    prediction = timed("network", lambda: extractor._runtime.run(batch.features))
    outcomes = timed("decode", lambda: extractor._postprocessor.finish(batch.entries, prediction))
    if any(hasattr(outcome, "error") for outcome in outcomes):
        raise SystemExit("a document failed, which would look quick")
    return seconds


if __name__ == "__main__":
    {"stages": time_stages, "serve": serve}[sys.argv[1]](sys.argv[2])
