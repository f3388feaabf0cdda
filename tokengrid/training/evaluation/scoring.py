"""Judges a result's values against the true ones."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import SequenceMatcher

from tokengrid.result import Field, Result
from tokengrid.schema import Kind, Schema, item_tag
from tokengrid.training.example import Example

# By name, the acceptable values: none where the value is absent. A name left out is unknown.
Truth = Mapping[str, Sequence[str]]

LEAST_SIMILARITY = 0.85
_IGNORED_CHARACTERS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Judgement:
    """One value that was expected, answered or both. `tag` is as in `Schema.tags`."""

    tag: str
    expected: bool
    confidence: float | None  # None where there was no answer
    right: bool
    exact: bool = False  # right without the allowance for prose


def letters_and_digits(text: str) -> str:
    """What is compared of two texts."""
    return _IGNORED_CHARACTERS.sub("", unicodedata.normalize("NFKC", text)).casefold()


def same_value(kind: Kind, found: str, true: str, exactly: bool = False) -> bool:
    """Numbers must be equal; other values match on letters and digits, prose nearly."""
    if kind in ("amount", "percent"):
        return Decimal(found) == Decimal(true)
    found, true = letters_and_digits(found), letters_and_digits(true)
    if found == true or exactly or kind not in ("text", "address"):
        return found == true
    return SequenceMatcher(a=found, b=true, autojunk=False).ratio() >= LEAST_SIMILARITY


def judge(
    schema: Schema, result: Result, fields: Truth, line_items: Sequence[Truth] | None
) -> list[Judgement]:
    """Judge the header, and the line items unless they are unknown."""
    judgements = list(_judge_group(schema.fields, result.fields, fields))
    if line_items is not None:
        for found, true in _pair_rows(schema, result.line_items, line_items):
            judgements += (
                replace(cell, tag=item_tag(cell.tag))
                for cell in _judge_group(schema.line_items, found, true)
            )
    return judgements


def judge_example(schema: Schema, result: Result, example: Example) -> list[Judgement]:
    """Judge against a fully labelled example, in which a value that is left out is absent."""

    def truth(names: Iterable[str], values: Mapping[str, str]) -> Truth:
        return {name: [values[name]] if name in values else [] for name in names}

    rows = [truth(schema.line_items, row) for row in example.line_items]
    fields = truth(schema.fields, example.fields)
    return judge(schema, result, fields, rows if example.rows_known else None)


def f1(judgements: Sequence[Judgement]) -> float:
    """Micro F1 over values."""
    chances = sum(one.expected + (one.confidence is not None) for one in judgements)
    return 2 * sum(one.right for one in judgements) / chances if chances else 1.0


def _judge_group(
    kinds: Mapping[str, Kind], found: Mapping[str, Field], true: Truth
) -> Iterator[Judgement]:
    for name, accepted in true.items():
        field = found.get(name)
        if field and field.value is not None:
            right, exact = (
                any(same_value(kinds[name], field.value, value, exactly) for value in accepted)
                for exactly in (False, True)
            )
            yield Judgement(name, bool(accepted), field.confidence, right, exact)
        elif accepted:
            yield Judgement(name, expected=True, confidence=None, right=False)


def _pair_rows(
    schema: Schema, found: Sequence[Mapping[str, Field]], true: Sequence[Truth]
) -> Iterator[tuple[Mapping[str, Field], Truth]]:
    """Give each true row the nearest of the unused rows that share the most values with it."""
    unused = dict(enumerate(found))
    for position, row in enumerate(true):
        best, shared = 0, 0
        for index in sorted(unused, key=lambda index: abs(index - position)):
            verdicts = [one.right for one in _judge_group(schema.line_items, unused[index], row)]
            if sum(verdicts) > shared:
                best, shared = index, sum(verdicts)
            if verdicts and all(verdicts):
                break
        yield unused.pop(best) if shared else {}, row
    for extra in unused.values():
        yield extra, {name: [] for name in extra}
