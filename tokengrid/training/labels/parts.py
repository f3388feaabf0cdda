"""Reads the very files, or members of them, that labels name."""

from collections.abc import Generator, Iterable
from functools import partial

from msgspec.structs import replace

from tokengrid.errors import DocumentError
from tokengrid.futures import Steps, Task, in_order, wait
from tokengrid.readers import File, OcrMode, Pool, Reading
from tokengrid.readers.jobs import Referral, Settings, read_one
from tokengrid.readers.parallel import FILES_AHEAD_PER_WORKER, share_cores
from tokengrid.readers.render import unchanged_part
from tokengrid.result import Failure


def read_parts(files: Iterable[File], ocr: OcrMode) -> Generator[Reading | Failure, None, None]:
    """Each file's `part`, in order. A file that no longer has its `sha256` is refused."""
    with Pool() as pool:
        files, threads = share_cores(files, pool)
        settings = Settings(ocr, ocr_threads=threads)
        tasks = (Task(_read_in(pool, file, settings)) for file in files)
        yield from in_order(tasks, pool.workers * FILES_AHEAD_PER_WORKER)


def _read_in(pool: Pool, file: File, settings: Settings) -> Steps[Reading | Failure]:
    try:
        found = yield from wait(pool.submit(partial(_read, file, settings)))
    except DocumentError as error:
        return file.failed(error)
    assert not isinstance(found, Referral)
    return found


def _read(file: File, settings: Settings) -> Reading | Failure | Referral:
    if file.part or file.sha256:
        file = replace(file, content=unchanged_part(file))
    return read_one(file, settings)
