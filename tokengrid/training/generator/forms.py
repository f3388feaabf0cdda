"""The ways in which captions stand with their values."""

from collections.abc import Sequence

from tokengrid.training.generator.draft import Draft, Pair
from tokengrid.training.generator.layout import (
    CENTRE,
    LEFT,
    RIGHT,
    Block,
    Font,
    beside,
    grid,
    lines,
    paragraph,
    spread,
    stack,
    within,
)
from tokengrid.training.generator.text import Text, say


def inline(draft: Draft, pair: Pair) -> Text:
    """A caption and its value as running text."""
    return draft.with_colon(pair[0]) + pair[1]


def caption_left(
    draft: Draft, pairs: Sequence[Pair], font: Font, width: float, values: float = LEFT
) -> Block:
    """Two columns: captions, and values aligned as `values` says."""
    if not pairs:
        return Block()
    rng = draft.rng
    captions = RIGHT if draft.chance(0.4 if values == RIGHT else 0.15) else LEFT
    caption_font = font.bold() if draft.chance(0.4) else font
    if values == LEFT and draft.chance(0.08):  # colons in a column of their own
        pairs = [(caption, say(":") + value if caption else value) for caption, value in pairs]
    else:
        pairs = [(draft.with_colon(caption), value) for caption, value in pairs]
    value_width = min(max(font.measure(value) for _, value in pairs), width * 0.62)
    if draft.chance(0.04):
        value_width = min(value_width, font.size * 6.5)
    caption_width = width - value_width - font.size
    rows = [
        (
            paragraph(caption, caption_font, caption_width, captions),
            paragraph(value, font, value_width, values),
        )
        for caption, value in pairs
    ]
    spare = width - value_width - max(row[0].width for row in rows)
    gap = max(font.size * 0.5, min(spare, font.size * rng.choice((0.6, 1, 2, 3, 5, 8, 12))))
    return grid(rows, (captions, values), gap, font.size * rng.choice((0, 0, 0.2, 0.5, 0.9)))


def caption_above(draft: Draft, pairs: Sequence[Pair], width: float, align: float) -> Block:
    """One column, each value under its caption."""
    font, small = draft.font, draft.font.scaled(draft.rng.uniform(0.75, 1)).bold()
    cells = [
        stack([paragraph(caption, small, width), paragraph(value, font, width)], align=align)
        for caption, value in pairs
    ]
    return stack(cells, font.size * draft.rng.uniform(0.2, 1.1), align)


def strip(draft: Draft, pairs: Sequence[Pair], width: float) -> Block:
    """Captions in a row with their values in the row below, in as many bands as they need."""
    rng, font = draft.rng, draft.font
    caption_font = font.scaled(rng.uniform(0.75, 1)).bold()
    align, drop = rng.choice((LEFT, LEFT, CENTRE, CENTRE, RIGHT)), font.size * rng.uniform(0, 0.9)
    colons, reach = draft.chance(0.3), rng.choice((1, rng.uniform(0.3, 1)))
    most = max(1, min(rng.randint(4, 7), int(width / font.size / 8)))
    bands = -(-len(pairs) // most)
    cramped = draft.chance(0.12)  # so that a date in words wraps
    blocks = []
    for index in range(bands):
        band = pairs[len(pairs) * index // bands : len(pairs) * (index + 1) // bands]
        room = width / len(band) - font.size
        heads = [
            paragraph(draft.with_colon(caption) if colons else caption, caption_font, room, align)
            for caption, _ in band
        ]
        height = max(head.height for head in heads) + drop
        cells = []
        for head, (_, value) in zip(heads, band, strict=True):
            head.height = height
            cell = paragraph(value, font, font.size * 6.5 if cramped else room * 1.15, align)
            cells.append(stack([head, cell], align=align))
        blocks.append(spread(cells, width, font.size * 0.7, reach))
    return stack(blocks, font.size * rng.uniform(0.4, 1.4))


def boxes(draft: Draft, pairs: Sequence[Pair], width: float) -> Block:
    """An official form: rows of boxes of uneven width, each with a small caption in its corner."""
    rng, font = draft.rng, draft.font
    small, align = font.scaled(rng.uniform(0.6, 0.9)), rng.choice((LEFT, LEFT, LEFT, CENTRE, RIGHT))
    rows: list[list[tuple[Pair, float]]] = [[]]
    for pair in pairs:
        need = max(small.measure(pair[0]), font.measure(pair[1])) + font.size * rng.uniform(1, 5)
        if rows[-1] and need + sum(taken for _, taken in rows[-1]) > width:
            rows.append([])
        rows[-1].append((pair, need))
    bands = []
    for row in rows:
        stretch, cells = width / sum(need for _, need in row), []
        for (caption, value), need in row:
            room = need * stretch - font.size
            entry = within(paragraph(value, font, room), room, align)
            cells.append(stack([paragraph(caption, small, room), entry], font.size * 0.15))
        bands.append(beside(cells, font.size))
    return stack(bands, font.size * rng.uniform(0.2, 0.7))


def listed(draft: Draft, pairs: Sequence[Pair], width: float, align: float) -> Block:
    """Pairs one under another, in any of the three usual ways."""
    kind = draft.rng.random()
    if kind < 0.6:
        values = RIGHT if draft.chance(0.55 if align == RIGHT else 0.15) else LEFT
        return caption_left(draft, pairs, draft.font, width, values)
    if kind < 0.88 or len(pairs) > 6:
        return lines([inline(draft, pair) for pair in pairs], draft.font, width, align)
    return caption_above(draft, pairs, width, align)
