"""Sets a document's title and the numbers and dates that identify it, among look-alikes."""

from tokengrid.training.generator.clutter import odd_pair
from tokengrid.training.generator.draft import Draft, Pair
from tokengrid.training.generator.forms import boxes, inline, listed, strip
from tokengrid.training.generator.layout import LEFT, RIGHT, Block, paragraph, spread, stack
from tokengrid.training.generator.text import Text, glue, join, retagged, say, untagged

# Their values are extracted, so a caption of arbitrary words would teach a guess.
_RETURNED = ("customer_number", "delivery_date", "period", "terms")


def title_words(draft: Draft) -> Text:
    """The words that name the kind of document."""
    name = draft.kind if draft.document_type == "other" else draft.document_type
    return retagged(draft.caption(f"{name}_title"), f"{draft.document_type}_title")


def stamp(draft: Draft) -> Text:
    """A word such as "Paid", or the mark of a copy."""
    if draft.chance(0.4):
        return retagged(draft.value("duplicate"), "copy_mark")
    return draft.value("stamp")


def number_pair(draft: Draft) -> Pair:
    if not draft.numbered:
        return draft.caption("customer_number"), draft.customer_number
    if draft.document_type == "other" or (draft.document_type == "receipt" and draft.chance(0.7)):
        return untagged(title_words(draft)) + draft.caption("number")[:1], draft.number
    return draft.caption(f"{draft.kind}_number"), draft.number


def date_pair(draft: Draft) -> Pair:
    if draft.kind == "invoice":
        return draft.caption("invoice_date"), draft.issued
    return draft.styled(say(draft.language.columns["date"].options[0])), draft.issued


