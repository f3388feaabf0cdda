"""Chooses each header field's value among its candidates, so that the values agree."""

from decimal import Decimal
from itertools import product
from math import prod
from typing import Final, final

from tokengrid.decoding import weights
from tokengrid.decoding.arithmetic import EXTRAS, Sums, TableSum
from tokengrid.decoding.header.balance import (
    carried_over,
    is_left_out,
    settled,
    with_payment,
    without_carried,
)
from tokengrid.decoding.header.names import legal_name_first
from tokengrid.decoding.header.parties import separated, with_buyers_tax_id
from tokengrid.decoding.header.ranking import less_rivals, rank_values, read_spans
from tokengrid.decoding.header.totals import TOTALS, choose_totals, missed_taxes, summed, tax_groups
from tokengrid.decoding.legend import Legend
from tokengrid.decoding.spans import Candidate, Chosen, Ranked, Spans, Words, numbers_of
from tokengrid.schema import Role
from tokengrid.values import Conventions

_BESIDE_TOTALS: Final = (*EXTRAS, Role.WITHHOLDING_TAX)


@final
class Header:
    """The chosen fields, with their final scores."""

    def __init__(self, fields: Chosen, is_exact: bool, may_hold_balance: bool) -> None:
        self.fields: Final = fields
        self.is_exact: Final = is_exact  # its sums add up to the cent
        self.may_hold_balance: Final = may_hold_balance  # the total, that of an earlier bill


def rank_fields(words: Words, spans: Spans, legend: Legend, conventions: Conventions) -> Ranked:
    """The candidates of each field but currencies, and of the cues that hold values."""
    ranked: Ranked = {}
    for key in spans:
        tag = legend.fields.get(key)
        if tag is not None and tag.kind != "currency":
            candidates = read_spans(words, spans, key, tag.kind, conventions)
            ranked[key] = rank_values(words, candidates, tag.kind)
        elif tag is None and legend.cues[key].kind != "identifier":
            ranked[key] = read_spans(words, spans, key, legend.cues[key].kind, conventions)
    if len(ranked.get(Role.VENDOR_NAME, [])) > 1:
        ranked[Role.VENDOR_NAME] = legal_name_first(ranked[Role.VENDOR_NAME])
    if Role.TAX_PART in ranked and Role.TAX in legend.fields:
        sums = [summed(terms, weight) for weight, terms in tax_groups(ranked[Role.TAX_PART])]
        taxes = ranked.get(Role.TAX, []) + list({tax.value: tax for tax in sums}.values())
        ranked[Role.TAX] = sorted(taxes, key=lambda tax: -tax.score)
    if Role.IBAN in ranked and Role.BUYER_IBAN in ranked:
        # Paying into the account of a direct debit would be paying oneself.
        debited = {one.value for one in ranked[Role.BUYER_IBAN] if one.score > weights.LEAST_SCORE}
        ranked[Role.IBAN] = [one for one in ranked[Role.IBAN] if one.value not in debited]
    if Role.INVOICE_DATE in legend.fields and not ranked.get(Role.INVOICE_DATE):
        # One date often serves as both, and the network can give it only one tag.
        delivered = ranked.get(Role.DELIVERY_DATE, [])[:1]
        ranked[Role.INVOICE_DATE] = [
            d.scored(d.score * weights.DELIVERY_AS_DATE) for d in delivered
        ]
    return separated(ranked)


