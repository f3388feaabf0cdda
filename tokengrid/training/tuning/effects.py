"""What a run gained and lost: the new model beside the one that it started from."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from tokengrid.comparison import Comparer, Kind, booked_tags
from tokengrid.document import Document
from tokengrid.extractor import Extractor
from tokengrid.result import Field, Result
from tokengrid.schema import DEFAULT_SCHEMA, Schema, item_tag
from tokengrid.training.evaluation.scoring import Judgement, f1, judge
from tokengrid.training.labels.label import Label, Values
from tokengrid.training.pretraining.stream import held_out_specimens
from tokengrid.training.tuning.plan import Plan
from tokengrid.training.tuning.start import Start

FILE = "effects.json"
TRAINED, VALIDATION, SPECIMENS = "trained on", "validation", "other layouts"

_WITNESSES = "unlabelled"
_MOST_TRAINED = 500


class Effect(Struct, frozen=True):
    """On one group of labelled invoices. Each pair holds the figure before and after."""

    invoices: int
    fields_f1: tuple[float, float]
    line_items_f1: tuple[float, float]
    mended: int  # values
    broken: int
    to_review: tuple[int, int]
    passed_wrong: tuple[int, int]  # invoices with a wrong booked field that need no review


class Effects(Struct, frozen=True):
    """The content of `FILE`. It holds no file name and no value."""

    format_version: Literal[1]
    start: str
    groups: dict[str, Effect]
    unlabelled: int  # invoices of other layouts, which training has not seen
    unlabelled_changes: dict[Kind, int]  # as `tokengrid compare` counts them


@dataclass(frozen=True)
class Case:
    """An invoice whose values are known, or partly known."""

    title: str
    document: Document
    label: Label


class Trial:
    """The invoices that a run is judged on, and what the starting model makes of them."""

    def __init__(self, plan: Plan) -> None:
        self._start = plan.start
        self._cases = {
            name: [Case(one.title, one.document, one.label) for one in documents]
            for name, documents in (
                (TRAINED, plan.training[:_MOST_TRAINED]),
                (VALIDATION, plan.validation),
                (_WITNESSES, plan.witnesses),
            )
        }
        self._cases[SPECIMENS] = _specimens(plan.start)
        self._before = {
            name: [_renamed(result, plan.start) for result in results]
            for name, results in self._extract(plan.start.checkpoint.path).items()
        }

    def unseen_pairs(self, model: Path) -> list[tuple[Result, Result]]:
        """The old and the new result of each invoice that training has not seen."""
        after = self._extract(model, (VALIDATION, _WITNESSES, SPECIMENS))
        return [
            pair for name in after for pair in zip(self._before[name], after[name], strict=True)
        ]

    def effects(self, model: Path) -> tuple[Effects, dict[str, list[str]]]:
        """The effects, and the tags that are still wrong on each invoice that was trained on."""
        schema, before, after = self._start.schema, self._before, self._extract(model)
        groups = {
            name: _effect(schema, self._cases[name], before[name], after[name])
            for name in (TRAINED, VALIDATION, SPECIMENS)
            if self._cases[name]
        }
        comparer = Comparer(_inherited_schema(self._start), schema)
        pairs = zip(before[_WITNESSES], after[_WITNESSES], strict=True)
        changes = Counter(c.kind for old, new in pairs for c in comparer.changes([old], [new]))
        still_wrong = {
            case.title: list(wrong)
            for case, result in zip(self._cases[TRAINED], after[TRAINED], strict=True)
            if (wrong := _wrong(_judge(schema, case, result)))
        }
        start = self._start.checkpoint.hash
        return Effects(1, start, groups, len(after[_WITNESSES]), dict(changes)), still_wrong

    def _extract(self, model: Path, groups: Sequence[str] = ()) -> dict[str, list[Result]]:
        extractor, results = Extractor(model, "cpu"), {}
        for name in groups or self._cases:
            outcomes = extractor.extract([case.document for case in self._cases[name]])
            results[name] = [one for one in outcomes if isinstance(one, Result)]
        return results


def write_effects(folder: Path, effects: Effects) -> None:
    """Write `FILE`."""
    (folder / FILE).write_bytes(msgspec.json.format(msgspec.json.encode(effects)) + b"\n")


def _effect(
    schema: Schema, cases: Sequence[Case], before: Sequence[Result], after: Sequence[Result]
) -> Effect:
    old, new = (
        [_judge(schema, case, result) for case, result in zip(cases, results, strict=True)]
        for results in (before, after)
    )

    def score(judged: list[list[Judgement]], header: bool) -> float:
        values = [one for own in judged for one in own if (one.tag in schema.fields) == header]
        return round(f1(values), 4)

    def passed_wrong(judged: list[list[Judgement]], results: Sequence[Result]) -> int:
        return sum(
            not result.needs_review and not is_booked.isdisjoint(_wrong(own))
            for own, result in zip(judged, results, strict=True)
        )

    is_booked = booked_tags(schema) & schema.fields.keys()
    misses = [(_wrong(was), _wrong(now)) for was, now in zip(old, new, strict=True)]
    return Effect(
        invoices=len(cases),
        fields_f1=(score(old, header=True), score(new, header=True)),
        line_items_f1=(score(old, header=False), score(new, header=False)),
        mended=sum((was - now).total() for was, now in misses),
        broken=sum((now - was).total() for was, now in misses),
        to_review=(sum(r.needs_review for r in before), sum(r.needs_review for r in after)),
        passed_wrong=(passed_wrong(old, before), passed_wrong(new, after)),
    )


def _judge(schema: Schema, case: Case, result: Result) -> list[Judgement]:
    return judge(schema, result, case.label.fields, case.label.line_items)


def _wrong(judgements: Sequence[Judgement]) -> Counter[str]:
    return Counter(one.tag for one in judgements if not one.right)


def _renamed(result: Result, start: Start) -> Result:
    """A result of the starting model, with the fields that the new one inherits, by its names."""
    inherited = start.inherited

    def cells(old: Mapping[str, Field], names: Iterable[str], prefix: str) -> dict[str, Field]:
        sources = {name: inherited.get(prefix + name, "").removeprefix(prefix) for name in names}
        return {name: old[source] for name, source in sources.items() if source in old}

    rows = [cells(row, start.schema.line_items, item_tag("")) for row in result.line_items]
    fields = cells(result.fields, start.schema.fields, "")
    return msgspec.structs.replace(result, fields=fields, line_items=list(filter(None, rows)))


def _inherited_schema(start: Start) -> Schema:
    schema, inherited = start.schema, start.inherited
    return msgspec.structs.replace(
        schema,
        fields={name: kind for name, kind in schema.fields.items() if name in inherited},
        line_items={n: kind for n, kind in schema.line_items.items() if item_tag(n) in inherited},
    )


def _specimens(start: Start) -> list[Case]:
    """Model-written invoices that no training sees, labelled in the inherited fields."""
    schema = _inherited_schema(start)
    roles = schema.roles
    columns = {n: roles[item_tag(n)] for n in schema.line_items if item_tag(n) in roles}
    column_roles = {name: role.removeprefix(item_tag("")) for name, role in columns.items()}
    field_roles = {name: roles[name].value for name in schema.fields if name in roles}
    if not field_roles and not column_roles:
        return []

    def values(given: Mapping[str, str], names: Mapping[str, str]) -> Values:
        return {name: [given[role]] if role in given else [] for name, role in names.items()}

    cases = []
    for example in held_out_specimens(replace(start.checkpoint, schema=DEFAULT_SCHEMA)):
        label = Label("", values(example.fields, field_roles))
        if column_roles:
            label.line_items = [values(row, column_roles) for row in example.line_items]
        cases.append(Case("", example.document, label))
    return cases
