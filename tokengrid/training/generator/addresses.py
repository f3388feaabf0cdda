"""Sets the blocks that name the vendor, the buyer and the place of delivery."""

from dataclasses import replace

from tokengrid.training.generator.clutter import odd_code
from tokengrid.training.generator.draft import Draft, Pair
from tokengrid.training.generator.forms import boxes, caption_left, inline
from tokengrid.training.generator.layout import LEFT, Block, beside, lines, paragraph, stack
from tokengrid.training.generator.parties import Party
from tokengrid.training.generator.text import Text, join, retagged, say

SEPARATORS = (",", ",", "·", "•", "|", "-", "–", "/", "")
_WAYS = {"phone": "phone", "fax": "phone", "email": "web_address", "web": "web_address"}


def address_lines(party: Party, tag: str) -> list[Text]:
    value = ", ".join(party.address)
    return [say(line, tag, value) for line in party.address]


def vendor_line(draft: Draft) -> Text:
    """The vendor's name and address on one line."""
    parts = [draft.vendor_name(), *address_lines(draft.vendor, "vendor_address")]
    return join(parts, draft.rng.choice(SEPARATORS))


def contact_pairs(draft: Draft, party: Party, share: float) -> list[Pair]:
    """Each way to reach a party, with probability `share`."""
    ways = {"phone": party.phone, "email": party.email, "web": party.web}
    if draft.chance(0.25):
        ways = {"phone": party.phone, "fax": draft.inventor.phone()} | ways
    bare = draft.chance(0.35)
    return [
        ([] if bare and key != "fax" else draft.caption(key), say(value, _WAYS[key]))
        for key, value in ways.items()
        if draft.chance(share)
    ]


def logo(draft: Draft, width: float, align: float, full_name: bool) -> Block:
    """The name in large type. Its first word alone is background: the name stands elsewhere."""
    rng, vendor = draft.rng, draft.vendor
    if not full_name and (vendor.brand == vendor.name or draft.chance(0.6)):
        picture = Block(height=rng.uniform(15, 60))  # which has no words
        below = slogan(draft) if draft.chance(0.2) else []
        font = draft.font.scaled(rng.uniform(1, 1.6))
        return stack([picture, paragraph(below, font, width, align)])
    name = draft.vendor_name() if full_name else say(vendor.brand.split()[0])
    font = draft.font.scaled(rng.uniform(1.3, 1.6 if draft.narrow else 2.7)).bold()
    below = slogan(draft) if draft.chance(0.3) else []
    parts = [paragraph(name, font, width, align), paragraph(below, draft.font, width, align)]
    return stack(parts, align=align)


def slogan(draft: Draft) -> Text:
    """A slogan or a line of business, which may read much like a name."""
    names, rng = draft.language.names, draft.rng
    trades = rng.choice((" ", " & ", " - ", ", ")).join(names["trades"].any(rng) for _ in range(2))
    words = rng.choice((names["slogans"].any(rng), trades, draft.inventor.words(3).capitalize()))
    return say(words.upper() if draft.chance(0.2) else words, "slogan")


