"""Scores trained systems on labelled files, by their values, beside the shipped model."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from benchmarks.study.invoices import PAPERS_TAGS, crop
from tokengrid.document import Document, Hints
from tokengrid.extractor import Extractor
from tokengrid.network.checkpoint import DEFAULT
from tokengrid.readers.file import read_content
from tokengrid.readers.ocr import Ocr
from tokengrid.resources import usable_cores
from tokengrid.result import Result
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.evaluation.report import HEADER, ITEMS, score
from tokengrid.training.evaluation.scoring import judge
from tokengrid.training.labels.folder import read_folder
from tokengrid.training.labels.label import Label
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid_client.load.markdown import Row, table


def compare_on_files(data: Path, checkpoints: Mapping[str, Path]) -> str:
    """Markdown. `data` has documents/ and labels/. Only the paper's twelve fields count."""
    labelled = read_folder(data, SchemaFile(DEFAULT_SCHEMA), None, Hints()).labelled
    ocr = Ocr("auto", usable_cores())
    documents = [read_content(file, ocr, lambda: None).document for file, _ in labelled]
    labels = [label for _, label in labelled]
    cropped = [
        replace(one, pages=[part for page in one.pages for part in crop(page)] or one.pages)
        for one in documents
    ]
    rows: list[Row] = [(name, *_f1s(path, cropped, labels)) for name, path in checkpoints.items()]
    rows.append(("the shipped model", *_f1s(DEFAULT, documents, labels)))
    return table((f"{len(documents)} files", "header F1", "items F1"), rows)


def _f1s(model: str | Path, documents: list[Document], labels: Sequence[Label]) -> Iterator[str]:
    judgements = []
    for result, label in zip(Extractor(model, "cpu").extract(documents), labels, strict=True):
        assert isinstance(result, Result)
        judgements += judge(DEFAULT_SCHEMA, result, label.fields, label.line_items)
    scores = score([one for one in judgements if one.tag in PAPERS_TAGS.kinds], PAPERS_TAGS)
    return (f"{scores[group].f1:.3f}" if group in scores else "-" for group in (HEADER, ITEMS))
