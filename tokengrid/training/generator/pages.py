"""Deals a document's blocks out over pages, with running heads, footers and carry-overs."""

from collections.abc import Callable
from functools import partial

from tokengrid.training.generator import clutter, notes
from tokengrid.training.generator.draft import Draft
from tokengrid.training.generator.forms import inline
from tokengrid.training.generator.header import Header
from tokengrid.training.generator.layout import (
    CENTRE,
    LEFT,
    RIGHT,
    Block,
    lines,
    paragraph,
    place,
    spread,
    stack,
    within,
)
from tokengrid.training.generator.references import date_pair, number_pair, stamp
from tokengrid.training.generator.table import Table
from tokengrid.training.generator.text import retagged, say
from tokengrid.training.generator.totals import Totals


def set_pages(draft: Draft) -> list[Block]:
    """The document's pages, each a block of the paper's size."""
    header = Header(draft)
    flow = _Flow(draft, header)
    flow.add(header.block)
    flow.add(notes.introduction(draft, names_invoice=header.references.number_at == "prose"))
    if draft.kind == "letter":
        for _ in range(draft.rng.randint(2, 5)):
            flow.add(notes.small_print(draft, draft.rng.randint(2, 5)))
    metered = draft.sale.trade in ("utility", "transport")
    if not draft.narrow and draft.chance(0.5 if metered else 0.02):
        flow.add(notes.readings(draft))
    if draft.chance(0.17):
        flow.add(clutter.aside(draft, draft.width))
    table = None if draft.kind == "letter" or draft.as_letter else Table(draft)
    # Utility and telecom bills lead with what is owed and itemise after it.
    leads = draft.priced and draft.chance(0.4 if draft.sale.trade == "utility" else 0.02)
    if leads:
        flow.add(*_summary(draft, None))
        if table and not draft.narrow and draft.chance(0.4):
            flow.turn_page()
    if table:
        flow.add_table(table)
    if draft.priced and not leads:
        flow.add(*_summary(draft, table), sink=draft.chance(0.12))
    closing = notes.farewell(draft)
    for _ in range(draft.rng.choices((0, 1, 2), (72, 20, 8))[0]):
        closing.insert(draft.rng.randint(0, len(closing)), clutter.aside(draft, draft.width))
    if flow.vendor_at == "end":
        align = draft.rng.choice((LEFT, LEFT, RIGHT))
        vendor = header.parties.vendor(draft.width * 0.6, LEFT, headed=draft.chance(0.5))
        flow.add(within(vendor, draft.width, align))
    elif flow.vendor_at == "passing":
        flow.add(notes.passing_mention(draft), sink=draft.chance(0.5))
    for block in closing:
        if flow.fits(block) or draft.chance(0.2):  # few let their thanks spill onto a new page
            flow.add(block)
    if draft.kind == "invoice" and not draft.narrow and draft.chance(0.07):
        flow.add(notes.payment_slip(draft), sink=True)
    if not draft.narrow and draft.chance(0.04):
        flow.turn_page()
        flow.add(*notes.annex(draft))
    return flow.finish()


def _summary(draft: Draft, table: Table | None) -> list[Block]:
    """The totals, with the tax summary, terms and bank details beside or after them."""
    totals, width, em = Totals(draft), draft.width, draft.font.size
    makers: list[Callable[[float], Block]] = [partial(notes.payment_terms, draft)]
    if totals.has_summary:
        makers.insert(0, totals.summary)
    if draft.chance(0.38):
        makers.insert(
            draft.rng.randint(len(makers) - 1, len(makers)),
            partial(notes.bank_details, draft),
        )
    as_rows = draft.chance(0.45 if table and len(table.keys) < 3 else 0.2)
    if table and "amount" in table.keys[1:] and not draft.narrow and as_rows:
        first = table.totals_as_rows(totals.pairs)
    elif not draft.narrow and draft.chance(0.4):
        figures = totals.block(width * 0.5)
        aside = makers.pop(0)(width - figures.width - 3 * em)
        first = within(spread([aside, figures], width, em), width, RIGHT)
    else:
        first = within(totals.block(width), width, RIGHT if draft.chance(0.92) else LEFT)
    blocks = [first, *(make(width) for make in makers)]
    if totals.has_summary and len(blocks) > 2 and draft.chance(0.4):
        blocks[:2] = within(blocks[1], width, RIGHT), first
    return blocks


