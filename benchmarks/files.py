"""Times the readers, the writers and `tokengrid extract` on generated files.

python -m benchmarks.files [--memory]
"""

import io
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import msgspec
import psutil
import pypdfium2
import typer
from reportlab.pdfgen.canvas import Canvas

from benchmarks.containers import Files, attached, mail, portfolio, zipped
from benchmarks.einvoice_files import cii, ubl
from benchmarks.ocr_files import OCR_FORMATS
from benchmarks.timing import median_seconds
from tokengrid.extractor import Extractor
from tokengrid.readers import read_file
from tokengrid.readers.containers import parts
from tokengrid.readers.einvoice import read_attached, read_xml
from tokengrid.readers.formats.outlines import OcrPage, Outline, rectangle
from tokengrid.readers.render import page_images
from tokengrid.resources import usable_cores
from tokengrid.result import Outcome
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.generator import generate
from tokengrid.training.generator.pdf import to_pdf
from tokengrid.writers import Format, open_writer
from tokengrid_client.load.markdown import Row, table

_INVOICES = 50
_A4_AT_200_DPI = 2339


def main(
    memory: Annotated[
        bool, typer.Option(help="Also compare 1,000 files with 10,000. Takes some minutes.")
    ] = False,
) -> None:
    """Print Markdown tables. A time is the median of up to five runs."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        invoices = [folder / f"{seed}.pdf" for seed in range(_INVOICES)]
        for seed, path in enumerate(invoices):
            path.write_bytes(to_pdf(generate(seed)))
        print(f"Usable cores: {usable_cores()}")
        _print(("reader", "pages", "words", "ms", "ms a page"), _readers(invoices, folder))
        _print(("container", "members", "ms", "ms a member", "peak MB"), _containers(invoices))
        _print(("e-invoice", "rows", "kB", "ms"), _einvoices(invoices[0].read_bytes()))
        _print(("writer", "documents", "ms", "ms a document"), _writers(invoices, folder))
        _print(("`tokengrid extract`", "pages", "s", "pages/s"), _command(invoices, folder))
        if memory:
            _print(("files", "peak memory of all processes, MB"), _memory(invoices, folder))


def _readers(invoices: list[Path], folder: Path) -> Iterator[Row]:
    path = folder / "input"
    for name, content in _inputs(invoices):
        path.write_bytes(content)
        # This first reading also loads the format's libraries, which a batch pays for once.
        pages = read_file(path).document.pages
        ms = 1000 * median_seconds(partial(read_file, path))
        words = sum(len(page.words) for page in pages)
        yield name, len(pages), f"{words:,}", f"{ms:,.1f}", f"{ms / len(pages):,.1f}"


def _inputs(invoices: list[Path]) -> Iterator[tuple[str, bytes]]:
    for count in (1, 50, 500):
        yield "text PDF", _joined_pdf(invoices, count)
    yield "text PDF, dense", _dense_pdf(5000)
    scans = [next(page_images(path, _A4_AT_200_DPI)).convert("L") for path in invoices[:3]]
    for format, more in (("PNG", []), ("TIFF", scans[1:]), ("PDF", [])):
        stream = io.BytesIO()
        scans[0].save(stream, format, save_all=bool(more), append_images=more, resolution=200)
        yield f"scan, {format}", stream.getvalue()
    first_pages = [read_file(path).document.pages[0] for path in invoices]
    small, large = first_pages[:1], list(islice(cycle(first_pages), 100))
    for pages in (small, large):
        yield "document JSON", msgspec.json.encode({"pages": pages})
    for name, write in OCR_FORMATS.items():
        for pages in (small, large):
            outlined = [
                OcrPage(p.width, p.height, [Outline(w.text, rectangle(*w.box)) for w in p.words])
                for p in pages
            ]
            yield name, write(outlined).encode()


def _joined_pdf(invoices: list[Path], pages: int) -> bytes:
    joined, stream = pypdfium2.PdfDocument.new(), io.BytesIO()
    for invoice in islice(cycle(map(pypdfium2.PdfDocument, invoices)), pages):
        joined.import_pages(invoice, [0])
    joined.save(stream)
    return stream.getvalue()


def _dense_pdf(words: int) -> bytes:
    canvas = Canvas(io.BytesIO())
    canvas.setFontSize(4)
    for word in range(words):
        row, column = divmod(word, 40)
        canvas.drawString(16 + 14 * column, 810 - 6 * row, f"{word:04}")
    return bytes(canvas.getpdfdata())


def _containers(invoices: list[Path]) -> Iterator[Row]:
    """Unpacking alone. The memory is Python's, beside the container's own bytes."""
    pdfs = [path.read_bytes() for path in invoices]
    packers: dict[str, Callable[[Files], bytes]] = {
        "ZIP": zipped,
        "e-mail": lambda files: bytes(mail(files)),
        "PDF portfolio": partial(portfolio, _dense_pdf(1)),
    }
    for name, pack in packers.items():
        for count in (1, 100, 1000):
            data = pack([(f"{at}.pdf", pdfs[at % len(pdfs)]) for at in range(count)])
            _unpack(data)
            ms = 1000 * median_seconds(partial(_unpack, data))
            tracemalloc.start()
            members = _unpack(data)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield name, f"{members:,}", f"{ms:,.2f}", f"{ms / members:.2f}", f"{peak / 1e6:.1f}"


def _unpack(data: bytes) -> int:
    return sum(isinstance(part.content, bytes) for part in parts(data))


def _einvoices(pdf: bytes) -> Iterator[Row]:
    """Finding and reading the XML, without a PDF's pages."""
    cases: list[tuple[str, int, bytes, Callable[[bytes], object]]]
    cases = [("PDF with none", 0, pdf, read_attached)]
    for rows in (5, 500, 5000):
        cases += [
            ("UBL", rows, ubl(rows), read_xml),
            ("CII", rows, cii(rows), read_xml),
            ("Factur-X", rows, attached(pdf, [("factur-x.xml", cii(rows))]), read_attached),
        ]
    for name, rows, data, read in cases:
        read(data)
        ms = 1000 * median_seconds(partial(read, data))
        yield name, f"{rows:,}", f"{len(data) / 1000:,.0f}", f"{ms:,.2f}"


