"""What `train` and `evaluate` share: the options for labelled documents, and reading them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.progress import track
from typer import Argument, Option

from tokengrid.document import DateOrder, DecimalMark, Hints
from tokengrid.features.encoding import Encoder
from tokengrid.readers import OcrMode
from tokengrid.training.labels.dataset import Labelled, read_labelled
from tokengrid.training.labels.folder import read_folder
from tokengrid.training.labels.label import LabelError
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid.writers.display import printable

Data = Annotated[Path, Argument(help="A folder with documents/, and labels/ or a spreadsheet.")]
Labels = Annotated[Path | None, Option(help="A spreadsheet or a folder of labels outside DATA.")]
Order = Annotated[DateOrder | None, Option(help="Of the labels' dates, if they leave it open.")]
Mark = Annotated[DecimalMark | None, Option(help="Of the labels' numbers, if they leave it open.")]
Ocr = Annotated[OcrMode, Option(help="auto: only pages without a usable text layer.")]


@dataclass(frozen=True)
class Source:
    """Where the labelled documents are, and how to read them."""

    data: Path
    labels: Path | None
    hints: Hints
    ocr: OcrMode


def plain_console(stderr: bool) -> Console:
    """File names and headings are the user's text, so nothing in them is markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def load(
    source: Source, schema: SchemaFile, encoder: Encoder, console: Console
) -> tuple[list[Labelled], int]:
    """The documents that can be used, and the number of problems, each of which is printed."""
    folder = read_folder(source.data, schema, source.labels, source.hints)
    for problem in folder.problems:
        console.print(f"warning: {printable(problem)}")
    if folder.unlabelled:
        console.print(f"Leaving out {folder.unlabelled:,} documents that have no label.")
    documents = []
    read = read_labelled(folder.labels, schema.schema, encoder, source.ocr)
    for one in track(read, "Reading", len(folder.labels), console=console, transient=True):
        if isinstance(one, str):
            console.print(f"warning: {printable(one)}")
        else:
            documents.append(one)
    if not documents:
        raise LabelError(f"{source.data} has no document that has a label and can be read")
    return documents, len(folder.problems) + len(folder.labels) - len(documents)
