"""Finds the candidates for each header field over all pages, and ranks their values."""

import math
import re
from typing import Final, final

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.decoding import weights
from tokengrid.decoding.blocks import join_blocks
from tokengrid.decoding.candidates import read_span
from tokengrid.decoding.header.names import are_kin
from tokengrid.decoding.legend import Tag
from tokengrid.decoding.spans import Candidate, Span, Spans, Words, best_first
from tokengrid.schema import Kind, Role
from tokengrid.values import Conventions, check_digits

_BIC: Final = re.compile(r"[A-Z]{6}[A-Z\d]{2}(?:[A-Z\d]{3})?")
_BIC_CAPTION: Final = re.compile(r"^(?:(?:BIC|SWIFT|CODE)[-/.]*)+(?=.{8})")


@final
class SpanFinder:
    """Finds the spans of some of a network's `classes`."""

    def __init__(self, tags: list[Tag], classes: int) -> None:
        self._tags: Final = {tag.index: tag for tag in tags}
        self._least: Final[Floats] = np.full(classes, np.inf, np.float32)
        self._least[list(self._tags)] = weights.LEAST_IN_SPAN

    def find(self, words: Words, probabilities: Floats) -> Spans:
        """The spans of each tag that has any, the best first."""
        likely = (probabilities > self._least).ravel().nonzero()[0]
        places: list[int] = likely.tolist()
        values: list[float] = probabilities.take(likely).tolist()
        classes = len(self._least)
        tagged: dict[int, list[tuple[int, float]]] = {}
        for nth, at in enumerate(places):
            tagged.setdefault(at % classes, []).append((at // classes, values[nth]))
        found: Spans = {}
        for index, pairs in tagged.items():
            tag = self._tags[index]
            if len(pairs) == 1:
                found[tag.key] = [Span([pairs[0][0]], [pairs[0][1]])]
            else:
                runs = [run.core() for run in words.runs(pairs)]
                found[tag.key] = best_first(join_blocks(words, runs, tag.kind))
        return found


def read_spans(
    words: Words, spans: Spans, key: str, kind: Kind, conventions: Conventions
) -> list[Candidate]:
    """The likeliest spans of one tag, each read by itself."""
    best = spans[key][: weights.MOST_SPANS]
    if len(best) > 1 and (kind == "text" or kind == "address"):
        # No arithmetic can pick a far weaker one, so it is not worth reading.
        least = best[0].score * weights.LEAST_PROSE_SHARE
        best = [span for span in best if span.score >= least]
    elif kind == "identifier" and key == Role.BIC:
        return [_read_bic(words, span, conventions) for span in best]
    return [read_span(words, span, kind, conventions) for span in best]


def rank_values(words: Words, candidates: list[Candidate], kind: Kind) -> list[Candidate]:
    """One candidate for each distinct value, the best first. A repeat strengthens a value."""
    if len(candidates) == 1:
        return candidates
    by_value: dict[str | float | None, Candidate] = {}
    for candidate in candidates:
        identity = _identity(candidate, kind)
        first = by_value.get(identity)
        repeat = weights.REPEAT_EVIDENCE * candidate.score
        by_value[identity] = candidate if first is None else first.supported(repeat)
    return sorted(by_value.values(), key=lambda one: -_preference(words, one, kind))


def less_rivals(chosen: Candidate, candidates: list[Candidate], tag: Tag) -> Candidate:
    """The value, with its score lowered by how likely the best different value is."""
    rival = _rival(chosen, candidates, tag)
    if not rival:
        return chosen
    # A document has one such value, so a rival counts by how its doubt compares with the chosen's.
    doubts = (1 - chosen.score + weights.SCORE_MARGIN) / (1 - rival + weights.SCORE_MARGIN)
    weight = min(1.0, math.pow(doubts, weights.RIVAL_SHARPNESS))
    return chosen.scored(chosen.score * (1 - weights.RIVAL_PENALTY * rival * weight))


def _rival(chosen: Candidate, candidates: list[Candidate], tag: Tag) -> float:
    """The best score of a value that would make the chosen one wrong."""
    if candidates == [chosen]:
        return 0.0
    others = [other for other in candidates if other is not chosen]
    if tag.key == Role.VENDOR_NAME:
        others = [other for other in others if not are_kin(chosen.text, other.text)]
    elif tag.kind in ("address", "text", "iban"):
        return 0.0  # these have several right spellings or values
    elif tag.kind == "tax_id" and check_digits(tag.kind, chosen.value or ""):
        return 0.0  # a party has a VAT id beside its other tax numbers
    return max([other.score for other in others], default=0.0)


def _identity(candidate: Candidate, kind: Kind) -> str | float | None:
    if candidate.number is not None:
        return abs(candidate.number)
    if candidate.value is None:
        return None
    # A number is often spaced in one place and not in another.
    value = candidate.value.replace(" ", "") if kind == "identifier" else candidate.value
    return value.casefold()


def _preference(words: Words, candidate: Candidate, kind: Kind) -> float:
    preference = candidate.score
    if kind != "amount" and words.pages[candidate.first]:
        preference *= weights.KEPT_ON_LATER_PAGE
    if kind in ("address", "text"):
        preference *= 1 - weights.SHORT_TEXT_PENALTY / len(candidate.span.indices) ** 0.5
    elif kind == "identifier" and len(candidate.text) == 1:
        preference *= weights.KEPT_IF_ONE_CHARACTER
    return preference


def _read_bic(words: Words, span: Span, conventions: Conventions) -> Candidate:
    """Unlike other identifiers, a BIC needs no digit and has one shape."""
    read = read_span(words, span, "identifier", conventions)
    code = _BIC_CAPTION.sub("", (read.value or "").replace(" ", "").upper())
    if _BIC.fullmatch(code):
        return Candidate(span, read.text, code, span.score)
    return read.scored(span.score * weights.KEPT_IF_MISSHAPEN["tax_id"])