class _Flow:
    """Fills pages from the top, and turns the page when a block does not fit."""

    def __init__(self, draft: Draft, header: Header) -> None:
        self.draft, rng = draft, draft.rng
        # "nowhere" stands for a letterhead that is a picture.
        places = rng.choices(("footer", "end", "passing", "nowhere"), (60, 18, 16, 6))
        self.vendor_at = "header" if header.names_vendor else places[0]
        self.footer = Block()
        if self.vendor_at not in ("passing", "nowhere"):
            self.footer = notes.footer(draft, names_vendor=self.vendor_at == "footer")
        if draft.chance(0.1):
            self.footer = stack([self.footer, clutter.print_marks(draft)], draft.font.size)
        self.rule = (
            clutter.typed_rule(draft, rng.choice("-=_*─")) if draft.chance(0.04) else Block()
        )
        self.top = draft.margin if draft.narrow else rng.uniform(20, 70)
        self.foot = draft.page_size[1] - rng.uniform(22, 50) - self.footer.height
        self.bottom = self.foot - draft.font.size * 2.5
        repeats = draft.chance(0.3) and header.block.height < self.bottom * 0.45
        self.running_head = header.block if repeats else self._short_head()
        self.pages: list[list[tuple[float, float, Block]]] = [[]]
        self.y = self.top
        if draft.chance(0.05):
            self.add(clutter.print_marks(draft))

    def add(self, *blocks: Block, sink: bool = False) -> None:
        """Add blocks with gaps between; `sink` moves them down, as on a preprinted form."""
        draft = self.draft
        if sink and not draft.narrow:
            spare = self.bottom - self.y - stack(blocks, draft.gap * 1.3).height
            self.y += max(spare, 0) * draft.rng.uniform(0.5, 0.95)
        for block in blocks:
            if block.height:
                if self.pages[-1] and not self.fits(block):
                    self.turn_page()
                self._put(block)
                self._put(self.rule if draft.chance(0.6) and self.fits(self.rule) else Block())
                self.y += draft.gap * draft.rng.uniform(0.5, 1.3)

    def fits(self, block: Block) -> bool:
        return self.y + block.height <= self.bottom

    def add_table(self, table: Table) -> None:
        draft = self.draft
        carries, repeats_header = draft.chance(0.4), draft.chance(0.8)
        reserve = draft.font.size * 5 if carries else 0
        if self.y + table.header.height + table.rows[0][0].height + reserve > self.bottom:
            self.turn_page()
        self._put(table.header)
        for index, (row, _) in enumerate(table.rows):
            if index and self.y + row.height + reserve > self.bottom:
                carried = table.note_row(draft.caption("carry_over"), table.rows[index - 1][1])
                self._put(carried if carries else Block())
                self.turn_page()
                self._put(table.header if repeats_header else Block())
                self._put(carried if carries else Block())
            self._put(row)
        self.y += draft.gap * draft.rng.choice((0.05, 0.3, 0.6, 1))

    def turn_page(self) -> None:
        self.pages.append([])
        self.y = self.top
        self._put(self.running_head)
        self.y += self.draft.gap

    def finish(self) -> list[Block]:
        draft, rng, count = self.draft, self.draft.rng, len(self.pages)
        width, height = draft.page_size
        foot = self.foot
        if draft.narrow or (count == 1 and draft.chance(0.1)):
            foot = min(foot, self.y + draft.gap)
        if draft.narrow:
            height = foot + self.footer.height + 3 * draft.font.size + draft.margin
        # A header that is taller than its paper pushes the footer down.
        foot = max(foot, *(place(parts).height for parts in self.pages))
        numbered = not draft.narrow and draft.chance(0.8 if count > 1 else 0.3)
        page_word = draft.value("page") if draft.chance(0.85) else []
        of = draft.value("of") + say(str(count)) if draft.chance(0.8) else []
        align, small = rng.choice((RIGHT, RIGHT, CENTRE, LEFT)), draft.font.scaled(0.85)
        number_y = rng.choice((self.top - small.size * 1.6, foot + self.footer.height + 3))
        blocks = []
        for number, parts in enumerate(self.pages, 1):
            parts.append((draft.margin, foot, self.footer))
            if numbered:
                counted = retagged(say(str(number)) + of, "page_number")
                label = paragraph(page_word + counted, small, draft.width)
                parts.append((draft.margin, number_y, within(label, draft.width, align)))
            if not draft.narrow and draft.chance(0.03):
                font = draft.font.scaled(rng.uniform(3, 6))
                mark = within(paragraph(stamp(draft), font, draft.width), width, CENTRE)
                parts.append((0.0, height * rng.uniform(0.25, 0.6), mark))
            # A word that is too long for its place widens the paper rather than leaving it.
            page = place(parts)
            blocks.append(Block(max(width, page.width), max(height, page.height), parts))
        return blocks

    def _put(self, block: Block) -> None:
        self.pages[-1].append((self.draft.margin, self.y, block))
        self.y += block.height

    def _short_head(self) -> Block:
        draft = self.draft
        pairs = [number_pair(draft), date_pair(draft)][: draft.rng.randint(0, 2)]
        name = draft.vendor_name() if draft.chance(0.5) else []
        halves = [
            paragraph(name, draft.font.bold(), draft.width * 0.45),
            lines([inline(draft, pair) for pair in pairs], draft.font, draft.width * 0.5),
        ]
        return spread(halves, draft.width, draft.font.size, draft.rng.choice((0.1, 1, 1)))
