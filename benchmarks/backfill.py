"""What object storage costs a back-fill: `python -m benchmarks.backfill s3://BUCKET/scratch`.

It leaves 3,000 small objects there.
"""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from tokengrid.batch.inputs import find
from tokengrid.batch.objects import store
from tokengrid.batch.objects.ledger import Entry, Ledger
from tokengrid.batch.shard import Shard
from tokengrid.futures import in_order

_OBJECTS = 3000
_SAMPLE = Path(__file__).parents[1] / "examples/invoice.pdf"


def main() -> None:
    """Print this process's CPU time for each object, and its memory as a shard grows."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--files", type=int, default=2_000_000, help="in the largest shard")
    arguments = parser.parse_args()
    _ledger(arguments.files)
    _requests(store.as_folder(arguments.url))


def _ledger(files: int) -> None:
    ledger, started = Ledger(), time.process_time()
    for number in range(1, files + 1):
        source = f"s3://invoices/{number}.pdf"
        ledger.add(source, Entry(number // 500, f"{number:032}", True, 1, 0))
        assert ledger.meet(source)
        assert ledger.get(source)
        if number in (files // 100, files):
            held_mib = psutil.Process().memory_info().rss / 2**20
            each_ms = (time.process_time() - started) / number * 1000
            print(f"index of {number:,} files: {each_ms:.3f} ms each, {held_mib:.0f} MiB resident")
    ledger.close()


def _requests(folder: str) -> None:
    urls, content = [f"{folder}{number}.pdf" for number in range(_OBJECTS)], _SAMPLE.read_bytes()
    with ThreadPoolExecutor(store.CONNECTIONS) as pool:
        list(pool.map(lambda url: store.put(url, content), urls))

    def measure(name: str, work: Callable[[], object]) -> None:
        started = time.process_time()
        work()
        print(f"{name}: {(time.process_time() - started) / _OBJECTS * 1000:.3f} ms an object")

    measure("list", lambda: list(find([store.Stored(folder)])))
    measure("choose the shard", lambda: list(map(Shard(0, 100).holds, urls)))
    measure("describe", lambda: list(in_order(map(store.describe, urls), store.CONNECTIONS)))
    measure("download", lambda: list(in_order(map(store.download, urls), store.CONNECTIONS)))


if __name__ == "__main__":
    main()
