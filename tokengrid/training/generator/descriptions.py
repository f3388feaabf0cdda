"""Sets each item's description, with its code and the sub-lines under it."""

from tokengrid.schema import item_tag
from tokengrid.training.generator.clutter import odd_pair
from tokengrid.training.generator.columns import product_codes
from tokengrid.training.generator.draft import Draft
from tokengrid.training.generator.forms import inline
from tokengrid.training.generator.layout import Block, Font, lines, paragraph, stack
from tokengrid.training.generator.sale import GOODS, Item
from tokengrid.training.generator.text import Text, expand, fill, in_row, retagged, say

_CODE_FORMS = ("[{code}] {name}", "{code} {name}", "{code} - {name}", "{name} ({code})")
_PRODUCT_FORMS = (
    *("{q} {u} x {p}", "{q} {u} @ {p}", "({q} {u} x {p})", "{q} x {p}"),
    *("{q} {u} à {p}", "{p} x {q} {u}", "{q} @ {p} / {u}"),
)
_FIGURES = ("%############", "??%######", "%###-##", "%#.#", "%#######")


def set_descriptions(draft: Draft, font: Font, width: float, has_code_column: bool) -> list[Block]:
    rng, tangible = draft.rng, draft.sale.trade in GOODS
    inside = not has_code_column and draft.chance(0.22 if tangible else 0.05)
    codes = product_codes(draft) if inside else [[] for _ in draft.sale.items]
    code_form = rng.choice((*_CODE_FORMS, None, None, None))  # None: on a captioned sub-line
    own_line, details = draft.chance(0.45), rng.choice((0, 0, 0, 0, 0.3, 0.9))
    periods = not tangible and draft.chance(0.12)
    bullet = "- " if own_line and draft.chance(0.15) else ""
    small, tag = font.scaled(rng.choice((1, 1, 0.9, 0.8))), draft.tag(item_tag("description"))
    product_form = rng.choice(_PRODUCT_FORMS)
    blocks = []
    for index, (item, code) in enumerate(zip(draft.sale.items, codes, strict=True)):
        period = " ".join(token.text for token in draft.period()) if periods else ""
        head, rest = (
            f"{item.name} {period}".strip(),
            item.continuation and bullet + item.continuation,
        )
        # Text on a line of its own is a note on the item, and no part of its name.
        name = say(head if own_line else f"{head} {rest}".strip(), tag)
        below = [say(rest, "row_note")] if own_line else []
        if code and code_form:
            name = fill(code_form, {"code": code, "name": name})
        elif code:
            below.append(inline(draft, (draft.caption("product_code", "columns"), code)))
        if draft.figures_in_text and (item.quantity != 1 or draft.chance(0.3)):
            figures = _figures(draft, item, product_form)
            name, below = (name, [figures, *below]) if own_line else (name + figures, below)
        if draft.chance(details):
            kind = rng.random()
            below += [
                retagged(_detail(draft, item, (kind + n / 2) % 1), "row_note")
                for n in range(rng.choice((1, 1, 2)))
            ]
        first = paragraph(in_row(name, index), font, width)
        blocks.append(stack([first, lines([in_row(text, index) for text in below], small, width)]))
    return blocks


def _figures(draft: Draft, item: Item, form: str) -> Text:
    notation, places = draft.notation, draft.sale.price_places
    parts = {
        "q": notation.number(item.quantity, item_tag("quantity")),
        "u": say(item.unit, item_tag("unit")),
        "p": notation.amount(item.price, item_tag("unit_price"), draft.marked, places),
    }
    return fill(form, parts)


def _detail(draft: Draft, item: Item, kind: float) -> Text:
    """A sub-line with numbers that are no charge; `kind` is a draw from 0 to 1."""
    rng, notation = draft.rng, draft.notation
    if item.discount and draft.priced and kind < 0.6:
        saving = notation.amount(item.amount - item.quantity * item.price, marked=draft.marked)
        return draft.caption("discount", rate=draft.percent(item.discount)) + saving
    if kind < (0.05 if draft.sale.trade in GOODS else 0.5):
        return inline(draft, (draft.caption("period") if kind < 0.2 else [], draft.period()))
    if kind > 0.9:
        return inline(draft, (draft.value("other_date"), draft.other_date()))
    caption = draft.language.goods["details"].any(rng)
    if caption in draft.language.columns["product_code"].options:
        caption = draft.inventor.words(1).title()  # a product code would be extracted
    if draft.chance(0.3):
        return inline(draft, odd_pair(draft))
    return inline(draft, (say(caption), say(expand(rng.choice(_FIGURES), rng))))
