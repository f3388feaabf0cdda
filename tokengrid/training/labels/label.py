"""What is known of one invoice."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches

from msgspec import Struct

from tokengrid.boxes import Box
from tokengrid.errors import TokengridError
from tokengrid.readers import File

FORMAT_VERSION = 1

# By name, the acceptable values: none where the value is absent. A name left out is unknown.
Values = dict[str, list[str]]


class LabelError(TokengridError):
    """The labels cannot be used as they are."""


class Region(Struct, frozen=True, forbid_unknown_fields=True):
    """The words whose middles lie in `box` are a header field, or a cell of line item `row`."""

    field: str
    box: Box
    page: int = 1
    row: int | None = None


@dataclass
class Label:
    """Values are spelt as `Field.value` spells them. `line_items` is None where unknown.

    `picks` say where some of the values stand; their `row` is an index into `line_items`.
    Pages count from the start of the file, or of its `part`.
    """

    origin: str  # where a person finds the label
    fields: Values = field(default_factory=dict)
    line_items: list[Values] | None = None
    regions: list[Region] = field(default_factory=list)
    vendor: str | None = None
    picks: list[Region] = field(default_factory=list)
    part: str | None = None
    page_range: tuple[int, int] | None = None


@dataclass
class Labels:
    """A user's invoices, each with its file. An unlabelled one's label only names its pages."""

    labelled: list[tuple[File, Label]] = field(default_factory=list)
    unlabelled: list[tuple[File, Label]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what was left out, and why
    notes: list[str] = field(default_factory=list)  # what was passed over, and is no fault


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that is not among `known`."""
    close = get_close_matches(name, known, n=1)
    return f" (did you mean {close[0]}?)" if close else ""
