"""What `train` and `evaluate` share: the options for labelled documents, and reading them."""

from functools import partial
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.progress import track
from typer import Argument, Option

from tokengrid.document import DateOrder, DecimalMark
from tokengrid.features.encoding import Encoder
from tokengrid.readers import OcrMode
from tokengrid.training.labels.dataset import Dataset, Source, find_labels, read_dataset
from tokengrid.training.labels.label import LabelError
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid.writers.display import printable

Data = Annotated[
    Path, Argument(help="Reviewed results, or a folder with documents/ and their labels.")
]
Labels = Annotated[Path | None, Option(help="A spreadsheet or a folder of labels outside DATA.")]
Order = Annotated[DateOrder | None, Option(help="Of the labels' dates, if they leave it open.")]
Mark = Annotated[DecimalMark | None, Option(help="Of the labels' numbers, if they leave it open.")]
Ocr = Annotated[OcrMode, Option(help="auto: only pages without a usable text layer.")]


def plain_console(stderr: bool) -> Console:
    """File names and headings are the user's text, so nothing in them is markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def load(
    source: Source, schema: SchemaFile, encoder: Encoder, console: Console, unlabelled: int = 0
) -> Dataset:
    """Read under a progress bar, and print what is left out."""
    labels = find_labels(source, schema)
    for note in labels.notes:
        console.print(printable(note))
    for problem in labels.problems:
        console.print(f"warning: {printable(problem)}")
    bar = partial(track, description="Reading", console=console, transient=True)
    dataset = read_dataset(labels, schema.schema, encoder, source.ocr, unlabelled, bar)
    for problem in dataset.problems[len(labels.problems) :]:
        console.print(f"warning: {printable(problem)}")
    if not dataset.labelled:
        raise LabelError(f"{source.data} has no document that has a label and can be read")
    return dataset
