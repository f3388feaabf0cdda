"""Groups tagged words into spans, each the printed text of one value."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from tokengrid.boxes import Box, union
from tokengrid.features.transcript import Transcript
from tokengrid.result import Field


@dataclass(slots=True)
class Span:
    """Words in reading order, and the probability that each has the span's tag."""

    indices: list[int]
    probabilities: list[float]

    @property
    def score(self) -> float:
        """The mean probability."""
        return sum(self.probabilities) / len(self.probabilities)

    def __add__(self, other: "Span") -> "Span":
        return Span(self.indices + other.indices, self.probabilities + other.probabilities)

    def core(self) -> "Span":
        """Without the words at either end that are less than half as likely as the best."""
        least = max(self.probabilities) / 2
        if min(self.probabilities) >= least:
            return self
        kept = [i for i, probability in enumerate(self.probabilities) if probability >= least]
        inner = slice(kept[0], kept[-1] + 1)
        return Span(self.indices[inner], self.probabilities[inner])


@dataclass(slots=True)
class Candidate:
    """A span read as a value. `score` estimates whether it is the right one."""

    span: Span
    text: str
    value: str | None
    score: float
    origin: Literal["read", "derived"] = "read"


Row = dict[str, Candidate]


def numbers_of(chosen: Mapping[str, Candidate], names: Iterable[str]) -> dict[str, float]:
    """The values of those of `names` that are present and readable. All are of a numeric kind."""
    return {n: float(value) for n in names if n in chosen and (value := chosen[n].value)}


class Words:
    """A transcript as plain lists, which are much quicker than arrays one word at a time."""

    def __init__(self, transcript: Transcript) -> None:
        self.texts = transcript.texts
        self.boxes: list[list[float]] = transcript.boxes.tolist()
        places: list[list[int]] = transcript.places.tolist()
        self.pages, self.lines, self.phrases, self.cells = places

    def runs(self, tagged: Iterable[tuple[int, float]]) -> list[Span]:
        """Join (word, probability) pairs, given in order, that follow each other in a phrase."""
        spans: list[Span] = []
        previous = -2
        for index, probability in tagged:
            if index == previous + 1 and self.phrases[index] == self.phrases[previous]:
                spans[-1].indices.append(index)
                spans[-1].probabilities.append(probability)
            else:
                spans.append(Span([index], [probability]))
            previous = index
        return spans

    def text(self, indices: list[int]) -> str:
        """The words with spaces between them, and newlines between their lines."""
        line = self.lines[indices[0]]
        if self.lines[indices[-1]] == line:
            return " ".join(map(self.texts.__getitem__, indices))
        parts = [self.texts[indices[0]]]
        for index in indices[1:]:
            parts += (" " if self.lines[index] == line else "\n", self.texts[index])
            line = self.lines[index]
        return "".join(parts)

    def box(self, indices: list[int]) -> Box:
        """The box around those words that stand on the first word's page."""
        if len(indices) == 1:
            x0, y0, x1, y1 = self.boxes[indices[0]]
            return x0, y0, x1, y1
        page = self.pages[indices[0]]
        if self.pages[indices[-1]] != page:
            indices = [index for index in indices if self.pages[index] == page]
        return union(map(self.boxes.__getitem__, indices))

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

    def field(self, candidate: Candidate, confidence: float) -> Field:
        """A chosen candidate as the caller sees it."""
        indices = candidate.span.indices
        page, box = self.pages[indices[0]] + 1, self.box(indices)
        return Field(candidate.text, candidate.value, confidence, candidate.origin, page, box)
