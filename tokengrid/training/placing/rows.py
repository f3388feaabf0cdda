"""Gives each line item its place in the table, although quantities and prices recur."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence

from tokengrid.decoding.spans import Words
from tokengrid.training.placing.tracing import Match

Cells = dict[str, list[Match]]  # by column

_REACH = 4  # lines between a row's cells
_ANCHOR_COLUMNS = 2
_ANCHORS = 25


def place_rows(words: Words, rows: Sequence[Mapping[str, list[Match]]]) -> list[Cells]:
    """From all places of each row's cells, in reading order, those that stand together.

    A cell keeps several places where its value stands twice on the row's line.
    """
    options = []
    worths: dict[tuple[int, ...], dict[Match, float]] = defaultdict(dict)
    for number, row in enumerate(rows):
        known = worths[tuple(map(id, row.values()))]  # rows that recur share their lists of places
        for anchor in _anchors(row, number / len(rows)):
            if anchor not in known:
                known[anchor] = _gather(words, row, anchor, {})[1]
            options.append((-round(known[anchor], 3), number, anchor.words, anchor))
    placed: list[Cells] = [{} for _ in rows]
    owners: dict[int, int] = {}  # by line
    for _, number, _, anchor in sorted(options, key=lambda option: option[:3]):
        if placed[number] or words.lines[anchor.words[0]] in owners:
            continue
        cells = _gather(words, rows[number], anchor, owners)[0]
        if 2 * len(cells) > len(rows[number]) or len(cells) > 1:
            placed[number] = cells
            owners |= {
                words.lines[index]: number
                for matches in cells.values()
                for index in matches[0].words
            }
    return placed


def _anchors(row: Mapping[str, list[Match]], share: float) -> list[Match]:
    """The places of the rarest cells; of very many, those about as far down as the row is."""
    anchors = []
    for matches in sorted(filter(None, row.values()), key=len)[:_ANCHOR_COLUMNS]:
        middle = int(share * len(matches))
        anchors += matches[max(middle - _ANCHORS, 0) : middle + _ANCHORS]
    return anchors


def _gather(
    words: Words, row: Mapping[str, list[Match]], anchor: Match, owners: Mapping[int, int]
) -> tuple[Cells, float]:
    """Each cell's places nearest to `anchor` on lines that no row owns, and how near they are."""

    def first_line(match: Match) -> int:
        return words.lines[match.words[0]]

    top, bottom = first_line(anchor), words.lines[anchor.words[-1]]

    def worth(match: Match) -> float:
        gap = max(first_line(match) - bottom, top - words.lines[match.words[-1]], 0)
        return match.likeness / (1 + gap) if gap <= _REACH else 0

    cells, total = {}, 0.0
    for name, matches in row.items():
        start = bisect_left(matches, top - 4 * _REACH, key=first_line)
        end = bisect_right(matches, bottom + _REACH, key=first_line)
        near = [m for m in matches[start:end] if first_line(m) not in owners and worth(m)]
        if near:
            best = max(near, key=worth)
            cells[name] = [
                m for m in near if worth(m) == worth(best) and first_line(m) == first_line(best)
            ]
            total += worth(best)
    return cells, total
