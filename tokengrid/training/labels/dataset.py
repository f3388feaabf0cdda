"""A user's documents, read, and with their labels placed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from msgspec.structs import replace

from tokengrid.document import Document, Hints
from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.features.encoding import Encoder
from tokengrid.readers import File, OcrMode, Reading
from tokengrid.result import Failure
from tokengrid.schema import Schema
from tokengrid.training.labels.folder import read_folder
from tokengrid.training.labels.label import Label, LabelError, Labels
from tokengrid.training.labels.parts import read_parts
from tokengrid.training.labels.reviewed import read_results
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid.training.placing.placement import Placement, place

Track = Callable[[Sequence[File]], Iterable[File]]  # a progress bar


@dataclass(frozen=True)
class Source:
    """Where the labelled documents are, and how to read them."""

    data: Path  # a folder, or reviewed results
    labels: Path | None = None
    hints: Hints = field(default_factory=Hints)
    ocr: OcrMode = "auto"


@dataclass(frozen=True)
class Labelled:
    """One invoice as it was read, what is known of it, and where that stands on its pages."""

    source: str
    document: Document
    label: Label
    placement: Placement

    @property
    def title(self) -> str:
        """What a person knows it by."""
        return _title(self.source, self.label)


@dataclass(frozen=True)
class Dataset:
    """What could be read. Of the `unlabelled` invoices nothing is known."""

    labelled: list[Labelled]
    unlabelled: list[Labelled]
    problems: list[str]


def find_labels(source: Source, schema: SchemaFile) -> Labels:
    """The labels and their files, none of which is read yet."""
    if not source.data.is_file():
        return read_folder(source.data, schema, source.labels, source.hints)
    if source.labels:
        raise LabelError("--labels goes with a folder of documents; results hold their own values")
    return read_results(source.data, schema.schema)


def read_dataset(
    labels: Labels,
    schema: Schema,
    encoder: Encoder,
    ocr: OcrMode,
    most_unlabelled: int = 0,
    track: Track = iter,
) -> Dataset:
    """Read each file once. Unlabelled invoices are sampled, so one that fails is no problem."""
    sample = Random(0).sample(labels.unlabelled, min(most_unlabelled, len(labels.unlabelled)))
    dataset = Dataset([], [], list(labels.problems))
    wanted: dict[File, list[tuple[Label, list[Labelled]]]] = defaultdict(list)
    for invoices, into in ((labels.labelled, dataset.labelled), (sample, dataset.unlabelled)):
        for file, label in invoices:
            wanted[file].append((label, into))
    with closing(read_parts(wanted, ocr)) as readings:
        for file, reading in zip(track(list(wanted)), readings, strict=True):
            for label, into in wanted[file]:
                try:
                    own = _own_pages(reading, label)
                    placement = place(own, label, schema, encoder)
                except DocumentError as error:
                    if into is dataset.labelled:
                        dataset.problems.append(f"{_title(file.source or '', label)}: {error}")
                else:
                    into.append(Labelled(own.source, own.document, label, placement))
    return dataset


def _own_pages(reading: Reading | Failure, label: Label) -> Reading:
    if isinstance(reading, Failure):
        raise DocumentError(reading.error.code, reading.error.message)
    count = len(reading.document.pages)
    first, last = label.page_range or (1, count)
    if not 1 <= first <= last <= count:
        raise DocumentError(ErrorCode.INVALID_DOCUMENT, f"the file has the pages 1 to {count}")
    document = reading.excerpt(range(first, last + 1))
    return replace(reading, document=document, frames=reading.frames[first - 1 : last])


def _title(source: str, label: Label) -> str:
    name = f"{source}: {label.part}" if label.part else source
    if not label.page_range:
        return name
    first, last = label.page_range
    return f"{name}, page {first}" if first == last else f"{name}, pages {first} to {last}"