def choose_header(ranked: Ranked, table: TableSum, legend: Legend, currency: str | None) -> Header:
    """The values that are likeliest together."""
    likeliest = {
        key: found[0]
        for key, found in ranked.items()
        if found
        and key in legend.fields
        and found[0].score >= weights.LEAST_SCORES.get(key, weights.LEAST_SCORE)
    }
    carried = carried_over(ranked) if Role.PREVIOUS_BALANCE in ranked else []
    sums = ranked | {Role.TOTAL: _totals(ranked, legend, carried)}
    paid = settled(ranked) if Role.PAID in ranked and Role.TOTAL in legend.fields else None
    if paid is not None:
        sums[Role.TOTAL] = with_payment(sums[Role.TOTAL], paid, table.total > 0)
    extras = Sums(numbers_of(likeliest), currency)
    totals, is_exact = choose_totals(sums, extras, table, paid)
    if not is_exact and Role.TAX in legend.fields and (missed := missed_taxes(sums, extras)):
        sums[Role.TAX] = missed + ranked.get(Role.TAX, [])
        totals, is_exact = choose_totals(sums, extras, table, paid)
    # An unreadable total stays, to show where it is printed.
    chosen = {k: one for k, one in likeliest.items() if k not in TOTALS or one.value is None}
    chosen = _with_extras(_with_due_date(chosen | totals), ranked, table, currency)
    total = totals.get(Role.TOTAL)
    if total is not None and total.origin == "derived" and Role.AMOUNT_DUE in legend.fields:
        owed = ranked.get(Role.TOTAL, []) + ranked.get(Role.AMOUNT_DUE, [])
        chosen[Role.AMOUNT_DUE] = next(one for one in owed if one.span is total.span)
    fields = {
        key: one.supported(weights.ARITHMETIC_EVIDENCE)
        if is_exact and key in totals
        else less_rivals(one, ranked.get(key, []), legend.fields[key])
        for key, one in chosen.items()
    }
    if Role.BUYER_TAX_ID in legend.fields:
        fields = with_buyers_tax_id(fields)
    return Header(
        fields, is_exact, bool(carried) and not is_exact and not is_left_out(carried, fields)
    )


def _totals(ranked: Ranked, legend: Legend, carried: list[Decimal]) -> list[Candidate]:
    if Role.TOTAL not in legend.fields:
        return []
    totals, due = ranked.get(Role.TOTAL, []), ranked.get(Role.AMOUNT_DUE, [])[:1]
    owed = [one for one in due or totals[:1] if one.number is not None]
    own = [without_carried(one, amount) for one in owed for amount in carried[:2]]
    printed = {one.number for one in totals}
    # The amount due is the total, unless something has been paid or carried over.
    as_due = [one.scored(one.score * weights.DUE_AS_TOTAL) for one in due]
    return totals + [one for one in own if one.number not in printed] + as_due


def _with_due_date(chosen: Chosen) -> Chosen:
    """A due date before the invoice date gives way, unless it is likely. Then a check fails."""
    issued, due = chosen.get(Role.INVOICE_DATE), chosen.get(Role.DUE_DATE)
    if not (issued and due and issued.value and due.value and due.value < issued.value):
        return chosen
    if due.score >= weights.LIKELY:
        return chosen
    return {key: one for key, one in chosen.items() if key != Role.DUE_DATE}


def _with_extras(chosen: Chosen, ranked: Ranked, table: TableSum, currency: str | None) -> Chosen:
    """No total's figure is an extra too, and the likeliest extras that add up beat the others."""
    roles = [role for role in _BESIDE_TOTALS if role in ranked]
    if not roles:
        return chosen
    taken = {chosen[role].first for role in TOTALS if role in chosen}
    free: Ranked = {
        role: [one for one in ranked[role][: weights.MOST_CONSIDERED] if one.first not in taken]
        for role in roles
    }
    chosen = {key: one for key, one in chosen.items() if key not in free or one in free[key]}
    choices = product(*([None, *found] for found in free.values()))
    for choice in sorted(choices, key=lambda extras: -prod(one.score for one in extras if one)):
        changed = chosen | {role: one for role, one in zip(free, choice, strict=True) if one}
        sums = Sums(numbers_of(changed), currency)
        if not sums.gap() and not sums.rows_gap(table):
            idle = sums.idle_extras(table)
            return {
                key: one
                for key, one in changed.items()
                if key not in idle or one.score >= weights.LEAST_TO_CONTRADICT
            }
    return chosen
