"""Labelled documents, read and placed."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tokengrid.document import Document
from tokengrid.errors import DocumentError
from tokengrid.features.encoding import Encoder
from tokengrid.readers import OcrMode, read_files
from tokengrid.result import Failure
from tokengrid.schema import Schema
from tokengrid.training.labels.label import Label
from tokengrid.training.placing.placement import Placement, place


@dataclass(frozen=True)
class Labelled:
    """One document as it was read, what is known of it, and where that stands on its pages."""

    source: str
    document: Document
    label: Label
    placement: Placement


def read_labelled(
    labels: dict[Path, Label], schema: Schema, encoder: Encoder, ocr: OcrMode
) -> Iterator[Labelled | str]:
    """For each document in turn, itself or why it cannot be read."""
    with closing(read_files(labels, ocr)) as readings:
        for (path, label), reading in zip(labels.items(), readings, strict=True):
            if isinstance(reading, Failure):
                yield f"{path}: {reading.error.message}"
                continue
            try:
                placement = place(reading, label, schema, encoder)
            except DocumentError as error:
                yield f"{path}: {error}"
            else:
                yield Labelled(reading.source, reading.document, label, placement)
