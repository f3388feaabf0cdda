"""Groups tagged words into spans, each the printed text of one value."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from operator import attrgetter
from struct import Struct
from typing import Final, final

from tokengrid.boxes import Box
from tokengrid.decoding import weights
from tokengrid.features.transcript import Transcript
from tokengrid.result import Origin

_BOX: Final = Struct("4d")
_SCORE: Final = attrgetter("score")


@final
class Span:
    """Words in reading order, the probability that each has the span's tag, and their mean."""

    def __init__(self, indices: list[int], probabilities: list[float]) -> None:
        self.indices: Final = indices
        self.probabilities: Final = probabilities
        total = 0.0
        for probability in probabilities:  # compiled, this is quicker than `sum`
            total += probability
        self.score: Final[float] = total / len(probabilities)

    def core(self) -> "Span":
        """Without the words at either end that are much less likely than the best."""
        # Most ends are so likely that no other word can matter.
        if min(self.probabilities[0], self.probabilities[-1]) > weights.LEAST_AT_SPAN_END:
            return self
        least = max(self.probabilities) * weights.LEAST_AT_SPAN_END
        if min(self.probabilities[0], self.probabilities[-1]) >= least:
            return self
        kept = [i for i, probability in enumerate(self.probabilities) if probability >= least]
        start, end = kept[0], kept[-1] + 1
        return Span(self.indices[start:end], self.probabilities[start:end])


def best_first(spans: list[Span]) -> list[Span]:
    """The spans by their score. Equal ones keep their order."""
    return sorted(spans, key=_SCORE, reverse=True) if len(spans) > 1 else spans


def joined(spans: list[Span]) -> Span:
    """One or more spans, given in reading order, as one."""
    if len(spans) == 1:
        return spans[0]
    return Span([i for s in spans for i in s.indices], [p for s in spans for p in s.probabilities])


@final
class Candidate:
    """A span read as a value. `score` estimates whether it is the right one.

    `number` is set where the value is an amount or a percentage.
    """

    def __init__(
        self,
        span: Span,
        text: str,
        value: str | None,
        score: float,
        number: float | None = None,
        origin: Origin = "read",
    ) -> None:
        self.span: Final = span
        self.text: Final = text
        self.value: Final = value
        self.score: Final = score
        self.number: Final = number
        self.origin: Final[Origin] = origin
        self.first: Final[int] = span.indices[0]

    def scored(self, score: float) -> "Candidate":
        """The same reading with another score."""
        return Candidate(self.span, self.text, self.value, score, self.number, self.origin)

    def supported(self, evidence: float) -> "Candidate":
        """The same reading with that share of the doubt about it gone."""
        return self.scored(1 - (1 - self.score) * (1 - evidence))


# All by the key of a tag.
Spans = dict[str, list[Span]]
Ranked = dict[str, list[Candidate]]
Chosen = dict[str, Candidate]


def numbers_of(chosen: Mapping[str, Candidate]) -> dict[str, float]:
    """The values that are numbers."""
    return {key: one.number for key, one in chosen.items() if one.number is not None}


@final
class Words:
    """A transcript as plain lists, which are much quicker than arrays one word at a time."""

    def __init__(self, transcript: Transcript) -> None:
        self.texts: Final = transcript.texts
        self.boxes: Final[list[Box]] = list(_BOX.iter_unpack(transcript.packed_boxes))
        places: list[list[int]] = transcript.places.tolist()
        self.pages: Final = places[0]
        self.lines: Final = places[1]
        self.phrases: Final = places[2]
        self.cells: Final = places[3]

    def runs(self, tagged: list[tuple[int, float]]) -> list[Span]:
        """Join (word, probability) pairs, given in order, that follow each other in a phrase."""
        spans: list[Span] = []
        indices: list[int] = []
        probabilities: list[float] = []
        previous = -1
        for index, probability in tagged:
            if indices and (index != previous + 1 or self.phrases[index] != self.phrases[previous]):
                spans.append(Span(indices, probabilities))
                indices, probabilities = [], []
            indices.append(index)
            probabilities.append(probability)
            previous = index
        if indices:
            spans.append(Span(indices, probabilities))
        return spans

    def text(self, indices: list[int]) -> str:
        """The words with spaces between them, and newlines between their lines."""
        if len(indices) == 1:
            return self.texts[indices[0]]
        line = self.lines[indices[0]]
        if self.lines[indices[-1]] == line:
            return " ".join([self.texts[index] for index in indices])
        parts = [self.texts[indices[0]]]
        for index in indices[1:]:
            parts += (" " if self.lines[index] == line else "\n", self.texts[index])
            line = self.lines[index]
        return "".join(parts)

    def box(self, indices: list[int]) -> Box:
        """The box around those words that stand on the first word's page."""
        if len(indices) == 1:
            return self.boxes[indices[0]]
        page = self.pages[indices[0]]
        left, top, right, bottom = self.boxes[indices[0]]
        for index in indices:
            if self.pages[index] == page:
                x0, y0, x1, y1 = self.boxes[index]
                left, top, right, bottom = (
                    min(left, x0),
                    min(top, y0),
                    max(right, x1),
                    max(bottom, y1),
                )
        return left, top, right, bottom

    def height(self, index: int) -> float:
        """The height of one word."""
        return self.boxes[index][3] - self.boxes[index][1]

    def beside(self, index: int, step: int, most: int) -> list[int]:
        """Up to `most` words of the same phrase, leftwards (`step` -1) or rightwards (1)."""
        phrase = self.phrases[index]
        if step < 0:
            first = bisect_left(self.phrases, phrase, max(index - most, 0), index)
            return list(range(index - 1, first - 1, -1))
        end = bisect_right(self.phrases, phrase, index, min(index + most + 1, len(self.texts)))
        return list(range(index + 1, end))

    def is_phrase(self, first: int, last: int) -> bool:
        """Whether the words from `first` to `last` are one whole phrase."""
        phrases, phrase = self.phrases, self.phrases[first]
        starts = first == 0 or phrases[first - 1] != phrase
        ends = last + 1 == len(phrases) or phrases[last + 1] != phrase
        return starts and ends and phrases[last] == phrase

    def on_line(self, line: int) -> range:
        """The words of one line."""
        return range(bisect_left(self.lines, line), bisect_right(self.lines, line))

    def around(self, index: int) -> range:
        """The words of a word's line that are near it, with itself."""
        line, most = self.on_line(self.lines[index]), weights.MOST_LINE_WORDS
        return range(max(line.start, index - most), min(line.stop, index + most))

    def on_page(self, page: int) -> range:
        """The words of one page, counted from 0."""
        return range(bisect_left(self.pages, page), bisect_right(self.pages, page))
