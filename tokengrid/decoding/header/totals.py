"""Chooses among the candidates for subtotal, tax and total by whether they add up."""

import math
from decimal import Decimal
from typing import Final, final

from tokengrid.decoding import weights
from tokengrid.decoding.arithmetic import Sums, TableSum, same
from tokengrid.decoding.spans import Candidate, Chosen, Ranked, joined
from tokengrid.schema import Role

TOTALS: Final = (Role.SUBTOTAL, Role.TAX, Role.TOTAL)


@final
class _Option:
    """A candidate, or the choice of none, with its log likelihood."""

    def __init__(self, candidate: Candidate | None, odds: float) -> None:
        self.candidate: Final = candidate
        self.number: Final[float] = (candidate.number or 0.0) if candidate else 0.0
        self.odds: Final = odds

    def clashes(self, other: "_Option") -> bool:
        """Whether both are the same print."""
        mine, theirs = self.candidate, other.candidate
        return mine is not None and theirs is not None and mine.first == theirs.first


def tax_groups(parts: list[Candidate]) -> list[tuple[float, list[Candidate]]]:
    """The sets of taxes by rate that may make the whole tax, each with its weight."""
    parts = [p for p in parts if p.number is not None and p.score > weights.LEAST_TAX_PART]
    if not parts:
        return []
    distinct = list({part.value: part for part in reversed(parts)}.values())
    groups = (
        (weights.BEST_TWO_TAX_PARTS, parts[:2]),
        (weights.DISTINCT_TAX_PARTS if distinct[1:] else weights.ONE_DISTINCT_TAX_PART, distinct),
        (weights.ALL_TAX_PARTS, parts),
    )
    return [(weight, sorted(terms, key=lambda term: term.first)) for weight, terms in groups]


def summed(terms: list[Candidate], weight: float = 1.0) -> Candidate:
    """The sum of one or more readable amounts."""
    total = sum([Decimal(term.value or 0) for term in terms])
    return Candidate(
        joined([term.span for term in terms]),
        "\n".join([term.text for term in terms]),
        f"{total:f}",
        weight * min([term.score for term in terms]),
        float(total),
        "derived" if len(terms) > 1 else "read",
    )


def missed_taxes(ranked: Ranked, extras: Sums) -> list[Candidate]:
    """Figures that were taken for another sum, and are the tax between a subtotal and a total."""
    nets, totals = _numbers(ranked, Role.SUBTOTAL), _numbers(ranked, Role.TOTAL)
    others = ranked.get(Role.TAX_PART, []) + ranked.get(Role.TOTAL, [])
    return [
        other.scored(other.score * weights.OTHER_SUM_AS_TAX)
        for other in others
        for net in nets
        if other.number
        and 0 < other.number / net <= weights.MOST_TAX_SHARE
        and any(extras.follows(net, other.number, total, 0.0) for total in totals)
    ][:1]


def _numbers(ranked: Ranked, role: Role) -> list[float]:
    return [one.number for one in ranked.get(role, [])[: weights.MOST_CONSIDERED] if one.number]


def choose_totals(
    ranked: Ranked, extras: Sums, table: TableSum, paid: Candidate | None
) -> tuple[Chosen, bool]:
    """The likeliest subtotal, tax and total together, and whether they add up to the cent."""
    subtotals, taxes, totals = [_options(r, ranked.get(r, []), table, paid) for r in TOTALS]
    best_odds, best, is_exact = -math.inf, (subtotals[-1], taxes[-1], totals[-1]), False
    for subtotal in subtotals:
        net = subtotal.number if subtotal.candidate else table.total
        for tax in taxes:
            for total in totals:
                odds = subtotal.odds + tax.odds + total.odds
                if odds + weights.BALANCE_BONUS + weights.NET_BONUS <= best_odds:
                    continue
                if subtotal.clashes(tax) or subtotal.clashes(total) or tax.clashes(total):
                    continue
                between = _between(extras, net, tax.number, total.number)
                if between is not None:
                    is_whole = subtotal.candidate is not None and tax.number != 0
                    odds += weights.BALANCE_BONUS if is_whole else weights.BARE_BALANCE_BONUS
                    odds += weights.NET_BONUS if subtotal.candidate and not between else 0.0
                elif _may_be_gross(subtotal.candidate, tax.number, total.number):
                    # Otherwise the tax would be dropped, only to make the two add up.
                    odds += weights.BARE_BALANCE_BONUS + weights.NET_BONUS
                if odds > best_odds:
                    best_odds, best = odds, (subtotal, tax, total)
                    is_exact = between is not None and _is_exact(
                        net + tax.number + between, total.number, extras
                    )
    pairs = zip(TOTALS, best, strict=True)
    return {role: option.candidate for role, option in pairs if option.candidate}, is_exact


def borne_out(header: Chosen, table: TableSum, taxes: list[Chosen]) -> Chosen:
    """The header, surer of sums that the finished rows or the taxes by rate give to the cent."""
    total, subtotal = header.get(Role.TOTAL), header.get(Role.SUBTOTAL)
    if total is None or not total.number:
        return header
    roles = [Role.TOTAL] if len(table.amounts) > 1 and same(table.total, total.number) else []
    if any(tax["amount"].number for tax in taxes) and all("base" in tax for tax in taxes):
        gross = sum([tax[part].number or 0.0 for tax in taxes for part in ("base", "amount")])
        if same(gross, total.number):
            roles = [Role.TAX, Role.TOTAL]
            if subtotal is not None and subtotal.number == total.number:
                # It includes the tax, and `subtotal` is net.
                header = {key: one for key, one in header.items() if one is not subtotal}
    return header | {role: header[role].supported(weights.ARITHMETIC_EVIDENCE) for role in roles}


def _between(extras: Sums, net: float, tax: float, total: float) -> float | None:
    """The sum of those extras with which the total follows."""
    # Two equal taxes and their sum add up too, but no tax is as large as its base.
    if net and total and tax != net:
        for between in extras.betweens:
            if extras.follows(net, tax, total, between):
                return between
    return None


def _may_be_gross(subtotal: Candidate | None, tax: float, total: float) -> bool:
    """Whether a likely subtotal repeats the total, and both can include the tax."""
    if subtotal is None or not total or subtotal.number != total:
        return False
    return subtotal.score > weights.LIKELY and 0 < tax / total <= weights.MOST_TAX_SHARE


def _is_exact(expected: float, total: float, extras: Sums) -> bool:
    return same(expected, total) or same(abs(expected) - extras.withheld, abs(total))


def _options(
    role: Role, candidates: list[Candidate], table: TableSum, paid: Candidate | None
) -> list[_Option]:
    """The choice of none comes last."""
    readable = [candidate for candidate in candidates if candidate.number is not None]
    options: list[_Option] = []
    for candidate in readable[: weights.MOST_CONSIDERED]:
        odds = math.log(candidate.score)
        if role == Role.SUBTOTAL and table.amounts and table.gives(candidate.number or 0.0, 0.0):
            odds += weights.ROWS_BONUS
        elif role == Role.TOTAL and paid and abs(candidate.number or 0.0) == paid.number:
            odds += weights.PAID_BONUS
        options.append(_Option(candidate, odds))
    absent = 1 - max([candidate.score for candidate in readable], default=0.0)
    absent *= weights.KEPT_WITHOUT_TOTAL if role == Role.TOTAL else weights.KEPT_WITHOUT_SUM
    return [*options, _Option(None, math.log(absent + weights.LEAST_ABSENCE))]
