"""`tokengrid convert`: saved results to another format, with no second reading."""

from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from tokengrid.batch.objects.folder import read_results
from tokengrid.batch.objects.store import is_url
from tokengrid.batch.output import default_format, refuse_existing, refuse_inputs
from tokengrid.batch.record import Record
from tokengrid.batch.walk import walk
from tokengrid.cli.exits import quiet_exits
from tokengrid.review import corrections_path, read_reviewed
from tokengrid.writers import Format, OutputError, output_paths, write_all
from tokengrid.writers.whole import is_special


def run(
    results: Annotated[
        str,
        Argument(help="JSON Lines from `tokengrid extract`, or a folder of them. May be s3://."),
    ],
    out: Annotated[str | None, Option(help="Write to this file.", metavar="PATH")] = None,
    format: Annotated[
        Format | None,
        Option(help="jsonl, csv, xlsx, html or table. Follows --out's suffix.", metavar="FORMAT"),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace existing output.")] = False,
) -> None:
    """Write saved results in another format, with the corrections from `tokengrid review`.

    For the pictures of an HTML report, run it in the folder where the results were made.
    """
    if out and is_url(out):
        raise OutputError("convert writes to a file on this machine: give --out a path")
    target = None if out is None else Path(out)
    format = format or default_format(target)
    paths = output_paths(format, target)
    warn = partial(echo, err=True)
    with quiet_exits(target), ExitStack() as stack:
        if is_url(results):
            outcomes = read_results(results, warn)
        else:
            files = _files(Path(results))
            refuse_inputs(paths, [*files, *map(corrections_path, files)])
            outcomes = (outcome for file in files for outcome in read_reviewed(file, warn))
        if target and not is_special(target):
            stack.enter_context(closing(Record(target)))
        if not overwrite:
            refuse_existing(paths)
        write_all(format, target, outcomes)


def _files(results: Path) -> list[Path]:
    """The file, or a folder's files of results."""
    if not results.is_dir():
        return [results]
    found = [path for path in walk([results]) if path.suffix == ".jsonl"]
    if not found:
        raise OutputError(f"{results} holds no .jsonl file")
    corrections = set(map(corrections_path, found))
    return [path for path in found if path not in corrections]
