"""Decides, from a result's values alone, whether a person should look before it is booked."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Final, final

from msgspec.structs import replace

from tokengrid.decoding import weights
from tokengrid.decoding.checks import Checker, Finding, Verdict
from tokengrid.decoding.legend import Legend, Tag
from tokengrid.result import Check, Field, Result
from tokengrid.schema import DEFAULT_SCHEMA, Role, Schema
from tokengrid.values import check_digits

REQUIRED: Final = (Role.INVOICE_NUMBER, Role.INVOICE_DATE, Role.VENDOR_NAME, Role.TOTAL)
# These are booked too, but an invoice may lack them. A doubtful currency is `ambiguous`.
OPTIONAL: Final = (Role.VENDOR_TAX_ID, Role.IBAN, Role.SUBTOTAL, Role.TAX)

_GARBLED: Final = re.compile(r"[^\w\s]?[\d.,]*\d[\d.,]*\W{0,2}")
_BOOKABLE: Final = ("invoice", "credit_note")
# The reasons that follow from the values. Any other came from the page or its reader.
_OWN: Final = (
    "not_an_invoice",
    "check_failed",
    "missing",
    "unreadable",
    "low_confidence",
    "invalid",
    "error_rate",
)


def recheck(result: Result) -> Result:
    """The result with its checks and its review decision brought up to date with its values.

    A field with confidence 1, as from a person or from XML, is beyond doubt. What only the page
    could show, such as a reader's reasons, stays as it is.
    """
    return _reviewer(result).review(result)


def findings(result: Result) -> list[Finding]:
    """Which fields and rows each failed check involves, and by what difference."""
    verdicts = _reviewer(result).checker.run(result)
    found = [finding for verdict in verdicts.values() for finding in verdict or ()]
    kept = [c for c in result.checks if c.name not in verdicts and c.status == "failed"]
    return found + [Finding(check.name) for check in kept]


@final
class Reviewer:
    """Reviews the results of one schema."""

    def __init__(self, schema: Schema) -> None:
        legend = Legend(schema)
        self.checker: Final = Checker(legend)
        fields = legend.fields
        required = _required(legend)
        self.required: Final = required
        self._booked: Final = [
            (fields[key].name, key in required)
            for key in (*required, *(r for r in OPTIONAL if r in fields and r not in required))
        ]
        self._with_check_digits: Final = [
            t for t in fields.values() if t.kind in ("iban", "tax_id")
        ]
        self._figures: Final = {t.name for t in legend.columns.values() if t.kind == "amount"}
        self._total: Final = fields[Role.TOTAL].name if Role.TOTAL in fields else ""

    def review(self, result: Result) -> Result:
        """See `recheck`."""
        verdicts = self.checker.run(result)
        checks = [_check(name, verdict) for name, verdict in verdicts.items()]
        checks += [check for check in result.checks if check.name not in verdicts]
        reasons = [] if result.document_type in _BOOKABLE else ["not_an_invoice"]
        reasons += [f"check_failed:{check.name}" for check in checks if check.status == "failed"]
        reasons += self._doubts(result.fields)
        reasons += ["unreadable:line_items"] if self._has_garbled_figure(result) else []
        reasons += [why for why in result.review_reasons if self._still_holds(why, result.fields)]
        if not reasons and result.error_rate and self._risk(result.fields) > result.error_rate:
            reasons.append("error_rate")
        return replace(result, checks=checks, needs_review=bool(reasons), review_reasons=reasons)

    def _doubts(self, fields: Mapping[str, Field]) -> list[str]:
        invalid = [tag.name for tag in self._with_check_digits if _is_invalid(tag, fields)]
        reasons: list[str] = []
        for name, is_required in self._booked:
            field = fields.get(name)
            if field is not None and field.value is not None:
                if field.confidence < weights.LEAST_CONFIDENCE and name not in invalid:
                    reasons.append(f"low_confidence:{name}")
            elif is_required:
                reasons.append(f"missing:{name}")
            elif field is not None:
                reasons.append(f"unreadable:{name}")
        return reasons + [f"invalid:{name}" for name in invalid]

    def _risk(self, fields: Mapping[str, Field]) -> float:
        """The chance, by their confidences, that any booked value is wrong."""
        all_right = 1.0
        for name, _ in self._booked:
            if field := fields.get(name):
                all_right *= field.confidence
        return 1 - all_right

    def _has_garbled_figure(self, result: Result) -> bool:
        """Words in a number's place, such as "included", are no fault. Stray marks are."""
        for row in result.line_items:
            for name, cell in row.items():
                if cell.value is None and name in self._figures and _GARBLED.fullmatch(cell.text):
                    return True
        return False

    def _still_holds(self, reason: str, fields: Mapping[str, Field]) -> bool:
        kind, _, name = reason.partition(":")
        if kind in ("ambiguous", "previous_balance"):
            field = fields.get(name or self._total)
            return field is not None and field.confidence < 1 and field.origin != "embedded"
        return kind not in _OWN


def _required(legend: Legend) -> list[str]:
    """The keys of the fields without which nothing is booked.

    Where a required role has no field, each field of its kind that has no role may be meant for
    it. In a schema that has neither, every field is required.
    """
    open_kinds = {DEFAULT_SCHEMA.fields[role] for role in REQUIRED if role not in legend.fields}
    required: list[str] = [role for role in REQUIRED if role in legend.fields]
    required += [
        key
        for key, tag in legend.fields.items()
        if not isinstance(key, Role) and tag.kind in open_kinds
    ]
    return required or list(legend.fields)


def _is_invalid(tag: Tag, fields: Mapping[str, Field]) -> bool:
    field = fields.get(tag.name)
    # Check digits find a misreading, and nothing was read where a value is embedded.
    if field is None or not field.value or field.origin == "embedded":
        return False
    valid = check_digits(tag.kind, field.value)
    return valid is False or (valid is None and tag.key == Role.IBAN)


def _check(name: str, verdict: Verdict) -> Check:
    return Check(name, "skipped" if verdict is None else "failed" if verdict else "passed")


def _reviewer(result: Result) -> Reviewer:
    return _default_reviewer() if result.schema is None else Reviewer(result.schema)


@cache
def _default_reviewer() -> Reviewer:
    return Reviewer(DEFAULT_SCHEMA)
