"""Arranges everything above the table of items."""

from tokengrid.training.generator.addresses import PartyBlocks, logo
from tokengrid.training.generator.clutter import aside
from tokengrid.training.generator.draft import Draft
from tokengrid.training.generator.layout import (
    CENTRE,
    LEFT,
    RIGHT,
    Block,
    paragraph,
    place,
    spread,
    stack,
    within,
)
from tokengrid.training.generator.references import References

# Bands from top to bottom, split at "/"; cells side by side, split at spaces; parts of a cell
# from top to bottom, split at "+". "_" is an empty cell. "vendor" and "window" have no heading;
# "from" has one, and "to" mostly. Each part draws its own style.
_PLANS = (
    "vendor title / to refs",
    "vendor title+refs / to ship",
    "vendor title+refs / to ship / refs",
    "vendor title+refs / to _",
    "vendor refs / title / to ship",
    "vendor / title / to refs",
    "vendor / title / refs / to ship",
    "vendor / to refs / title",
    "title vendor / to refs",
    "title logo / refs / from to",
    "title logo / refs / vendor to",
    "title+refs vendor / to ship",
    "logo title+refs / from to",
    "logo title / vendor refs / to ship",
    "logo vendor / title / to ship refs",
    "logo vendor / title / to _ / refs",
    "logo title / from to refs",
    "logo title / from to ship / refs",
    "logo title / to refs",
    "logo / title+window refs vendor",
    "title / from to / refs",
    "title / refs / from to",
    "title refs / to from",
    "title / from refs / to ship",
    "title / to refs / from _",
    "_ logo / window refs / title",
    "_ logo / window vendor / title / refs",
    "_ vendor / window refs / title",
    "_ vendor / window _ / title / refs",
    "logo / window vendor+refs / title",
    "logo / window title+refs",
    "logo / window _ / refs / title",
    "logo / _ window / title / refs",
    "vendor _ / _ window / title / refs",
    "vendor window / title / refs",
    "vendor title / refs window",
    "vendor title+refs / ship window / refs",
    "vendor / window _ / title refs",
    "window vendor / title / refs",
    "title+refs _ / window vendor / refs",
    "vendor _ / _ window / title / refs",
    "vendor _ / window _ / title refs",
    "vendor _ / window refs / title",
    "vendor title+refs / to aside",
    "vendor+window title+refs",
    "title / refs / from / to",
    "title / refs / from / to / ship",
    "title / from / to / refs",
    "title refs / from _ / to _",
    "from to title+refs / ship aside",
    "title aside / from to / refs",
    "logo title+refs / to _",
    "title / refs / to _",
    "logo refs / to aside",
    "logo title+refs / to ship / refs",
    "title / from refs / to aside / ship aside",
)
_FORM_PLANS = (
    "vendor title+refs / refs / to",
    "vendor title refs / refs / to / ship",
    "title / refs / from / to",
    "title / from refs / to refs / ship aside",
    "title / from+to refs",
)
_RECEIPT_PLANS = (
    "vendor / title / refs",
    "vendor / title / refs / to",
    "title / vendor / to / refs",
)


class Header:
    """The top of the first page, and whether the footer must name the vendor."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        bands = self._plan()
        self._parts = [part for band in bands for cell in band for part in cell]
        self._logo_names = "logo" in self._parts and draft.chance(0.5)
        # Parties that have the page's whole width are mostly printed as forms.
        as_form = draft.chance(0.6 if draft.boxed or [["from"]] in bands else 0.06)
        self.parties = PartyBlocks(draft, self._logo_names, as_form)
        self.references = References(draft)
        self._refs_left = self._parts.count("refs")
        self.names_vendor = "vendor" in self._parts or "from" in self._parts
        blocks = [self._band(band) for band in bands]
        dateline = paragraph(self.references.place_and_date(), draft.font, draft.width)
        dateline = within(dateline, draft.width, draft.rng.choice((LEFT, RIGHT, RIGHT, 0.75)))
        blocks.insert(draft.rng.choice((0, len(blocks) - 1, len(blocks))), dateline)
        pauses = [Block(height=draft.gap * draft.rng.uniform(0.5, 2)) for _ in blocks]
        spaced = [
            [block, pause] for block, pause in zip(blocks, pauses, strict=True) if block.height
        ]
        self.block = stack([block for pair in spaced for block in pair][:-1])

    def _plan(self) -> list[list[list[str]]]:
        draft, rng = self.draft, self.draft.rng
        plan = rng.choice(
            _RECEIPT_PLANS if draft.narrow else _FORM_PLANS if draft.boxed else _PLANS
        )
        bands = [[cell.split("+") for cell in band.split()] for band in plan.split("/")]
        if not draft.narrow and draft.chance(0.07):
            cells = [[part] for part in ("title", "refs", "to", rng.choice(("from", "vendor")))]
            rng.shuffle(cells)
            bands = rng.choice(([cells[:2], cells[2:]], [cells[:1], cells[1:3], cells[3:]]))
        return [band[::-1] if draft.chance(0.06) else band for band in bands]

    def _band(self, cells: list[list[str]]) -> Block:
        draft, rng = self.draft, self.draft.rng
        if len(cells) == 1:
            centred = 0.7 if draft.narrow else 0.3 * (cells[0][0] in ("vendor", "title", "logo"))
            align = CENTRE if draft.chance(centred) else RIGHT if draft.chance(0.15) else LEFT
            return within(self._cell(cells[0], draft.width, align), draft.width, align)
        pitch = draft.width / len(cells)
        room, flush = pitch - draft.font.size * 1.5, draft.chance(0.55)
        ragged = flush and draft.chance(0.65)
        blocks = [self._cell(cell, room, LEFT) for cell in cells[:-1]]
        blocks.append(self._cell(cells[-1], room, RIGHT if ragged else LEFT))
        if any(block.width > pitch - draft.font.size for block in blocks):
            return spread(blocks, draft.width, draft.font.size)
        xs = [pitch * index for index in range(len(cells))]
        xs[-1] += (pitch - blocks[-1].width) * (1 if flush else rng.choice((0, rng.random())))
        drops = [draft.gap * rng.uniform(0, 2) if draft.chance(0.2) else 0.0 for _ in cells]
        return place(list(zip(xs, drops, blocks, strict=True)))

    def _cell(self, parts: list[str], width: float, align: float) -> Block:
        blocks = [self._part(part, width, align) for part in parts]
        return stack(blocks, self.draft.gap * self.draft.rng.uniform(0.3, 1), align)

    def _part(self, name: str, width: float, align: float) -> Block:
        draft, parties = self.draft, self.parties
        match name:
            case "logo":
                return logo(draft, width, align, self._logo_names)
            case "vendor" | "from":
                return parties.vendor(width, align, headed=name == "from")
            case "to" if draft.chance(0.97):
                return parties.buyer(width, align, headed=draft.chance(0.88))
            case "window":
                return parties.window(width, draft.chance(0.35 if self.names_vendor else 0.7))
            case "ship" if draft.chance(0.55):
                return parties.ship_to(width, align)
            case "ship" | "aside" | "_" if draft.chance(0.06 if name == "_" else 0.2):
                return parties.third_party(width, align)
            case "aside" | "_" if draft.chance(0.7 if name == "aside" else 0.08):
                return aside(draft, width)
            case "title":
                return self.references.title(width, align)
            case "refs":
                self._refs_left -= 1
                return self.references.block(width, align, half=self._refs_left > 0)
        return Block()
