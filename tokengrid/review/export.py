"""The export button: new files beside the results, so that none that was sent on is replaced."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path

from tokengrid.result import Outcome
from tokengrid.writers import Format, naming, output_paths, write_all
from tokengrid.writers.whole import create_like


def export(results: Path, format: Format, outcomes: Iterable[Outcome]) -> list[Path]:
    """Write `NAME.reviewed-1.xlsx`, or the next that is free. Returns the files, once on disk."""
    stem = results.name.removesuffix(".jsonl")
    for number in count(1):
        out = results.absolute().with_name(f"{stem}.reviewed-{number}.{format}")
        if not any(map(Path.exists, output_paths(format, out))):
            with naming(out):
                if _claim(out, like=results):
                    break
    try:
        write_all(format, out, outcomes)
    except BaseException:
        out.unlink()
        raise
    return output_paths(format, out)


def _claim(path: Path, like: Path) -> bool:
    """Another tool on the same results may want the same name."""
    try:
        create_like(path, like)
    except FileExistsError:
        return False
    return True
