"""A folder of labelled documents: pairs each label with its file."""

import unicodedata
from collections import defaultdict
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from tokengrid.document import Hints
from tokengrid.readers import File
from tokengrid.training.labels.files import LabelFiles
from tokengrid.training.labels.label import Label, LabelError, Labels
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid.training.labels.sheet import Spreadsheet

_SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls")


def read_folder(data: Path, schema: SchemaFile, source: Path | None, hints: Hints) -> Labels:
    """Pair `data/documents` with `source`, or with the labels that `data` holds."""
    root = data / "documents"
    if not root.is_dir():
        raise LabelError(f"{root} is no folder; {data} must hold documents/ and their labels")
    documents = _Documents(root)
    problems: list[str] = []
    notes: list[str] = []
    source = source or _find_labels(data)
    if source.is_dir():
        files = LabelFiles(schema.schema, hints, problems)
        named = [
            (path.relative_to(source).with_suffix("").as_posix(), label)
            for path in _files(source)
            if path.suffix.lower() == ".json"
            for label in files.read(path)
        ]
    else:
        sheet = Spreadsheet(schema, lambda name: bool(documents.named(name)), problems, notes)
        named = sheet.read(source, hints)

    labels: dict[Path, dict[object, Label]] = defaultdict(dict)
    for name, label in named:
        match documents.named(name):
            case []:
                problems.append(f"{label.origin}: there is no document {name!r} in {root}")
            case [path]:
                first_label = labels[path].setdefault((label.part, label.page_range), label)
                if first_label is not label:
                    problems.append(f"{label.origin}: {path} has a label in {first_label.origin}")
            case [first, second, *_]:
                problems.append(f"{label.origin} fits both {first} and {second}")
    found = Labels(problems=problems, notes=notes)
    for path in documents.paths:
        for label in labels[path].values():
            found.labelled.append((replace(File.at(path), part=label.part), label))
        if not labels[path]:
            found.unlabelled.append((File.at(path), Label(str(path))))
    if found.unlabelled:
        notes.append(f"{len(found.unlabelled):,} documents have no label.")
    return found


class _Documents:
    """Finds files by their names, with or without folder and suffix, in any letter case."""

    def __init__(self, root: Path) -> None:
        self.paths = _files(root)
        self._exact: dict[str, list[Path]] = defaultdict(list)
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in self.paths:
            relative = PurePosixPath(_folded(path.relative_to(root).as_posix()))
            for spelling in {relative, relative.with_suffix("")}:
                self._exact[str(spelling)].append(path)
                self._by_name[spelling.name].append(path)

    def named(self, name: str) -> list[Path]:
        name = _folded(name.replace("\\", "/"))
        return self._exact.get(name) or self._by_name.get(name.rpartition("/")[2], [])


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _files(folder: Path, pattern: str = "**/*") -> list[Path]:
    """Without hidden files, and without the lock files of Excel."""
    return [
        path
        for path in sorted(folder.glob(pattern))
        if path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]


def _find_labels(data: Path) -> Path:
    folder = data / "labels"
    inside = _files(folder)
    sources = [p for p in [*_files(data, "*"), *inside] if p.suffix.lower() in _SHEET_SUFFIXES]
    if any(path.suffix.lower() == ".json" for path in inside):
        sources.append(folder)
    if not sources:
        raise LabelError(f"{data} holds neither labels/NAME.json nor a CSV or XLSX file")
    if len(sources) > 1:
        raise LabelError(f"both {sources[0]} and {sources[1]} may be labels; choose with --labels")
    return sources[0]
