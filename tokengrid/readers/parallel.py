"""Many files, read by worker processes, so that one that crashes a library costs only itself."""

from collections.abc import Generator, Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path

from tokengrid.errors import DocumentError
from tokengrid.futures import Steps, Task, in_order, wait
from tokengrid.readers.content import File
from tokengrid.readers.jobs import Referral, Settings, read_one
from tokengrid.readers.pool import Pool
from tokengrid.readers.reading import OcrMode, Reading
from tokengrid.resources import usable_cores
from tokengrid.result import Failure

# Enough that text PDFs keep the other workers busy while the file whose turn it is goes to OCR.
FILES_AHEAD_PER_WORKER = 16


def read_files(
    paths: Iterable[Path], ocr: OcrMode = "auto", workers: int | None = None
) -> Generator[Reading | Failure, None, None]:
    """Read files in parallel and yield them in order, a bounded number ahead of the caller.

    The workers, one a core by default, end when the generator is closed or its process ends.
    """
    with Pool(workers) as pool:
        files, threads = share_cores(map(File.at, map(Path, paths)), pool)
        settings = Settings(ocr, ocr_threads=threads)
        tasks = (Task(read_in(pool, file, settings)) for file in files)
        for found in in_order(tasks, pool.workers * FILES_AHEAD_PER_WORKER):
            assert not isinstance(found, Referral)
            yield found


def share_cores(files: Iterable[File], pool: Pool) -> tuple[Iterable[File], int]:
    """The same files, and the threads for the OCR of each: a few files get several."""
    remaining = iter(files)
    first = list(islice(remaining, pool.workers))
    return chain(first, remaining), max(1, usable_cores() // max(1, len(first)))


def read_in(pool: Pool, file: File, settings: Settings) -> Steps[Reading | Failure | Referral]:
    """Read one document in a worker, whose death is a `Failure` like any other."""
    try:
        return (yield from wait(pool.submit(partial(read_one, file, settings))))
    except DocumentError as error:
        return file.failed(error)
