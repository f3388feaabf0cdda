"""Reads spans as values, mending those that the network cut a word short."""

import re
from itertools import accumulate
from typing import Final

from tokengrid.decoding import weights
from tokengrid.decoding.blocks import wrapped
from tokengrid.decoding.spans import Candidate, Span, Words
from tokengrid.schema import Kind
from tokengrid.values import Conventions, check_digits, find_ibans, read_value, starts_iban

_THOUSANDS: Final = re.compile(r"[-−+(]?[^\w\s]?\d{1,3}")
_GROUP: Final = re.compile(r"\d{3}(?:[.,]\d+)?\D{0,4}")
_SIGNS: Final = frozenset(("-", "−", "–"))
_CREDIT_MARKS: Final = frozenset(("CR", "Cr", "cr", "CR.", "Cr.", "cr."))
_IBAN: Final = re.compile(r"[A-Z]{2}\d\d[A-Z\d]{11,30}")
_YEAR: Final = re.compile(r"(?<![\d,])\d{4}(?![.,]?\d)")
_TAX_ID: Final = re.compile(r"(?=.*\d{3}).{7,20}")
_IDENTIFIER: Final = re.compile(r"\D*\d.*", re.DOTALL)
_ADDRESS: Final = re.compile(r"\S{1,40}( \S{1,40})+")


def read_span(words: Words, span: Span, kind: Kind, conventions: Conventions) -> Candidate:
    """Read one span. Its score falls where the text is no such value or fails its check digits."""
    score = span.score
    if kind == "amount":
        span = _whole_number(words, span)
    elif kind == "iban":
        span = _whole_iban(words, span)
    elif kind == "tax_id":
        span = _whole_tax_id(words, span, conventions)
    text = words.text(span.indices)
    value = read_value(kind, text, conventions)
    if value is None:
        for other in _other_readings(words, span, kind):
            other_text = words.text(other.indices)
            if value := read_value(kind, other_text, conventions):
                number = float(value) if kind in ("amount", "percent") else None
                return Candidate(other, other_text, value, score * weights.KEPT_IF_RECUT, number)
        return Candidate(span, text, None, score * weights.KEPT_IF_UNREADABLE)
    if kind == "amount" or kind == "percent":
        return Candidate(span, text, value, score, float(value))
    if kind not in weights.KEPT_IF_MISSHAPEN:
        return Candidate(span, text, value, score)
    if not (_is_iban(words, span, value) if kind == "iban" else _has_shape(kind, value)):
        return Candidate(span, text, value, score * weights.KEPT_IF_MISSHAPEN[kind])
    valid = check_digits(kind, value)
    if valid is False:
        score *= weights.KEPT_IF_WRONG_CHECK_DIGITS
    candidate = Candidate(span, text, value, score)
    return candidate.supported(weights.CHECK_DIGITS_EVIDENCE) if valid else candidate


def read_word(words: Words, index: int, kind: Kind, conventions: Conventions) -> Candidate:
    """Read a word that the network did not tag."""
    return read_span(words, Span([index], [weights.UNTAGGED_SCORE]), kind, conventions)


def _has_shape(kind: Kind, value: str) -> bool:
    if kind == "identifier":
        return _IDENTIFIER.fullmatch(value) is not None
    if kind == "address":
        return _ADDRESS.fullmatch(value) is not None
    return _TAX_ID.fullmatch(value) is not None


def _is_iban(words: Words, span: Span, value: str) -> bool:
    """An order number can have an IBAN's form, but has neither its country nor its caption."""
    if not _IBAN.fullmatch(value):
        return False
    if starts_iban(value):
        return True
    first = span.indices[0]
    before = words.texts[max(first - weights.MOST_IBAN_WORDS, 0) : first + 1]
    return "IBAN" in " ".join(before).upper()


def _with(span: Span, indices: list[int]) -> Span:
    return Span(indices, [span.score] * len(indices))


def _whole_number(words: Words, span: Span) -> Span:
    """Take in digit groups set off by spaces, as in `7 315,20`, and a sign that stands apart."""
    indices, texts, phrases = span.indices, words.texts, words.phrases
    first, last = indices[0], indices[-1]
    if first and phrases[first - 1] == phrases[first]:
        before = texts[first - 1]
        starts_phrase = first < 2 or phrases[first - 2] != phrases[first]
        if starts_phrase and (
            before in _SIGNS or (_THOUSANDS.fullmatch(before) and _GROUP.fullmatch(texts[first]))
        ):
            indices = [first - 1, *indices]
    if last + 1 < len(texts) and phrases[last + 1] == phrases[last]:
        after = texts[last + 1]
        if after in _CREDIT_MARKS or (
            _THOUSANDS.fullmatch(texts[last]) and _GROUP.fullmatch(after)
        ):
            indices = [*indices, last + 1]
    return span if indices is span.indices else _with(span, indices)


def _whole_iban(words: Words, span: Span) -> Span:
    """Stretch or cut the span to the IBAN that it touches."""
    first, last = span.indices[0], span.indices[-1]
    before, after = (
        words.beside(first, -1, weights.MOST_IBAN_WORDS),
        words.beside(last, 1, weights.MOST_IBAN_WORDS),
    )
    around = [*reversed(before), *span.indices, *after]
    ends = list(accumulate(len(words.texts[index]) + 1 for index in around))
    for match in find_ibans(" ".join(words.texts[index] for index in around)):
        covered = [
            index
            for index, end in zip(around, ends, strict=True)
            if end - 1 > match.start() and end - 1 - len(words.texts[index]) < match.end()
        ]
        if covered[0] <= last and covered[-1] >= first:
            return _with(span, covered)
    return span


def _whole_tax_id(words: Words, span: Span, conventions: Conventions) -> Span:
    """Take in the groups of digits that follow, if its check digits come right with them."""
    following = words.beside(span.indices[-1], 1, weights.MOST_TAX_ID_GROUPS)
    if not following or not words.texts[following[0]].isdecimal():
        return span
    for count in range(len(following) + 1):
        indices = span.indices + following[:count]
        if check_digits("tax_id", read_value("tax_id", words.text(indices), conventions) or ""):
            return _with(span, indices) if count else span
    return span


def _other_readings(words: Words, span: Span, kind: Kind) -> list[Span]:
    """What to try where a span does not read: more words for a date, fewer for a number."""
    if kind == "date" or kind == "period":
        most = weights.MOST_DATE_WORDS
        before = words.beside(span.indices[0], -1, most)
        after = words.beside(span.indices[-1], 1, most)
        along = [
            [*reversed(before[:left]), *span.indices, *after[: extra - left]]
            for extra in range(1, most + 1)
            for left in range(max(0, extra - len(after)), min(extra, len(before)) + 1)
        ]
        below, above = wrapped(words, span, 1), wrapped(words, span, -1)
        across = [[*span.indices, *after, *below[: count + 1]] for count in range(len(below))]
        across += [[*above, *span.indices]] if above else []
        # Without a whole year, nearly any figure on the next line would complete a date.
        along += [indices for indices in across if _YEAR.search(words.text(indices))]
        return [_with(span, indices) for indices in along]
    if kind in ("amount", "percent") and len(span.indices) > 1:
        ranked = sorted(zip(span.probabilities, span.indices, strict=True), reverse=True)
        return [
            Span([index], [probability]) for probability, index in ranked[: weights.MOST_CONSIDERED]
        ]
    return []
