"""Sets the block of totals and the summary of taxes."""

from decimal import Decimal

from tokengrid.schema import BACKGROUND
from tokengrid.training.generator.draft import Draft, Pair
from tokengrid.training.generator.forms import boxes, caption_left, inline, strip
from tokengrid.training.generator.layout import (
    LEFT,
    RIGHT,
    Block,
    grid,
    lines,
    paragraph,
    spread,
    stack,
)
from tokengrid.training.generator.sale import Tax
from tokengrid.training.generator.text import Text, fill, say


class Totals:
    """The lines from the sum of the items down to the amount due."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.sale = draft, draft.sale
        self.marked = draft.marked and draft.chance(0.8)  # else on the last lines only
        self.zero_lines = draft.chance(0.08)
        self.minus = -1 if draft.chance(0.6) else 1  # the sign that deductions are printed with
        several = len(self.sale.taxes) > 1
        self.has_summary = bool(self.sale.taxes) and draft.chance(0.5 if several else 0.13)
        self.tax_below = self.sale.tax_included and draft.chance(0.65)
        self.pairs = self._before_total()
        self.total_at = len(self.pairs)
        self.pairs += self._from_total()

    def block(self, width: float) -> Block:
        draft, font = self.draft, self.draft.font
        kind = draft.rng.random()
        if draft.boxed and width == draft.width and kind < 0.5:
            return boxes(draft, self.pairs, width)
        if kind < 0.1 and 2 < len(self.pairs) < 8 and width == draft.width and not draft.narrow:
            return strip(draft, self.pairs, width * draft.rng.uniform(0.7, 1))
        if kind < 0.17:
            texts = [inline(draft, pair) for pair in self.pairs]
            return lines(texts, font, width, draft.rng.choice((RIGHT, RIGHT, LEFT)))
        room = width - font.size * 13
        stress = font.scaled(draft.rng.choice((1, 1, 1.1, 1.25, 1.45))).bold()
        colons, side = draft.chance(0.6), draft.rng.choice((LEFT, RIGHT))
        rows, apart = [], draft.chance(0.3)
        widest = max(map(stress.measure, (value for _, value in self.pairs)))
        figure_width = min(widest + font.size * draft.rng.uniform(0, 4), width * 0.5)
        for index, (caption, value) in enumerate(self.pairs):
            face = stress if index in (self.total_at, len(self.pairs) - 1) else font
            caption = draft.with_colon(caption) if colons else caption
            figure = paragraph(value, face, width)
            if apart and value[0].tag == "currency":  # in a column of its own
                halves = [paragraph(part, face, width) for part in (value[:1], value[1:])]
                figure = spread(halves, max(figure_width, figure.width), 0)
            rows.append((paragraph(caption, face, room, side), figure))
        spare = width - sum(
            max(cell.width for cell in column) for column in zip(*rows, strict=True)
        )
        if spare < font.size:
            return caption_left(draft, self.pairs, font, width, RIGHT)
        gap = spare if kind > 0.87 else min(spare, font.size * draft.rng.uniform(1, 9))
        return grid(rows, (side, RIGHT), gap, font.size * draft.rng.choice((0, 0.2, 0.5, 0.9)))

    def summary(self, width: float) -> Block:
        """A table with a row for each rate: its base, its tax and perhaps their sum."""
        draft, sale, font = self.draft, self.sale, self.draft.font.scaled(0.92)
        if not self.has_summary:
            return Block()
        marked = self.marked and draft.chance(0.5)
        split = len({tax.name for tax in sale.taxes}) > 1
        whole = len(sale.taxes) == 1 and sale.taxes[0].base == sale.net

        def row(first: Text, base: Decimal, tax: Decimal, tax_tag: str, final: bool) -> list[Text]:
            gross_tag = "total" if final and base + tax == sale.total else BACKGROUND
            base_tag = "subtotal" if final else "tax_part_base"
            figures = ((base, base_tag), (tax, tax_tag), (base + tax, gross_tag))
            return [first, *(draft.notation.amount(n, tag, marked) for n, tag in figures)]

        header = [draft.caption("tax_rate", "columns"), draft.caption("tax_base")]
        header += [draft.caption("tax_amount", "columns"), draft.caption("gross_amount", "columns")]
        rows, named = [header], split or draft.chance(0.3)
        for tax in sale.taxes:
            first = say(tax.name if named else "") + draft.percent(tax.rate, "tax_part_rate")
            rows.append(row(first, tax.base, tax.amount, self._tax_tag(), whole))
        if not split and not sale.freight_untaxed and draft.chance(0.45):
            total = draft.plain_total()
            rows.append(row(total, sale.net, sale.tax, "tax", True))
        order = draft.rng.choice(((0, 1, 2), (1, 0, 2), (0, 2, 1), (0, 1, 2, 3), (1, 0, 2, 3)))
        room = width / len(order) - font.size
        cells = [
            [paragraph(texts[i], font, room if texts is header else width, RIGHT) for i in order]
            for texts in rows
        ]
        table = grid(cells, [RIGHT] * len(order), font.size * draft.rng.uniform(0.9, 2.5))
        heading = draft.caption("tax_summary") if draft.chance(0.4) else []
        return stack([paragraph(heading, font.bold(), width), table])

    def _line(self, key: str, amount: Decimal, tag: str = BACKGROUND, **values: Text) -> Pair:
        figure = self.draft.notation.amount(amount, tag, self.marked)
        return self.draft.caption(key, **values), figure

    def _tax_tag(self) -> str:
        return "tax" if len(self.sale.taxes) == 1 else "tax_part"

    def _tax_line(self, key: str, tax: Tax) -> Pair:
        draft = self.draft
        whole = len(self.sale.taxes) == 1 and tax.base == self.sale.net
        base = draft.notation.amount(
            tax.base, "subtotal" if whole else "tax_part_base", self.marked
        )
        rate = draft.percent(tax.rate, "tax_part_rate")
        caption, figure = self._line(
            key, tax.amount, self._tax_tag(), tax=say(tax.name), rate=rate, base=base
        )
        if len(self.sale.taxes) > 1 and not any("%" in token.text for token in caption):
            caption = caption + rate
        return caption, figure

    def _tax_lines(self, key: str) -> list[Pair]:
        draft, sale = self.draft, self.sale
        whole = self._line("tax_total", sale.tax, "tax")
        if not sale.taxes:
            return [whole] if self.zero_lines else []
        if self.has_summary and draft.chance(0.65):
            return [whole] if key == "tax" else []
        pairs = []
        with_bases = len(sale.taxes) > 1 and draft.chance(0.2)
        for tax in sale.taxes:
            if with_bases:
                caption, base = self._line("tax_base", tax.base, "tax_part_base")
                pairs.append((caption + draft.percent(tax.rate, "tax_part_rate"), base))
            pairs.append(self._tax_line(key, tax))
        return [*pairs, whole] if len(sale.taxes) > 1 and draft.chance(0.3) else pairs

    def _before_total(self) -> list[Pair]:
        draft, sale = self.draft, self.sale
        changes, carriage = [], []
        if sale.discount or (self.zero_lines and draft.chance(0.6)):
            rate = draft.percent(sale.discount_rate)
            changes.append(
                self._line("discount", self.minus * sale.discount, "discount", rate=rate)
            )
        if sale.freight or (self.zero_lines and draft.chance(0.7)):
            carriage.append(self._line("freight", sale.freight, "freight"))
        if sale.insurance:
            carriage.append(self._line("insurance", sale.insurance, "insurance"))
        if not sale.freight_untaxed:
            changes, carriage = changes + carriage, []
        pairs, net = [], self._line("subtotal", sale.net, "subtotal")
        if draft.chance(0.06) and sale.tax:  # a plain "Total" that is net
            net = draft.plain_total(), net[1]
        if sale.tax_included:
            if changes or draft.chance(0.3):
                pairs += [self._line("goods_total", sale.goods), *changes]
            if not self.tax_below:
                pairs += [net, *self._tax_lines("tax")]
        else:
            if changes or carriage or draft.chance(0.04):
                pairs += [self._line("goods_total", sale.goods, "subtotal"), *changes]
                pairs += [net] if sale.taxes and not carriage and draft.chance(0.55) else []
            elif draft.chance(0.95 if sale.tax else 0.55):
                pairs.append(net)
            pairs += self._tax_lines("tax") + carriage
        return [*pairs, self._line("rounding", sale.rounding)] if sale.rounding else pairs

    def _from_total(self) -> list[Pair]:
        draft, sale = self.draft, self.sale
        marked = draft.marked or draft.chance(0.4)
        steps = []
        if sale.withheld:
            steps.append(self._line("withholding", self.minus * sale.withheld, "withholding_tax"))
        if sale.earlier_balance:
            steps.append(self._line("previous_balance", sale.earlier_balance, "previous_balance"))
        if sale.paid or (draft.kind == "invoice" and draft.chance(0.06)):
            caption, figure = self._line("paid", self.minus * sale.paid, "paid")
            steps.append((caption + (draft.other_date() if draft.chance(0.15) else []), figure))
        asked = draft.kind == "invoice" and not steps and draft.chance(0.25)
        caption = draft.caption("amount_due" if asked else "total")
        if draft.chance(0.08 if marked else 0.45):
            form = draft.rng.choice(("{c}", "({c})"))
            caption = caption + fill(form, {"c": draft.currency()})
        figure, notation = draft.total(marked), draft.notation
        if marked and not notation.mark.isalpha() and draft.chance(0.1):
            figure += say(notation.currency, "currency")
        pairs = [(caption, figure)]
        if self.tax_below:
            pairs += self._tax_lines("tax_included")
            if draft.chance(0.4):
                net = self._line("subtotal", sale.net, "subtotal")
                pairs.insert(draft.rng.choice((1, len(pairs))), net)
        pairs += steps
        settled = sale.paid == sale.total and draft.chance(0.2)
        if (steps and not settled) or (
            draft.kind == "invoice" and not asked and draft.chance(0.12)
        ):
            pairs.append((draft.caption("amount_due"), draft.amount_due(marked)))
        return pairs
