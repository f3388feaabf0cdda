"""Turns a document and its values into tags, and keeps apart what the values leave open."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache

from tokengrid.decoding.spans import Words
from tokengrid.document import Document, Page, Word
from tokengrid.features.encoding import Encoder
from tokengrid.readers import Reading
from tokengrid.schema import BACKGROUND, Kind, Role, Schema, item_tag
from tokengrid.training.example import NO_ROW, UNKNOWN_TAG, Example
from tokengrid.training.labels.label import Label, Values
from tokengrid.training.placing.finder import Finder
from tokengrid.training.placing.regions import picked_words, words_in_regions
from tokengrid.training.placing.rows import place_rows
from tokengrid.training.placing.tracing import PLACED, Match

_PAGE_WIDTH = 600  # the noise that training adds is sized for points
_AS_GOOD = 0.02


@dataclass(frozen=True)
class Choice:
    """One of the spans that bear these marks has `tag`; the value alone cannot say which."""

    tag: str
    marks: tuple[str, ...]


@dataclass(frozen=True)
class Placement:
    """An example whose words bear a tag, a mark or BACKGROUND. The last two may be any open tag."""

    example: Example
    open_tags: frozenset[str] = frozenset()  # unknown, or given and not found
    choices: tuple[Choice, ...] = ()
    placed: Counter[str] = field(default_factory=Counter)  # values, by tag
    unplaced: Counter[str] = field(default_factory=Counter)

    def with_marks(self, schema: Schema) -> Schema:
        """The schema with each mark as a further tag."""
        marks = dict.fromkeys(mark for choice in self.choices for mark in choice.marks)
        return Schema(schema.fields, schema.line_items, (*schema.cues, *marks))


def place(reading: Reading, label: Label, schema: Schema, encoder: Encoder) -> Placement:
    """Tag the document's words; `label` gains the values of its regions. Raises `DocumentError`."""
    words = Words(encoder.encode(reading.document).transcript)
    placer = _Placer(words, schema, picked_words(words, reading, label))
    boxed = words_in_regions(words, reading, label, schema)
    for (tag, row), indices in boxed.items():
        placer.claim(tag, [Match(tuple(indices), 1.0)] if indices else [], row)
    placer.place_items(label.line_items, {tag for tag, row in boxed if row != NO_ROW})
    placer.place_fields(label.fields, {tag for tag, _ in boxed})
    return placer.finish(reading.document)


