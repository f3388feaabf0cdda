"""Settles the currency once the total is known: the one printed with it beats any other."""

from typing import Final

from tokengrid.decoding import weights
from tokengrid.decoding.spans import Candidate, Chosen, Span, Words
from tokengrid.schema import Role
from tokengrid.values import Conventions, Evidence, named_currencies, page_currencies, read_value

_COMMON_SIGNS: Final = ("$", "€", "£")
_SUMS: Final = (Role.AMOUNT_DUE, Role.SUBTOTAL, Role.TAX)


def settle_currency(
    words: Words, header: Chosen, signs: list[Span], evidence: Evidence, conventions: Conventions
) -> Conventions:
    """The conventions with the total's currency. `signs` are the spans tagged as currencies."""
    total = header.get(Role.TOTAL)
    if total is None:
        return conventions
    sign = _sign_with(words, total, signs)
    for role in _SUMS:
        if sign is None and role in header:
            sign = _sign_with(words, header[role], signs)
    currency, is_known = evidence.currency_beside_total(sign, conventions)
    return conventions._replace(currency=currency, currency_known=is_known)


def place_currency(
    words: Words, spans: list[Span], total: Candidate | None, conventions: Conventions
) -> Candidate | None:
    """The document's currency, placed at a word that names it, or else at the total."""
    places = spans[: weights.MOST_SPANS] + ([total.span] if total else [])
    if conventions.currency is None or not places:
        return None
    score = weights.KNOWN_CURRENCY if conventions.currency_known else weights.GUESSED_CURRENCY
    for span in places:
        text = words.text(span.indices)
        if read_value("currency", text, conventions) == conventions.currency:
            return Candidate(span, text, conventions.currency, score)
    span = total.span if total else places[0]
    return Candidate(span, words.text(span.indices), conventions.currency, score, None, "derived")


def _sign_with(words: Words, amount: Candidate, signs: list[Span]) -> str | None:
    """The amount's own text if it names a currency, or else the nearest word of its line."""
    rest = amount.text.strip("0123456789.,-' \n")
    if rest and (rest in _COMMON_SIGNS or page_currencies(amount.text)):
        return amount.text
    tagged = {span.indices[0] for span in signs if span.score > weights.LIKELY}
    line = words.on_line(words.lines[amount.first])
    near = [i for i in (amount.span.indices[-1] + 1, amount.first - 1, *tagged) if i in line]
    for index in sorted(near, key=lambda index: abs(index - amount.first)):
        text = words.texts[index]
        if any(map(str.isdigit, text)):
            continue  # the sign of another figure says nothing about this one
        # Of an untagged word, only an unmistakable sign counts.
        if named_currencies(text) if index in tagged else page_currencies(text):
            return text
    return None
