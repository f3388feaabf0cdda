"""Follows a text from word to word, along its line and down its block, allowing for slips."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass

from rapidfuzz.distance import Indel, Levenshtein

from tokengrid.decoding.spans import Words
from tokengrid.values.characters import LETTER, skeleton

PLACED = 0.8  # the least likeness of a value's place

_NEAR_MISS = 0.55
_SHORT_CODE = 8  # one that is shorter and differs by a character is another code
_INNER_CODE = 4  # one that is shorter is part of other words by chance
_LINES_BELOW = 3
_BEAM = 3
_MANY_STARTS = 50
_COMMON_WORD = 5  # places
_STARTS_A_WORD = 4
_CAPTION = re.compile(rf"^(?:{LETTER}|\.)+[:#](?=\w)")


@dataclass(frozen=True, slots=True)
class Match:
    """Words in reading order, and how like a value they are, from 0 to 1."""

    words: tuple[int, ...]
    likeness: float


class Tracer:
    """Searches one document. Only letters and digits count, and look-alikes are the same."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._keys = [skeleton(_CAPTION.sub("", text)) for text in words.texts]
        self._by_start: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._by_key: dict[str, list[int]] = defaultdict(list)
        self._keyed = [index for index, key in enumerate(self._keys) if key]
        # By the first words of a text, and then by the next, where they start. Filled as needed.
        self._by_next: dict[tuple[str, ...], dict[str, list[int]]] = {}
        for index, key in enumerate(self._keys):
            self._by_key[key].append(index)
            for offset in range(min(len(key), 2)):
                self._by_start[offset, key[offset : offset + 2]].append(index)

    def trace(self, value: str, is_prose: bool) -> list[Match]:
        """The places of a name, an address or a code, and the near misses."""
        if not (target := skeleton(value)):
            return []
        keys = [key for key in map(skeleton, value.split()) if key]
        if verbatim := self._among_many(keys, target):
            return verbatim
        found = [self._follow(start, target) for start in self._starts(keys, target, is_prose)]
        if not is_prose:
            if len(target) < _SHORT_CODE:
                found = [m if m.likeness == 1 else Match(m.words, m.likeness / 1.3) for m in found]
            if all(match.likeness < 1 for match in found):
                found += self._inside_words(target)
        return [match for match in found if match.likeness >= _NEAR_MISS]

    def _among_many(self, keys: list[str], target: str) -> list[Match]:
        """The exact places of a text whose every word is common in other texts.

        In a table of such rows, to follow each likely start would cost the square of their number.
        """
        rarest = min(len(self._by_key.get(key, ())) for key in keys)
        if rarest <= _COMMON_WORD:
            return []
        starts = self._by_key[keys[0]]
        for length in range(1, len(keys)):
            beginning = tuple(keys[:length])
            if beginning not in self._by_next:
                by_next = self._by_next[beginning] = defaultdict[str, list[int]](list)
                for start in starts:
                    by_next[self._key_after(start, length)].append(start)
            if not (longer := self._by_next[beginning].get(keys[length])):
                break  # the text may wrap here
            starts = longer
        if 2 * len(starts) > rarest:  # the text itself recurs, and its slips are worth finding
            return []
        return [m for start in starts if (m := self._follow(start, target)).likeness == 1]

    def _key_after(self, start: int, distance: int) -> str:
        """The key of a later word, not counting bare punctuation."""
        at = bisect_left(self._keyed, start) + distance
        return self._keys[self._keyed[at]] if at < len(self._keyed) else ""

    def _starts(self, keys: list[str], target: str, is_prose: bool) -> list[int]:
        beginnings = [(0, target[:1]), (0, target[:2]), (1, target[1:3])]
        if is_prose:  # where OCR spoilt the first word, the second one still gives a start
            beginnings += [(0, key[:2]) for key in keys[1:2]]
        lists = [self._by_start.get(beginning, []) for beginning in beginnings]
        printed = [self._by_key[key] for key in keys if key in self._by_key]
        if printed and sum(map(len, lists)) > _MANY_STARTS:
            # In a long table many rows begin alike. Only those by the rarest word are followed.
            lists = [
                starts[max(end - _STARTS_A_WORD, 0) : end]
                for starts in lists
                for end in (bisect_right(starts, index) for index in min(printed, key=len))
            ]
        return sorted({index for starts in lists for index in starts})

    def _inside_words(self, target: str) -> list[Match]:
        """A code that was booked without its prefix or its leading zeros."""
        return [
            Match((index,), 0.99)
            for index, key in enumerate(self._keys)
            if key.lstrip("0") == target or (len(target) >= _INNER_CODE and target in key)
        ]

    def _follow(self, start: int, target: str) -> Match:
        best = Match((start,), 0.0)
        beam: list[tuple[tuple[int, ...], str]] = [((start,), self._keys[start])]
        while beam:
            scored = []
            for path, text in beam:
                if (likeness := Indel.normalized_similarity(text, target)) > best.likeness:
                    best = Match(path, likeness)
                errors = Levenshtein.distance(text, target[: len(text)])
                if len(text) < len(target) and errors <= min(len(text) - 1, 3 + len(text) / 3):
                    scored.append((len(text) - 3 * errors, path, text))
            beam = [
                ((*path, *step), text + self._keys[step[-1]])
                for _, path, text in sorted(scored, reverse=True)[:_BEAM]
                for step in self._steps(path)
            ]
        return best

    def _steps(self, path: tuple[int, ...]) -> list[tuple[int, ...]]:
        """The ways on: the next word of the line, or a phrase that starts under the block."""
        words, last = self._words, path[-1]
        line = words.lines[last]
        left, _, right, bottom = words.box(list(path))
        steps = [self._to_next_key(last + 1, line)]
        below = (bisect_left(words.lines, line + down) for down in (1, 1 + _LINES_BELOW))
        for index in range(*below):
            x0, y0, _, _ = words.boxes[index]
            if (
                words.phrases[index] != words.phrases[index - 1]
                and words.pages[index] == words.pages[last]
                and y0 - bottom < _LINES_BELOW * words.height(last)
                and x0 < right
                and words.boxes[bisect_left(words.phrases, words.phrases[index] + 1) - 1][2] > left
            ):
                steps.append(self._to_next_key(index, words.lines[index]))
        return [step for step in steps if step]

    def _to_next_key(self, first: int, line: int) -> tuple[int, ...]:
        """From `first` over any bare punctuation to the next word of `line`, if it has one."""
        for index in range(first, bisect_left(self._words.lines, line + 1)):
            if self._keys[index]:
                return tuple(range(first, index + 1))
        return ()
