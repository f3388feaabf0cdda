"""Keeps what is still owed from earlier bills, which were booked before, out of the total."""

from decimal import Decimal

from tokengrid.decoding import weights
from tokengrid.decoding.arithmetic import same
from tokengrid.decoding.spans import Candidate, Chosen, Ranked
from tokengrid.schema import Role


def carried_over(ranked: Ranked) -> list[Decimal]:
    """What may be open from earlier bills. Empty where nothing is, or all has been paid."""
    balances = _likely(ranked.get(Role.PREVIOUS_BALANCE, []))
    paid = sum([abs(payment) for payment in _likely(ranked.get(Role.PAID, []))])
    carried = list(dict.fromkeys([balance - paid for balance in balances] + balances))
    return carried if all(carried) else []


def without_carried(owed: Candidate, carried: Decimal) -> Candidate:
    """This bill's own total, if `owed` includes what was carried over."""
    total = Decimal(owed.value or 0) - carried
    score = owed.score * weights.LESS_BALANCE_AS_TOTAL
    return Candidate(owed.span, owed.text, f"{total:f}", score, float(total), "derived")


def is_left_out(carried: list[Decimal], header: Chosen) -> bool:
    """Whether the amount due is the total and what was carried over."""
    total, due = header.get(Role.TOTAL), header.get(Role.AMOUNT_DUE)
    if total is None or total.number is None or due is None or due.number is None:
        return False
    return any(same(total.number + float(amount), due.number) for amount in carried)


def _likely(candidates: list[Candidate]) -> list[Decimal]:
    return [Decimal(c.value) for c in candidates if c.value and c.score > weights.LIKELY]
