"""`tokengrid extract`: files and folders to results."""

import gc
import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec.structs import asdict
from typer import Argument, Option

from tokengrid.batch.engine import Engine
from tokengrid.batch.flow import Flow
from tokengrid.batch.inputs import read_inputs
from tokengrid.batch.objects.output import StoredOutput
from tokengrid.batch.objects.store import is_url
from tokengrid.batch.output import Output, refuse_inputs
from tokengrid.batch.saving import save_document
from tokengrid.batch.selection import Selection
from tokengrid.batch.shard import Shard
from tokengrid.cli import server_options as shared
from tokengrid.cli.engines import model_hash, open_embedded, open_remote
from tokengrid.cli.exits import STDERR, STDOUT, quiet_exits
from tokengrid.cli.hints import ErrorRate, parse_hints
from tokengrid.cli.progress import Tally, now_and_then, progress_bar
from tokengrid.document import DateOrder, DecimalMark, Hints
from tokengrid.errors import TokengridError
from tokengrid.readers import EmbeddedMode, OcrMode
from tokengrid.writers import Format, naming

_OUT, _HINTS, _LOCAL, _SERVER = "Output", "Hints, where a page is ambiguous", "Model", shared.PANEL
_MANY = "Back-fill"


def _option(panel: str, help: str, *names: str, metavar: str | None = None) -> object:
    return Option(*names, help=help, metavar=metavar, rich_help_panel=panel)


def _seconds(help: str) -> object:
    return Option(help=help, metavar="SECONDS", min=0.1, rich_help_panel=_SERVER)


def run(
    paths: Annotated[
        list[str] | None,
        Argument(
            help="PDFs, images, e-invoices, ZIPs, e-mails, OCR output, or folders of them. "
            "Each is a path or an s3:// URL.",
            show_default=False,
        ),
    ] = None,
    ocr: Annotated[OcrMode, Option(help="auto: scans, and pages without usable text.")] = "auto",
    embedded: Annotated[
        EmbeddedMode, Option(help="auto: take the values of an e-invoice inside a PDF.")
    ] = "auto",
    out: Annotated[
        str | None, _option(_OUT, "Write to this file, or this s3:// folder.", metavar="PATH")
    ] = None,
    format: Annotated[
        Format | None,
        _option(_OUT, "jsonl, csv, xlsx, html or table. Follows --out's suffix.", metavar="FORMAT"),
    ] = None,
    resume: Annotated[
        bool, _option(_OUT, "Go on with an earlier run, or add new files.", "--resume")
    ] = False,
    overwrite: Annotated[bool, _option(_OUT, "Replace existing output.", "--overwrite")] = False,
    save_documents: Annotated[
        Path | None, _option(_OUT, "Keep each file's words here, as JSON.", metavar="DIR")
    ] = None,
    files_from: Annotated[
        str | None, _option(_MANY, "A file's path or URL on each line; - is stdin.", metavar="LIST")
    ] = None,
    shard: Annotated[
        str | None, _option(_MANY, "Read only this share of the files. I is from 0.", metavar="I/N")
    ] = None,
    allow_bad_files: Annotated[
        bool, _option(_MANY, "Exit with 1 only if a retry could help.", "--allow-bad-files")
    ] = False,
    date_order: Annotated[DateOrder | None, _option(_HINTS, "How to read 03/04/05.")] = None,
    decimal_mark: Annotated[DecimalMark | None, _option(_HINTS, "How to read 1.234.")] = None,
    currency: Annotated[str | None, _option(_HINTS, "Such as CAD.", metavar="CODE")] = None,
    error_rate: ErrorRate = None,
    model: Annotated[
        str, _option(_LOCAL, "A checkpoint's folder.", metavar="CHECKPOINT")
    ] = "default",
    device: Annotated[Literal["auto", "cpu", "cuda"], _option(_LOCAL, "Where it runs.")] = "auto",
    server: Annotated[
        str | None, _option(_SERVER, "Send the words to this gRPC address.", metavar="HOST:PORT")
    ] = None,
    tls: shared.UseTls = False,
    tls_ca: shared.TlsCa = None,
    tls_cert: shared.TlsCert = None,
    tls_key: shared.TlsKey = None,
    tls_server_name: shared.TlsServerName = None,
    header: shared.Headers = None,
    timeout: Annotated[float, _seconds("The deadline of one request.")] = 120,
    connect_timeout: Annotated[float, _seconds("Wait this long for a first answer.")] = 10,
    retry_for: Annotated[float, _seconds("Outlast an outage this long.")] = 120,
) -> None:
    """Read invoices: one result for each, in order.

    Exits with 0 when all were read, 1 when some failed, and 2 for a wrong call.
    """
    hints = parse_hints(date_order, decimal_mark, currency, error_rate)
    if server is None:
        if tls or tls_ca or tls_cert or tls_key or tls_server_name or header:
            raise TokengridError("--tls and --header need --server")
        engine = open_embedded(model, device)
    elif (model, device) != ("default", "auto"):
        raise TokengridError("a server runs its own model: leave out --model and --device")
    else:
        engine = open_remote(
            server,
            tls=shared.choose_tls(tls, tls_ca, tls_cert, tls_key, tls_server_name),
            headers=shared.parse_headers(header),
            timeout_s=timeout,
            connect_timeout_s=connect_timeout,
            retry_for_s=retry_for,
        )
    tally = Tally()
    options = {"--ocr": ocr, "--embedded": embedded} | {
        f"--{name.replace('_', '-')}": value and str(value) for name, value in asdict(hints).items()
    }
    share = Shard() if shard is None else Shard.parse(shard)
    output: Output | StoredOutput
    if out is not None and is_url(out):
        path = None
        output = StoredOutput(
            format, out, share, resume=resume, overwrite=overwrite, options=options
        )
    else:
        path = None if out is None else Path(out)
        options |= {"--shard": shard} if shard else {}
        output = Output(format, path, resume=resume, overwrite=overwrite, options=options)
    with quiet_exits(path), Selection(paths or [], files_from, share) as selection, output:
        saved = [save_documents] if save_documents else []
        listing = [Path(files_from)] if files_from else []
        # A shell's `*` names the output of an earlier run too, which is right when resuming.
        refuse_inputs([] if resume else output.paths, [*selection.roots, *listing])
        refuse_inputs(saved, selection.roots)
        output.protect(selection.on_disk())
        try:
            # First, so that a wrong model or address leaves existing output as it is.
            with engine as opened, _flow(opened, ocr, embedded, hints, save_documents) as flow:
                gc.freeze()  # or each full collection walks all that was just loaded
                _extract(selection, opened, flow, output, saved + listing, tally)
        except KeyboardInterrupt:
            advice = " Add --resume to go on." if out else ""
            print(f"Interrupted. {tally.summary(output.kept)}{advice}", file=sys.stderr)
            raise
        print(tally.summary(output.kept), file=sys.stderr)
    has_failed = tally.retryable if allow_bad_files else tally.failures or output.kept_failures
    raise typer.Exit(1 if has_failed else 0)


