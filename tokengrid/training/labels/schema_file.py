"""A user's schema, as TOML."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import Struct

from tokengrid.errors import CheckpointError
from tokengrid.schema import BACKGROUND, Kind, Schema, item_tag

FORMAT_VERSION = 1

_NAME = re.compile(r"[^\W\d]\w*")


class _Options(Struct, forbid_unknown_fields=True):
    kind: str
    like: str | None = None
    column: str | None = None


@dataclass(frozen=True)
class SchemaFile:
    """A schema, and by tag the options that matter only while training."""

    schema: Schema
    likes: dict[str, str] = field(default_factory=dict)  # the tag whose weights it starts from
    columns: dict[str, str] = field(default_factory=dict)  # its heading in a spreadsheet


class _Tables(Struct, forbid_unknown_fields=True):
    fields: dict[str, object] = {}
    line_items: dict[str, object] = {}
    format_version: int = FORMAT_VERSION


def read_schema(path: Path) -> SchemaFile:
    """Read `[fields]` and `[line_items]`. Raises `CheckpointError`."""
    try:
        tables = msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), _Tables)
        if tables.format_version != FORMAT_VERSION:
            raise ValueError(f"this release reads only format_version {FORMAT_VERSION}")
        if not tables.fields and not tables.line_items:
            raise ValueError("it names nothing under [fields] or [line_items]")
        fields, items = (
            {name: _options(name, given) for name, given in table.items()}
            for table in (tables.fields, tables.line_items)
        )
    except OSError as error:
        raise CheckpointError(f"cannot read the schema {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CheckpointError(f"the schema {path} is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, msgspec.ValidationError) as error:
        raise CheckpointError(f"{path} is no schema: {error}") from None

    kinds = [{name: entry.kind for name, entry in table.items()} for table in (fields, items)]
    by_tag = fields | {item_tag(name): entry for name, entry in items.items()}
    likes = {name: entry.like for name, entry in fields.items() if entry.like}
    likes |= {item_tag(name): item_tag(entry.like) for name, entry in items.items() if entry.like}
    return SchemaFile(
        Schema(*msgspec.convert(kinds, tuple[dict[str, Kind], dict[str, Kind]]), likes=likes),
        likes,
        {tag: entry.column for tag, entry in by_tag.items() if entry.column},
    )


def _options(name: str, given: object) -> _Options:
    if not _NAME.fullmatch(name):
        raise ValueError(f"the name {name!r} must be a letter, then letters, digits or _")
    if name == BACKGROUND:
        raise ValueError(f"the name {name} is reserved")
    try:
        options = _Options(given) if isinstance(given, str) else msgspec.convert(given, _Options)
    except msgspec.ValidationError as error:
        raise ValueError(f"{name} takes a kind, or kind, like and column: {error}") from None
    if options.kind not in get_args(Kind):
        raise ValueError(f"{name} has the kind {options.kind!r}; use {', '.join(get_args(Kind))}")
    return options
