"""`tokengrid convert`: saved results to another format, with no second reading."""

from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from tokengrid.batch.output import default_format, refuse_existing, refuse_inputs
from tokengrid.batch.record import Record
from tokengrid.cli.exits import quiet_exits
from tokengrid.review import corrections_path, read_reviewed
from tokengrid.writers import Format, output_paths, write_all
from tokengrid.writers.whole import is_special


def run(
    results: Annotated[
        Path, Argument(help="JSON Lines from `tokengrid extract`.", exists=True, dir_okay=False)
    ],
    out: Annotated[Path | None, Option(help="Write to this file.")] = None,
    format: Annotated[
        Format | None,
        Option(help="jsonl, csv, xlsx, html or table. Follows --out's suffix.", metavar="FORMAT"),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace existing output.")] = False,
) -> None:
    """Write saved results in another format, with the corrections from `tokengrid review`.

    For the pictures of an HTML report, run it in the folder where the results were made.
    """
    format = format or default_format(out)
    paths = output_paths(format, out)
    with quiet_exits(out), ExitStack() as stack:
        if out and not is_special(out):
            stack.enter_context(closing(Record(out)))
        refuse_inputs(paths, [results, corrections_path(results)])
        if not overwrite:
            refuse_existing(paths)
        write_all(format, out, read_reviewed(results, warn=partial(echo, err=True)))
