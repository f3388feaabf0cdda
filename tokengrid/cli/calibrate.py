"""`tokengrid calibrate`: fit a model's confidences to labelled documents."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tokengrid.cli import labelled
from tokengrid.document import Hints
from tokengrid.errors import CheckpointError
from tokengrid.features.encoding import Encoder
from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.training.evaluation.calibration import recalibrate
from tokengrid.training.labels.dataset import Source
from tokengrid.training.labels.schema_file import SchemaFile


def run(
    data: Annotated[list[Path], Argument(help="Folders of labelled documents, as for evaluate.")],
    out: Annotated[Path, Option(help="The new checkpoint's folder, which must not exist.")],
    model: Annotated[str, Option(help="The checkpoint to start from.")] = DEFAULT,
    date_order: labelled.Order = None,
    decimal_mark: labelled.Mark = None,
    ocr: labelled.Ocr = "auto",
) -> None:
    """Fit a model's confidences to documents that it was not trained on. No weight changes."""
    if out.exists():
        raise CheckpointError(f"{out} exists already")
    checkpoint, console = load_checkpoint(model), labelled.plain_console(stderr=True)
    schema = SchemaFile(checkpoint.schema)
    encoder = Encoder(checkpoint.tokenizer(), checkpoint.architecture)
    sources = [Source(path, None, Hints(date_order, decimal_mark), ocr) for path in data]
    datasets = [labelled.load(source, schema, encoder, console) for source in sources]
    documents = [one for dataset in datasets for one in dataset.labelled]
    fitted = recalibrate(checkpoint, documents, out)
    console.print(f"Wrote model {fitted.hash} to {out}, fitted to {len(documents):,} documents.")