def _writers(invoices: list[Path], folder: Path) -> Iterator[Row]:
    outcomes = list(Extractor().extract_files(invoices))
    for format in Format:
        _write(format, folder / "output", outcomes[:1])
        for count in (1, 50 if format in (Format.TABLE, Format.HTML) else 2000):
            batch = list(islice(cycle(outcomes), count))
            ms = 1000 * median_seconds(partial(_write, format, folder / "output", batch))
            yield format, f"{count:,}", f"{ms:,.1f}", f"{ms / count:,.2f}"


def _write(format: Format, path: Path, outcomes: list[Outcome]) -> None:
    path.unlink(missing_ok=True)
    with open_writer(format, path, DEFAULT_SCHEMA) as writer:
        for outcome in outcomes:
            writer.write(outcome)


def _command(invoices: list[Path], folder: Path) -> Iterator[Row]:
    for name, count in (("one text PDF, cold start", 1), ("500 text PDFs to JSON Lines", 500)):
        inputs = _linked(invoices, folder / f"{count}-files", count)
        pages = sum(len(pypdfium2.PdfDocument(path)) for path in islice(cycle(invoices), count))
        seconds = median_seconds(partial(_extract, inputs), budget_s=4)
        yield name, pages, f"{seconds:.2f}", f"{pages / seconds:.1f}"


def _memory(invoices: list[Path], folder: Path) -> Iterator[Row]:
    for count in (1000, 10_000):
        sizes: list[int] = []
        _extract(_linked(invoices, folder / f"{count}-files", count), sizes)
        yield f"{count:,}", f"{max(sizes) / 1e6:,.0f}"


def _linked(invoices: list[Path], folder: Path, count: int) -> Path:
    folder.mkdir()
    for number, invoice in enumerate(islice(cycle(invoices), count)):
        (folder / f"{number:05}.pdf").hardlink_to(invoice)
    return folder


def _extract(inputs: Path, resident_bytes: list[int] | None = None) -> None:
    """Run the command. Given a list, fill it with samples of its and its workers' memory."""
    command = [str(Path(sys.executable).with_name("tokengrid")), "extract", str(inputs)]
    command += ["--out", f"{inputs}.jsonl", "--overwrite"]
    process = psutil.Popen(command, stderr=subprocess.PIPE, text=True)
    while resident_bytes is not None and process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            resident_bytes.append(sum(member.memory_info().rss for member in family))
        time.sleep(0.2)
    _, errors = process.communicate()
    if process.returncode:
        raise SystemExit(errors)


def _print(header: Row, rows: Iterable[Row]) -> None:
    print(f"\n{table(header, rows)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
