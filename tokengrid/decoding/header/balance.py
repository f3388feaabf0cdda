"""Payments and earlier bills, which set the amount due apart from this bill's own total."""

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


def settled(ranked: Ranked) -> Candidate | None:
    """The payment, without its sign, after which nothing is due. That was the total."""
    payments = [one for one in ranked[Role.PAID] if one.number and one.score > weights.LIKELY]
    if (
        not payments
        or _likely(ranked.get(Role.AMOUNT_DUE, [])[:1]) != [0]
        or any(_likely(ranked.get(Role.PREVIOUS_BALANCE, [])))
    ):
        return None
    paid = max(payments, key=lambda one: abs(one.number or 0.0))
    amount = abs(Decimal(paid.value or 0))
    # Of several, the largest may be their sum, which then stands among the other sums too.
    is_alone = all(abs(one.number or 0.0) == float(amount) for one in payments)
    if not is_alone and amount not in _likely(ranked.get(Role.SUBTOTAL, [])):
        return None
    return Candidate(paid.span, paid.text, f"{amount:f}", paid.score, float(amount))


def with_payment(totals: list[Candidate], paid: Candidate, has_charges: bool) -> list[Candidate]:
    """The totals of a settled bill. A zero is its balance, and beside charges a credit is paid."""
    kept = [one for one in totals if one.number and (one.number > 0 or not has_charges)]
    if any(abs(one.number or 0.0) == paid.number for one in kept):
        return kept
    return [paid.scored(paid.score * weights.PAID_AS_TOTAL), *kept]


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