class References:
    """Decides where the number and the date stand, and sets the blocks that hold them."""

    def __init__(self, draft: Draft) -> None:
        self.draft, rng = draft, draft.rng
        self.number_at = rng.choices(("list", "title", "subtitle", "prose"), (62, 26, 11, 1))[0]
        self.date_at = "place" if draft.chance(0.14) else "list"
        if not draft.numbered or (draft.kind != "invoice" and self.number_at in ("list", "prose")):
            self.number_at = "list"
        elif self.number_at == "prose" or (self.number_at != "list" and draft.chance(0.22)):
            self.date_at = self.number_at
        self.pairs = self._pairs()

    def title(self, width: float, align: float) -> Block:
        draft, rng = self.draft, self.draft.rng
        if draft.document_type == "invoice" and self.number_at == "list" and draft.chance(0.08):
            return Block()
        title, subtitle = title_words(draft), []
        if draft.chance(0.4):
            title = [token._replace(text=token.text.upper()) for token in title]
        if draft.chance(0.03):
            title = draft.vendor_name() + title
        elif draft.chance(0.05):  # a kind of invoice that no vocabulary has
            title = say(draft.inventor.words(1).title()) + title
        if self.number_at == "title":
            title += self._numbered(bare=0.45)
        elif self.number_at == "subtitle":
            subtitle = self._numbered(bare=0.15)
        elif draft.chance(0.06):
            subtitle = stamp(draft)
        largest = 1.8 if self.number_at == "title" or draft.narrow else 3.0
        font = draft.font.scaled(rng.uniform(1.0, largest)).bold()
        parts = [
            paragraph(title, font, width, align),
            paragraph(subtitle, draft.font.scaled(rng.uniform(1, 1.4)), width, align),
        ]
        return stack(parts, draft.font.size * rng.uniform(0, 0.6), align)

    def _numbered(self, bare: float) -> Text:
        draft = self.draft
        prefix = [] if draft.chance(bare) else draft.value("number")
        if prefix and prefix[0].text == "#" and draft.chance(0.7):
            text = glue(prefix, draft.number)
        else:
            text = (draft.with_colon(prefix) if draft.chance(0.3) else prefix) + draft.number
        return text + (
            draft.value("dated") + draft.issued if self.date_at == self.number_at else []
        )

    def place_and_date(self) -> Text:
        draft = self.draft
        if self.date_at != "place":
            return []
        place = say(draft.inventor.town()) if draft.chance(0.65) else []
        return join([place, draft.issued], "," if draft.chance(0.8) else "")

    def block(self, width: float, align: float, half: bool) -> Block:
        """Take the remaining pairs, or the first half of them, and set them."""
        draft = self.draft
        count = (len(self.pairs) + 1) // 2 if half else len(self.pairs)
        pairs, self.pairs = self.pairs[:count], self.pairs[count:]
        if not pairs:
            return Block()
        kind = draft.rng.random()
        if draft.boxed:
            return boxes(draft, pairs, width)
        if width < draft.width * 0.7 or draft.narrow:
            in_strip = kind < 0.16 and len(pairs) < 7 and width > 17 * draft.font.size
            return strip(draft, pairs, width) if in_strip else listed(draft, pairs, width, align)
        if kind < 0.42:
            return strip(draft, pairs, width)
        if kind < 0.47:
            line = join([inline(draft, pair) for pair in pairs], draft.rng.choice("|-,"))
            return paragraph(line, draft.font, width)
        if kind < 0.72 and len(pairs) > 2:
            middle, state = (len(pairs) + 1) // 2, draft.rng.getstate()
            left = listed(draft, pairs[:middle], width * 0.47, LEFT)
            draft.rng.setstate(state)  # the same draws give both columns the same style
            right = listed(draft, pairs[middle:], width * 0.47, LEFT)
            return spread([left, right], width, draft.font.size, draft.rng.uniform(0.4, 1))
        return listed(draft, pairs, width * 0.7, align if align == RIGHT else LEFT)

    def _pairs(self) -> list[Pair]:
        draft, rng = self.draft, self.draft.rng
        if draft.kind == "letter":
            return self._look_alikes()[:2]
        first = []
        if self.number_at == "list" or draft.chance(0.15):
            caption, number = number_pair(draft)
            first.append((caption, glue(say("#"), number) if draft.chance(0.05) else number))
        if self.date_at == "list":
            caption, day = date_pair(draft)
            caption = say(draft.inventor.town()) if draft.chance(0.03) else caption
            clock = f"{rng.randint(0, 23):02}:{rng.randint(0, 59):02}" if draft.chance(0.05) else ""
            first.insert(0 if draft.chance(0.25) else len(first), (caption, day + say(clock)))
        rest = self._look_alikes()
        if draft.chance(0.33):
            dated = draft.value("dated") + draft.other_date() if draft.chance(0.12) else []
            rest.append((draft.caption("purchase_order"), draft.order + dated))
        rest += self._payment_pairs() if draft.kind == "invoice" else []
        if draft.priced and draft.chance(0.08):
            rest.append((draft.caption("currency"), draft.currency()))
        if draft.chance(0.08):
            rest.append(draft.tax_id("vendor"))
        if draft.chance(0.09):
            rest.append((draft.caption("buyer_tax_id"), draft.tax_id("buyer")[1]))
        if draft.chance(0.03):
            rest.append((draft.caption("buyer"), say(draft.buyer.name, "buyer_name")))
        rng.shuffle(rest)
        if draft.kind == "invoice" and draft.chance(0.55):
            due = (draft.caption("due_date"), draft.due)
            rest.insert(rng.choice((0, 0, len(rest), rng.randint(0, len(rest)))), due)
        if draft.kind == "invoice" and draft.chance(0.11):
            rest.append((draft.caption("amount_due"), draft.amount_due()))
        elif draft.priced and draft.chance(0.03):
            rest.append((draft.caption("total"), draft.total()))
        if draft.chance(0.3):
            for pair in first:
                rest.insert(rng.randint(0, min(len(rest), 3)), pair)
            return rest
        return first + rest

    def _payment_pairs(self) -> list[Pair]:
        draft, pairs = self.draft, []
        if draft.chance(0.2 if draft.country.references else 0.04):
            pairs.append((draft.caption("payment_reference"), draft.reference))
        if draft.iban and draft.chance(0.04):
            pairs.append((draft.caption("iban"), draft.iban))
        return pairs

    def _look_alikes(self) -> list[Pair]:
        draft = self.draft
        busy = draft.rng.choice((0.0, 0.5, 1.0, 1.0, 1.5, 2.5))
        makers = (
            ("customer_number", 0.45 * draft.numbered, lambda: draft.customer_number),
            ("other_number", 0.25 if draft.numbered else 0.7, draft.other_number),
            ("other_number", 0.1, draft.other_number),
            ("delivery_date", 0.22, lambda: draft.other_date("delivery_date")),
            ("other_date", 0.18, draft.other_date),
            ("other_date", 0.05, draft.other_date),
            ("period", 0.12, draft.period),
            ("contact", 0.2, draft.person),
            ("terms", 0.22, draft.terms),
            ("payment_method", 0.15, lambda: draft.value("payment_method_value")),
            ("shipping_method", 0.09, lambda: draft.value("shipping_method_value")),
            ("phone", 0.05, lambda: say(draft.vendor.phone, "phone")),
            ("email", 0.05, lambda: say(draft.vendor.email, "web_address")),
            ("page", 0.07, lambda: say("1", "page_number")),
            ("purchase_order", 0.04, list),  # a caption with nothing after it
            ("other_number", 0.04, list),
        )
        pairs: list[Pair] = [
            (draft.caption(key) if key in _RETURNED else draft.unrelated_caption(key), make())
            for key, share, make in makers
            if draft.chance(share * busy)
        ]
        if draft.chance(0.2):
            pairs += [odd_pair(draft) for _ in range(draft.rng.choice((1, 1, 2, 4)))]
        if draft.kind == "credit_note" and draft.chance(0.7):
            pairs.append((draft.caption("original_invoice"), draft.other_number()))
        if draft.kind == "quote" and draft.chance(0.7):
            pairs.append((draft.caption("valid_until"), retagged(draft.due, "other_date")))
        return pairs
