"""How two models' outcomes for one file differ, and how much that matters."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal, NamedTuple

from msgspec import Struct

from tokengrid import schema as schemas
from tokengrid.result import Failure, Field, Outcome, Result
from tokengrid.schema import TAX_KINDS, Role, Schema, item_tag
from tokengrid.values import letters_and_digits
from tokengrid.writers.display import shown

Kind = Literal["unreviewed", "failed", "released", "held", "reviewed", "minor"]

# The most serious first. An invoice is of the first kind that fits it.
MEANINGS: dict[Kind, str] = {
    "unreviewed": "a booked value changes, and nobody is asked to look",
    "failed": "only the old model can read it",
    "released": "no longer goes to review",
    "held": "now goes to review",
    "reviewed": "a booked value changes, and it goes to review as before",
    "minor": "only prose changes, such as an address or a description",
}

_PROSE = ("text", "address")
_Row = Mapping[str, Field]


class Difference(Struct, frozen=True, omit_defaults=True):
    """A value before and after; null where there is none. `row` counts from 1."""

    field: str
    old: str | None
    new: str | None
    booked: bool
    row: int | None = None


class Change(Struct, frozen=True, kw_only=True):
    """One invoice that the models read differently. It passes review where it has no reasons."""

    kind: Kind
    source: str | None
    part: str | None
    page_range: tuple[int, int] | None
    differences: list[Difference]
    old_review_reasons: list[str]
    new_review_reasons: list[str]


class _Column(NamedTuple):
    """A value that both models have, by the name that each gives it."""

    tag: str
    old: str
    new: str
    kind: schemas.Kind
    booked: bool


def booked_tags(schema: Schema) -> set[str]:
    """All but prose, of which only the vendor's name, and what has no known role, is booked."""
    roles = schema.roles
    return {
        tag
        for tag, kind in schema.kinds.items()
        if kind not in _PROSE or roles.get(tag, Role.VENDOR_NAME) is Role.VENDOR_NAME
    }


class Comparer:
    """Compares the fields that two schemas share: by name and kind, or else by role."""

    def __init__(self, old: Schema, new: Schema) -> None:
        old_kinds, by_role = old.kinds, {role: tag for tag, role in old.roles.items()}
        roles, booked = new.roles, booked_tags(new)
        self._fields: list[_Column] = []
        self._items: list[_Column] = []
        self.only_old, self.only_new = list(old_kinds), []
        for tag, kind in new.kinds.items():
            was = (
                tag
                if old_kinds.get(tag) == kind
                else by_role.get(roles[tag])
                if tag in roles
                else None
            )
            if was is None:
                self.only_new.append(tag)
                continue
            self.only_old = [other for other in self.only_old if other != was]
            names = (name.removeprefix(item_tag("")) for name in (was, tag))
            columns = self._fields if tag in new.fields else self._items
            columns.append(_Column(tag, next(names), next(names), kind, tag in booked))
        self.shared = [column.tag for column in (*self._fields, *self._items)]
        has_taxes = Role.TAX in by_role and Role.TAX in roles.values()
        self._taxes = [
            _Column(f"taxes.{name}", name, name, kind, booked=True)
            for name, kind in TAX_KINDS.items()
            if has_taxes
        ]

    def changes(self, old: Sequence[Outcome], new: Sequence[Outcome]) -> list[Change]:
        """From each model's outcomes for one file or part. They may split it at other pages."""
        if len(old) == len(new) and all(map(_may_match, old, new)):
            found = map(self._change, old, new)
            return [change for change in found if change]
        before = {one.page_range: one for one in old if isinstance(one, Result)}
        pages = ", ".join(map(_pages, before)) or None
        changes = []
        for one in new:
            if isinstance(one, Failure):
                changes.append(self._change(next(iter(before.values()), one), one))
            elif one.page_range in before:
                changes.append(self._change(before[one.page_range], one))
            else:
                cut = Difference("page_range", pages, _pages(one.page_range), booked=True)
                changes.append(_classified(None, one, [cut]))
        return [change for change in changes if change]

    def _change(self, old: Outcome, new: Outcome) -> Change | None:
        if isinstance(new, Failure):
            if isinstance(old, Failure):
                return None
            return _record(
                "failed", old, [Difference("error", None, new.error.code, True)], old, None
            )
        if isinstance(old, Failure):
            return _classified(None, new, [Difference("error", old.error.code, None, True)])
        differences = list(_differences(self._fields, old.fields, new.fields, None))
        if old.document_type != new.document_type:
            differences.append(
                Difference("document_type", old.document_type, new.document_type, True)
            )
        differences += _row_differences(self._items, old.line_items, new.line_items)
        differences += _row_differences(self._taxes, old.taxes, new.taxes)
        return _classified(old, new, sorted(differences, key=lambda one: not one.booked))


def _may_match(old: Outcome, new: Outcome) -> bool:
    return isinstance(old, Failure) or isinstance(new, Failure) or old.page_range == new.page_range


def _pages(page_range: tuple[int, int] | None) -> str:
    return "{}-{}".format(*page_range) if page_range else "-"


def _classified(old: Result | None, new: Result, differences: list[Difference]) -> Change | None:
    booked = any(difference.booked for difference in differences)
    kind: Kind
    if booked and not new.needs_review:
        kind = "unreviewed"
    elif old and old.needs_review != new.needs_review:
        kind = "held" if new.needs_review else "released"
    elif differences:
        kind = "reviewed" if booked else "minor"
    else:
        return None
    return _record(kind, new, differences, old, new)


def _record(
    kind: Kind, where: Result, differences: list[Difference], old: Result | None, new: Result | None
) -> Change:
    return Change(
        kind=kind,
        source=where.source,
        part=where.part,
        page_range=where.page_range,
        differences=differences,
        old_review_reasons=old.review_reasons if old else [],
        new_review_reasons=new.review_reasons if new else [],
    )


def _differences(
    columns: Sequence[_Column], old: _Row, new: _Row, row: int | None
) -> Iterator[Difference]:
    for column in columns:
        was, now = old.get(column.old), new.get(column.new)
        if _essence(column, was) != _essence(column, now):
            before, after = (shown(field) if field else None for field in (was, now))
            yield Difference(column.tag, before, after, column.booked, row)


def _row_differences(
    columns: Sequence[_Column], old: Sequence[_Row], new: Sequence[_Row]
) -> Iterator[Difference]:
    """Rows are lined up first, so that one more at the top is one change."""
    before = [tuple(_essence(one, row.get(one.old)) for one in columns) for row in old]
    after = [tuple(_essence(one, row.get(one.new)) for one in columns) for row in new]
    if before == after:
        return
    for edit, *bounds in SequenceMatcher(a=before, b=after).get_opcodes():
        if edit != "equal":
            for was, now in zip_longest(range(*bounds[:2]), range(*bounds[2:])):
                rows = ({} if was is None else old[was]), ({} if now is None else new[now])
                yield from _differences(columns, *rows, row=1 + (was if now is None else now))


def _essence(column: _Column, field: Field | None) -> Decimal | str | None:
    """The same for 5 and 5.00, and for a name with and without its full stop."""
    if field is None or field.value is None:
        return field.text if field else None
    if column.kind in ("amount", "percent"):
        return Decimal(field.value)
    return letters_and_digits(field.value) if column.kind in _PROSE else field.value
