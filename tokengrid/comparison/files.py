"""Two models on the same files, each of which is read once."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Literal, Unpack

import msgspec
from msgspec import Struct

from tokengrid.batch.engine import Options
from tokengrid.batch.flow import Flow
from tokengrid.comparison.changes import MEANINGS, Change, Comparer, Kind
from tokengrid.errors import TokengridError
from tokengrid.extractor import Extractor
from tokengrid.readers import File
from tokengrid.result import Failure, Outcome, Result


class Side(Struct, frozen=True):
    """One model, with the fields that the other lacks. Those are not compared."""

    model: str
    to_review: int
    own_fields: list[str]


class Comparison(Struct, frozen=True, kw_only=True):
    """What `tokengrid compare --out` writes."""

    format_version: Literal[1] = 1
    old: Side
    new: Side
    invoices: int
    counts: dict[Kind, int]  # of invoices
    fields: dict[str, int]  # the invoices in which each changes, the most first
    exceeded: list[Kind] = []  # the limits
    changes: list[Change]  # the most serious first
    unreadable: list[Failure]  # by either model


def is_comparison(path: Path) -> bool:
    """Whether this file is the report of an earlier run, and so no invoice."""
    try:
        return path.is_file() and bool(msgspec.json.decode(path.read_bytes(), type=Comparison))
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return False


def compare_files(
    old: Extractor,
    new: Extractor,
    files: Iterable[File],
    advance: Callable[[], None] = lambda: None,
    **options: Unpack[Options],
) -> Comparison:
    """`advance` is called after each file. Only the changes are kept in memory."""
    assert old.schema
    assert new.schema
    comparer = Comparer(old.schema, new.schema)
    if not comparer.shared:
        raise TokengridError("the two models have no field in common, by name or by role")
    changes: list[Change] = []
    unreadable: list[Failure] = []
    tally: Counter[str] = Counter()

    def take(after: list[Outcome], before: list[Outcome]) -> None:
        found = comparer.changes(before, after)
        changes.extend(found)
        failures = [one for one in after if isinstance(one, Failure)]
        lost = sum(change.kind == "failed" for change in found)
        unreadable.extend(() if lost else failures)
        tally["invoices"] += len(after) - len(failures) + lost
        for side, outcomes in (("old", before), ("new", after)):
            tally[side] += sum(isinstance(one, Result) and one.needs_review for one in outcomes)

    with Flow(new, rival=(old, take), **options) as flow, closing(flow.by_file(files)) as finished:
        for outcomes in finished:
            for _ in outcomes:
                pass
            advance()
    kinds = Counter(change.kind for change in changes)
    fields = Counter(
        name for c in changes for name in dict.fromkeys(d.field for d in c.differences)
    )
    return Comparison(
        old=Side(old.producer.model, tally["old"], comparer.only_old),
        new=Side(new.producer.model, tally["new"], comparer.only_new),
        invoices=tally["invoices"],
        counts={kind: kinds[kind] for kind in MEANINGS},
        fields=dict(fields.most_common()),
        changes=sorted(changes, key=lambda change: list(MEANINGS).index(change.kind)),
        unreadable=unreadable,
    )
