"""`tokengrid extract`: files and folders to results."""

import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer
from typer import Argument, Option

from tokengrid.batch.engine import Engine
from tokengrid.batch.flow import Flow
from tokengrid.batch.output import Output
from tokengrid.batch.saving import save_document
from tokengrid.batch.walk import identity, walk
from tokengrid.cli import server_options as shared
from tokengrid.cli.engines import open_embedded, open_remote
from tokengrid.cli.progress import Tally, progress_bar
from tokengrid.document import DateOrder, DecimalMark, Hints
from tokengrid.errors import TokengridError
from tokengrid.readers import File, OcrMode
from tokengrid.writers import Format, OutputError

# As a shell reports SIGINT and SIGPIPE.
_INTERRUPTED = 130
_PIPE_CLOSED = 141
_STDOUT, _STDERR = 1, 2

_OUT, _HINTS, _LOCAL, _SERVER = "Output", "Hints, where a page is ambiguous", "Model", shared.PANEL


def _option(panel: str, help: str, *names: str, metavar: str | None = None) -> object:
    return Option(*names, help=help, metavar=metavar, rich_help_panel=panel)


def _seconds(help: str) -> object:
    return Option(help=help, metavar="SECONDS", min=0.1, rich_help_panel=_SERVER)


def run(
    paths: Annotated[
        list[Path],
        Argument(
            help="PDFs, images, OCR output, document JSON, or folders of them.",
            exists=True,
            readable=False,
        ),
    ],
    ocr: Annotated[OcrMode, Option(help="auto: only pages without a usable text layer.")] = "auto",
    out: Annotated[Path | None, _option(_OUT, "Write to this file.")] = None,
    format: Annotated[
        Format | None,
        _option(_OUT, "jsonl, csv, xlsx, html or table. Follows --out's suffix.", metavar="FORMAT"),
    ] = None,
    resume: Annotated[bool, _option(_OUT, "Go on with an earlier run.", "--resume")] = False,
    overwrite: Annotated[bool, _option(_OUT, "Replace existing output.", "--overwrite")] = False,
    save_documents: Annotated[
        Path | None, _option(_OUT, "Keep each file's words here, as JSON.", metavar="DIR")
    ] = None,
    date_order: Annotated[DateOrder | None, _option(_HINTS, "How to read 03/04/05.")] = None,
    decimal_mark: Annotated[DecimalMark | None, _option(_HINTS, "How to read 1.234.")] = None,
    currency: Annotated[str | None, _option(_HINTS, "Such as CAD.", metavar="CODE")] = None,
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
    """Read invoices: one result for each file, in order.

    Exits with 0 when all were read, 1 when some failed, and 2 for a wrong call.
    """
    hints = _hints(date_order, decimal_mark, currency)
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
    with _quiet_exits():
        output = Output(format, out, resume=resume, overwrite=overwrite)
        # A shell's `*` names the output of an earlier run too, which is right when resuming.
        _refuse_inputs([save_documents, *([] if resume else output.paths)], paths)
        try:
            _extract(paths, ocr, hints, engine, output, save_documents, tally)
        except KeyboardInterrupt:
            advice = " Add --resume to go on." if out else ""
            print(f"Interrupted. {tally.summary(output.kept)}{advice}", file=sys.stderr)
            raise typer.Exit(_INTERRUPTED) from None
        print(tally.summary(output.kept), file=sys.stderr)
    raise typer.Exit(1 if tally.failures else 0)


def _extract(
    paths: list[Path],
    ocr: OcrMode,
    hints: Hints,
    opening: AbstractContextManager[Engine],
    output: Output,
    save_to: Path | None,
    tally: Tally,
) -> None:
    own: list[Path | int] = [*output.paths, _STDOUT, _STDERR]
    with ExitStack() as stack:
        # First, so that a wrong model or address leaves existing output as it is.
        engine = stack.enter_context(opening)
        if save_to:
            save_to.mkdir(parents=True, exist_ok=True)
            own.append(save_to)
        output.plan(walk(paths, own))
        write = stack.enter_context(output.open(engine.schema))
        advance = None
        # Results that scroll by on the terminal are their own sign of progress.
        if sys.stderr.isatty() and (output.paths or not sys.stdout.isatty()):
            total = sum(1 for _ in output.remaining(walk(paths, own)))
            advance = stack.enter_context(progress_bar(total))

        save = partial(save_document, folder=save_to) if save_to else None
        flow = stack.enter_context(Flow(engine, ocr=ocr, hints=hints, on_reading=save))
        for outcomes in flow.by_file(map(File.at, output.remaining(walk(paths, own)))):
            for outcome in outcomes:
                write(outcome)
                tally.add(outcome)
            if advance:
                advance()


def _hints(date_order: DateOrder | None, mark: DecimalMark | None, currency: str | None) -> Hints:
    given = Hints(date_order, mark, currency and currency.upper())
    try:
        return msgspec.convert(msgspec.to_builtins(given), Hints)
    except msgspec.ValidationError:
        raise TokengridError("--currency takes a three-letter ISO code, such as CAD") from None


def _refuse_inputs(targets: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    named = set(map(identity, inputs))
    for target in targets:
        if target and target.exists() and identity(target) in named:
            raise OutputError(f"{target} is an input of this run: write somewhere else")


@contextmanager
def _quiet_exits() -> Iterator[None]:
    # Like Ctrl-C, so that a workbook or a page is closed with what it has.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except BrokenPipeError:
        # Python flushes standard output once more as it ends.
        os.dup2(os.open(os.devnull, os.O_WRONLY), _STDOUT)
        raise typer.Exit(_PIPE_CLOSED) from None
    except OSError as error:
        target = error.filename or "the output"
        raise OutputError(f"cannot write {target}: {error.strerror}") from None
    finally:
        signal.signal(signal.SIGTERM, previous)
