"""`tokengrid compare`: what changes between two models on your own files."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Argument, Exit, Option

from tokengrid.batch.output import refuse_existing, refuse_inputs
from tokengrid.batch.walk import walk
from tokengrid.cli.exits import STDERR, STDOUT, quiet_exits
from tokengrid.cli.hints import ErrorRate, parse_hints
from tokengrid.cli.progress import progress_bar
from tokengrid.comparison import MEANINGS, Change, Kind
from tokengrid.comparison.files import Comparison, compare_files, is_comparison
from tokengrid.comparison.limits import Limit, gated
from tokengrid.document import DateOrder, DecimalMark
from tokengrid.extractor import Extractor
from tokengrid.readers import EmbeddedMode, File, OcrMode
from tokengrid.runtimes import Device
from tokengrid.writers.display import printable, title
from tokengrid.writers.whole import replacing

_DIFFERENCES_SHOWN = 8


def _limit(what: str) -> object:
    return Option(help=f"Invoices that may {what}.", metavar="N|N%", rich_help_panel="Limits")


def run(
    old: Annotated[str, Argument(help="A checkpoint's folder, or default.")],
    new: Annotated[str, Argument(help="The checkpoint that is to take its place.")],
    paths: Annotated[
        list[Path], Argument(help="Files and folders, as for extract.", exists=True, readable=False)
    ],
    out: Annotated[Path | None, Option(help="Write every change here, as JSON.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing --out.")] = False,
    show: Annotated[int, Option(min=0, help="List this many invoices.")] = 20,
    max_unreviewed: Annotated[str, _limit("change a booked value with no review")] = "0",
    max_released: Annotated[str, _limit("no longer go to review")] = "5%",
    max_held: Annotated[str, _limit("newly go to review")] = "5%",
    ocr: Annotated[OcrMode, Option(help="auto: scans, and pages without usable text.")] = "auto",
    embedded: Annotated[EmbeddedMode, Option(help="never: read e-invoices' pages.")] = "auto",
    date_order: Annotated[DateOrder | None, Option(help="How to read 03/04/05.")] = None,
    decimal_mark: Annotated[DecimalMark | None, Option(help="How to read 1.234.")] = None,
    currency: Annotated[str | None, Option(help="Such as CAD.", metavar="CODE")] = None,
    error_rate: ErrorRate = None,
    device: Device = "auto",
) -> None:
    """Show which values and review decisions change between two models. It needs no labels.

    Exits with 0 within the limits, 1 beyond them, and 2 for a wrong call.
    """
    given: dict[Kind, str] = {
        "unreviewed": max_unreviewed,
        "released": max_released,
        "held": max_held,
    }
    limits = {kind: Limit.parse(text, f"--max-{kind}") for kind, text in given.items()}
    hints, outputs = (
        parse_hints(date_order, decimal_mark, currency, error_rate),
        [out] if out else [],
    )
    if not overwrite:
        refuse_existing(outputs)
    refuse_inputs(outputs, paths)
    refuse_inputs([path for path in outputs if not is_comparison(path)], walk(paths))
    models = Extractor(old, device), Extractor(new, device)
    files = [File.at(path) for path in walk(paths, [*outputs, STDOUT, STDERR])]
    bar = progress_bar(len(files)) if sys.stderr.isatty() else nullcontext(lambda: None)
    with quiet_exits(out):
        with replacing(outputs) as streams, bar as advance:
            found = compare_files(*models, files, advance, ocr=ocr, embedded=embedded, hints=hints)
            for failure in found.unreadable:
                warning = f"warning: {title(failure)}: {failure.error.message}"
                print(printable(warning), file=sys.stderr)
            found = gated(found, limits)
            for stream in streams:
                stream.write(msgspec.json.format(msgspec.json.encode(found)) + b"\n")
        for line in (*_listing(found.changes, show), *_summary(found)):
            print(printable(line))
    raise Exit(1 if found.exceeded else 0)


def _listing(changes: list[Change], most: int) -> Iterator[str]:
    for change in changes[:most]:
        name = f"{change.source}: {change.part}" if change.part else change.source
        first_page = change.page_range[0] if change.page_range else 1
        yield f"{change.kind}: {name}" + (f", from page {first_page}" if first_page > 1 else "")
        for one in change.differences[:_DIFFERENCES_SHOWN]:
            field = f"{one.field}, row {one.row}" if one.row else one.field
            yield f"  {field}: {one.old or '(none)'} -> {one.new or '(none)'}"
        if rest := change.differences[_DIFFERENCES_SHOWN:]:
            yield f"  and {len(rest):,} more values"
        if change.old_review_reasons != change.new_review_reasons:
            reasons = change.old_review_reasons, change.new_review_reasons
            yield "  review: " + " -> ".join(", ".join(why) or "(none)" for why in reasons)
    if rest_of_changes := changes[most:]:
        yield f"and {len(rest_of_changes):,} more invoices; --out holds them all"
    if changes:
        yield ""


def _summary(found: Comparison) -> Iterator[str]:
    yield f"Model {found.old.model} -> {found.new.model} on {found.invoices:,} invoices"
    for kind, count in found.counts.items():
        yield f"{count:>7,}  {kind:12}{MEANINGS[kind]}"
    yield f"{found.invoices - len(found.changes):>7,}  unchanged"
    yield f"To review: {found.old.to_review:,} -> {found.new.to_review:,}"
    if found.fields:
        yield "By field: " + ", ".join(f"{name} {count:,}" for name, count in found.fields.items())
    for name, side in (("old", found.old), ("new", found.new)):
        if side.own_fields:
            yield f"Only in the {name} model, and not compared: {', '.join(side.own_fields)}"
    if found.unreadable:
        yield f"Not readable, and not compared: {len(found.unreadable):,}"
    yield (
        f"Beyond the limits: {', '.join(found.exceeded)}"
        if found.exceeded
        else "Within the limits."
    )