def _flow(
    engine: Engine, ocr: OcrMode, embedded: EmbeddedMode, hints: Hints, save_to: Path | None
) -> Flow:
    if save_to:
        with naming(save_to):
            save_to.mkdir(parents=True, exist_ok=True)
    save = partial(save_document, folder=save_to) if save_to else None
    return Flow(
        engine, ocr=ocr, embedded=embedded, hints=hints, thorough=bool(save), on_reading=save
    )


def _extract(
    selection: Selection,
    engine: Engine,
    flow: Flow,
    output: Output | StoredOutput,
    others: list[Path],
    tally: Tally,
) -> None:
    """`others` are further files of this run, which are no inputs."""
    own: list[Path | int] = [*output.paths, *others]
    if output.paths:
        # Only now, as it brings in the decoder.
        from tokengrid.review import corrections_path

        own += map(corrections_path, output.paths)
    files = partial(selection.files, [*own, STDOUT, STDERR])
    output.plan(files(), partial(model_hash, engine))
    with output.open(engine.schema) as write, ExitStack() as stack:
        advance = None
        if isinstance(output, StoredOutput) or not selection.is_quick_to_count:
            advance = now_and_then(lambda: tally.summary(output.kept))
        # Results that scroll by on the terminal are their own sign of progress.
        elif sys.stderr.isatty() and (output.paths or not sys.stdout.isatty()):
            advance = stack.enter_context(progress_bar(sum(1 for _ in output.remaining(files()))))
        for read in stack.enter_context(closing(read_inputs(flow, output.remaining(files())))):
            for outcome in read.outcomes:
                write(outcome)
                tally.add(outcome)
            output.finish(read)
            if advance:
                advance()