class PartyBlocks:
    """The parties of one document, in one style."""

    def __init__(self, draft: Draft, logo_names_vendor: bool, as_form: bool) -> None:
        self.draft = draft
        self.vendor_unnamed = logo_names_vendor and draft.chance(0.55)
        self.as_form = as_form
        self.form_style = draft.rng.random()
        self.heading_left, self.heading_runs_in = draft.chance(0.14), draft.chance(0.3)
        self.heading_font = draft.font.scaled(draft.rng.uniform(0.8, 1.25)).bold()
        self.heading_gap = draft.font.size * draft.rng.choice((0, 0, 0.3, 0.8))

    def vendor(self, width: float, align: float, headed: bool) -> Block:
        draft = self.draft
        extras = contact_pairs(draft, draft.vendor, draft.rng.choice((0, 0.4, 0.7, 0.9)))
        if draft.chance(0.5):
            extras.insert(draft.rng.choice((0, len(extras))), draft.tax_id("vendor"))
        if draft.chance(0.15):
            extras.insert(draft.rng.randint(0, len(extras)), ([], draft.register()))
        if draft.iban and draft.chance(0.1):
            extras.append((draft.caption("iban"), draft.iban))
        return self._block(draft.vendor, "vendor", extras, width, align, headed)

    def buyer(self, width: float, align: float, headed: bool) -> Block:
        draft = self.draft
        extras = contact_pairs(draft, draft.buyer, draft.rng.choice((0, 0, 0, 0.6)))[:2]
        if draft.chance(0.05 if draft.buyer.is_person else 0.42):
            caption, tax_id = draft.tax_id("buyer")
            caption = draft.caption("buyer_tax_id") if draft.chance(0.15) else caption
            extras.insert(draft.rng.choice((0, len(extras))), (caption, tax_id))
            if draft.chance(0.25):
                extras.insert(draft.rng.randint(0, 1), ([], draft.register()))
        if draft.chance(0.08):
            extras.append((draft.caption("customer_number"), draft.customer_number))
        return self._block(draft.buyer, "buyer", extras, width, align, headed)

    def window(self, width: float, sender: bool) -> Block:
        """The buyer as an envelope's window shows it, under a tiny line that names the sender."""
        draft = self.draft
        tiny = replace(draft.font, size=draft.rng.uniform(5.5, 7.5))
        line = paragraph(vendor_line(draft) if sender else [], tiny, width * 1.1)
        return stack([line, self.buyer(width, LEFT, False)], tiny.size * draft.rng.uniform(0.2, 2))

    def ship_to(self, width: float, align: float) -> Block:
        draft, party = self.draft, self.draft.buyer
        if draft.chance(0.55):
            name = party.name if draft.chance(0.5) else draft.inventor.person()
            party = replace(party, name=name, address=draft.inventor.address(), has_country=False)
        return self._block(party, "ship_to", [], width, align, headed=True)

    def third_party(self, width: float, align: float) -> Block:
        """A carrier, agent or party to notify, set like those that matter."""
        draft = self.draft
        party = draft.inventor.party(is_vendor=True, has_country=draft.chance(0.5))
        key = draft.rng.choice(("shipping_method", "bank", "contact"))
        heading = draft.with_colon(draft.unrelated_caption(key))
        body = [say(line, "other_party") for line in (party.name, *party.address)]
        parts = [
            paragraph(heading, self.heading_font, width, align),
            lines(body, draft.font, width, align),
        ]
        return stack(parts, self.heading_gap, align)

    def _block(
        self,
        party: Party,
        role: str,
        extras: list[Pair],
        width: float,
        align: float,
        headed: bool,
    ) -> Block:
        draft, font = self.draft, self.draft.font
        name = say(party.name, f"{role}_name")
        if role == "vendor" and self.vendor_unnamed and not headed and not self.as_form:
            name = []
        address = address_lines(party, f"{role}_address")
        caption = draft.with_colon(draft.caption(role)) if headed or self.as_form else []
        heading = paragraph(caption, self.heading_font, width, align)
        if self.as_form:
            pairs = self._form(party, name, address) + extras
            if self.form_style > 0.75:  # the role is the name's caption
                pairs[0], heading = (draft.caption(role), name), Block()
            elif self.form_style < 0.4:
                code = odd_code(draft) if draft.chance(0.5) else draft.other_number()
                pairs.insert(draft.rng.choice((0, 0, 1)), (draft.caption("number"), code))
            form = (
                boxes(draft, pairs, width)
                if draft.boxed
                else caption_left(draft, pairs, font, width)
            )
            return stack([heading, form], self.heading_gap)
        sideways = self.heading_left and 0 < heading.width < width * 0.35
        if sideways:
            width, align = width - heading.width - font.size, LEFT
        large = role == "vendor" and not headed and draft.chance(0.45)
        name_font = font.scaled(draft.rng.uniform(1.1, 1.9) if large else 1).bold()
        details = [inline(draft, pair) for pair in extras]
        if draft.chance(0.4 if role == "vendor" and width > draft.width * 0.6 else 0.1):
            separator = draft.rng.choice(SEPARATORS)
            address, details = [join(address, separator)], [join(details, separator)]
        before, after = self._contact(party, role)
        if sideways and self.heading_runs_in and not before:
            heading, name, sideways = Block(), caption + name, False
        body = [
            paragraph(before, font, width, align),
            paragraph(name, name_font, width, align),
            lines([after, *address], font, width, align),
            Block(height=font.size * draft.rng.choice((0, 0, 0.5, 1.2)) if extras else 0),
            lines(details, font, width, align),
        ]
        if sideways:
            return beside([heading, stack(body)], font.size)
        return stack([heading, stack(body, align=align)], self.heading_gap, align)

    def _contact(self, party: Party, role: str) -> tuple[Text, Text]:
        """A person or department, to stand before and after a company's name."""
        draft = self.draft
        if party.is_person and role != "vendor" and draft.chance(0.2):
            return draft.value("attention"), []
        if party.is_person or not draft.chance(0.2 if role == "vendor" else 0.33):
            return [], []
        if role == "vendor":
            return [], draft.person() if draft.chance(0.4) else slogan(draft)
        if draft.chance(0.2):
            return [], retagged(draft.value("department"), "slogan")
        prefix = draft.value("attention") if draft.chance(0.55) else []
        contact = prefix + draft.person()
        return (contact, []) if draft.chance(0.25) else ([], contact)

    def _form(self, party: Party, name: Text, address: list[Text]) -> list[Pair]:
        draft = self.draft
        pairs = [(draft.caption("name"), name)]
        country = [(draft.caption("country"), address.pop())] if party.has_country else []
        if draft.boxed:  # each line has a box: street, district, town
            further = [draft.unrelated_caption("city") for _ in address[1:]]
            pairs += zip([draft.caption("address"), *further], address, strict=False)
        elif 0.5 < self.form_style < 0.9:
            pairs += zip([draft.caption("address"), *[[]] * len(address)], address, strict=False)
        elif len(address) < 2 or self.form_style > 0.35:
            pairs.append((draft.caption("address"), join(address, ",")))
        else:
            pairs.append((draft.caption("street"), join(address[:-1], ",")))
            pairs.append((draft.caption("city"), address[-1]))
            if len(address[-1]) > 1 and self.form_style < 0.15:  # postcode or state on its own
                pairs[-1:] = [
                    (draft.caption("city"), address[-1][:-1]),
                    (draft.unrelated_caption("city"), address[-1][-1:]),
                ]
        pairs += country
        if draft.chance(0.4):
            pairs.append((draft.caption("contact"), draft.person()))
        return pairs
