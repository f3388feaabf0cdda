"""What the public calls take. A wrong type is the caller's slip, and so no `Failure`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from tokengrid.batch.inputs import Input
from tokengrid.batch.objects.store import Stored, is_url
from tokengrid.document import Document
from tokengrid.readers import File

AnyPath = str | os.PathLike[str]


def check_document(document: object) -> Document | bytes:
    """A document, or its JSON."""
    if isinstance(document, Document | bytes):
        return document
    raise TypeError(f"a document is a Document or its JSON as bytes, {_instead(document)}")


def check_documents(documents: Iterable[object]) -> Iterator[Document | bytes]:
    """Each is checked as it is taken."""
    if isinstance(documents, str | bytes) or not isinstance(documents, Iterable):
        raise TypeError(f"give a list or another iterable of documents, {_instead(documents)}")
    return map(check_document, documents)


def check_paths(paths: AnyPath | Iterable[AnyPath]) -> Iterator[Input]:
    """One path or URL, or many. Each is checked as it is taken."""
    if isinstance(paths, str | bytes | os.PathLike) or not isinstance(paths, Iterable):
        return iter([_check_path(paths)])
    return map(_check_path, paths)


def check_file(file: object, name: str | None) -> File:
    """A path, or a file's content. `name` becomes its `source`."""
    if not isinstance(name, str | None):
        raise TypeError(f"name is a str, not {type(name).__name__}")
    if isinstance(file, bytes | bytearray | memoryview):
        return File(bytes(file), name)
    if isinstance(file, str | os.PathLike):
        on_disk = File.at(Path(file))
        return File(on_disk.content, name or on_disk.source)
    raise TypeError(f"a file is a path or its content as bytes, not {type(file).__name__}")


def _check_path(path: object) -> Input:
    if path == "":
        # `Path` would take it for the current folder.
        raise ValueError("a path is empty")
    if isinstance(path, str) and is_url(path):
        return Stored(path)
    if isinstance(path, str | os.PathLike):
        return Path(path)
    advice = "; give a file's content to extract_file" if isinstance(path, bytes) else ""
    raise TypeError(f"a path is a str or a Path, not {type(path).__name__}{advice}")


def _instead(given: object) -> str:
    advice = "; give paths to extract_files" if isinstance(given, str | os.PathLike) else ""
    return f"not {type(given).__name__}{advice}"