class _Placer:
    """Collects each value's places. Line items claim theirs first, as they are the surest."""

    def __init__(self, words: Words, schema: Schema, picked: dict[tuple[str, int], Match]) -> None:
        self._picked = picked
        self._words, self._schema, self._finder = words, schema, Finder(words)
        self._find = cache(self._search)  # rows repeat their values
        self._claims: list[tuple[str, list[Match]]] = []
        self._rows = [NO_ROW] * len(words.texts)
        self._near_misses: set[int] = set()
        self._open = set(schema.cues)
        self._unplaced: Counter[str] = Counter()
        self._placed: Counter[str] = Counter()
        self._rows_known = True

    def claim(self, tag: str, matches: list[Match], row: int = NO_ROW) -> None:
        if not matches:
            self._unplaced[tag] += 1
            self._open.add(tag)
            return
        self._placed[tag] += 1
        self._claims.append((tag, matches))
        if row != NO_ROW:
            for index in (index for match in matches for index in match.words):
                self._rows[index] = row

    def place_items(self, items: list[Values] | None, boxed: set[str]) -> None:
        kinds = self._schema.line_items
        if items is None:
            self._open.update(map(item_tag, kinds))
            self._rows_known = False
            return
        self._open.update(item_tag(name) for item in items for name in kinds.keys() - item.keys())
        if boxed:
            self._open.update(set(map(item_tag, kinds)) - boxed)
        else:
            places = [
                {name: self._find(kinds[name], *values) for name, values in item.items() if values}
                for item in items
            ]
            for (tag, row), match in self._picked.items():
                if row != NO_ROW:
                    places[row][tag.removeprefix(item_tag(""))] = [match]
            for row, cells in enumerate(place_rows(self._words, places)):
                self._rows_known &= bool(cells)
                for name in places[row]:
                    self.claim(item_tag(name), cells.get(name, []), row)
        # Text is what wraps, so without it the height of a row is not known. A unit is a word.
        unit = self._schema.names.get(Role.ITEM_UNIT)
        wrapping = [name for name, kind in kinds.items() if kind == "text" and name != unit]
        self._rows_known &= self._open.isdisjoint(map(item_tag, wrapping))

    def place_fields(self, fields: Values, boxed: set[str]) -> None:
        for name, kind in self._schema.fields.items():
            if name not in fields:
                self._open.add(name)
            elif fields[name] and name not in boxed:
                self._place_field(name, kind, fields[name])

    def _place_field(self, name: str, kind: Kind, values: list[str]) -> None:
        found = self._find(kind, *values)
        if picked := self._picked.get((name, NO_ROW)):
            # The value may rightly stand elsewhere too, so its other places teach nothing.
            self._near_misses.update(index for match in found for index in match.words)
            found = [picked]
        if kind == "currency":
            # A sign on a number belongs to that number, and the decoder reads it there.
            texts = self._words.texts
            alone = [m for m in found if not any(map(str.isdigit, texts[m.words[0]]))]
            if found and not alone:
                self._placed[name] += 1
                return
            found = alone
        # Where the only place is in a row, as on a receipt for one item, both values share it.
        found = [m for m in found if all(self._rows[i] == NO_ROW for i in m.words)] or found
        best = max((match.likeness for match in found), default=0)
        self.claim(name, [match for match in found if match.likeness >= best - _AS_GOOD])

    def _search(self, kind: Kind, *values: str) -> list[Match]:
        """Places that do not overlap, in reading order."""
        found = sorted(self._finder.find(kind, values), key=lambda m: (-m.likeness, -len(m.words)))
        places: list[Match] = []
        taken: set[int] = set()
        for match in found:
            if match.likeness >= PLACED and taken.isdisjoint(match.words):
                places.append(match)
                taken.update(match.words)
        if found and not places:
            self._near_misses.update(found[0].words)
        return sorted(places, key=lambda match: match.words)

    def finish(self, document: Document) -> Placement:
        tags, choices = self._tags()
        by_page: list[list[int]] = [[] for _ in document.pages]
        for index, page in enumerate(self._words.pages):
            by_page[page].append(index)
        example = Example(
            Document(list(map(self._page, document.pages, by_page)), hints=document.hints),
            tags=[[tags[index] for index in page] for page in by_page],
            rows=[[self._rows[index] for index in page] for page in by_page],
            fields={},
            line_items=[],
            rows_known=self._rows_known,
        )
        return Placement(example, frozenset(self._open), choices, self._placed, self._unplaced)

    def _tags(self) -> tuple[list[str], tuple[Choice, ...]]:
        """A span gets its tag if it is a value's only place and no other's, and else a mark."""
        tags = [BACKGROUND] * len(self._rows)
        for index in self._near_misses:
            tags[index] = UNKNOWN_TAG
        claimants: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for claim, (_, matches) in enumerate(self._claims):
            for match in matches:
                claimants[match.words].append(claim)
        # A longer span wins: a postcode that equals a quantity is still part of its address.
        spans: dict[int, list[tuple[int, ...]]] = defaultdict(list)
        taken: set[int] = set()
        for span in sorted(claimants, key=len, reverse=True):
            if taken.isdisjoint(span):
                taken.update(span)
                for claim in claimants[span]:
                    spans[claim].append(span)
        choices = []
        for claim, (tag, _) in enumerate(self._claims):
            own = spans[claim]
            names = [f"#{span[0]}" for span in own]
            if not own:
                self._open.add(tag)
            elif len(own) == 1 and len(claimants[own[0]]) == 1:
                names = [tag]
            else:
                choices.append(Choice(tag, tuple(names)))
            for span, name in zip(own, names, strict=True):
                for index in span:
                    tags[index] = name
        return tags, tuple(choices)

    def _page(self, page: Page, indices: list[int]) -> Page:
        scale = _PAGE_WIDTH / page.width
        words = []
        for index in indices:
            x0, y0, x1, y1 = (edge * scale for edge in self._words.boxes[index])
            words.append(Word(self._words.texts[index], (x0, y0, x1, y1)))
        return Page(_PAGE_WIDTH, page.height * scale, words)
