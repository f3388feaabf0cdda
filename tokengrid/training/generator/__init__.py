"""A seeded generator of labelled invoices: words and boxes, with no rendering.

>>> example = generate(seed=7, language="en")
>>> example.document_type
'invoice'
"""

from random import Random

from tokengrid.document import Document, Page, Word
from tokengrid.schema import DEFAULT_SCHEMA, item_tag
from tokengrid.training.example import NO_ROW, Example
from tokengrid.training.generator.draft import Draft
from tokengrid.training.generator.language import languages, load_language
from tokengrid.training.generator.pages import set_pages
from tokengrid.training.generator.text import Token

__all__ = ["generate", "languages"]

_AROUND_A_MARK = "0123456789.,'’-−()"


def generate(seed: int, language: str | None = None) -> Example:
    """One document, the same for the same arguments in any process. Not for several threads.

    The language is drawn by the weights in the language files unless it is given.
    """
    rng = Random(seed)
    if language is None:
        weights = [load_language(code).weight for code in languages()]
        (language,) = rng.choices(languages(), weights)
    draft = Draft(rng, language)
    pages, tokens = [], []
    for block in set_pages(draft):
        placed = list(block.flatten())
        words = [Word(token.text, box) for token, box in placed]
        pages.append(Page(block.width, block.height, words))
        tokens.append([token for token, _ in placed])
    printed = [token for page in tokens for token in page]
    return Example(
        document=Document(pages),
        tags=[[token.tag for token in page] for page in tokens],
        rows=[[token.row for token in page] for page in tokens],
        fields=_fields(draft, printed),
        line_items=line_items_of(printed),
        document_type=draft.document_type,
    )


def _fields(draft: Draft, printed: list[Token]) -> dict[str, str]:
    values = {token.tag: token.value for token in printed}
    notation, sale = draft.notation, draft.sale
    # Of a sum of goods and a net total, which share a tag, the net total is the subtotal.
    net = notation.value(sale.net)
    if any(token.tag == "subtotal" and token.value == net for token in printed):
        values["subtotal"] = net
    if "tax_part" in values:
        values["tax"] = notation.value(sale.tax)
    mark = notation.mark.strip(_AROUND_A_MARK)
    if any(t.text != mark and t.text.strip(_AROUND_A_MARK) == mark for t in printed):
        values["currency"] = notation.currency  # printed only as a symbol on amounts
    return {name: values[name] for name in DEFAULT_SCHEMA.fields if name in values}


def line_items_of(printed: list[Token]) -> list[dict[str, str]]:
    """The values of each row, read off the labelled words."""
    rows: dict[int, dict[str, str]] = {}
    for token in printed:
        if token.row != NO_ROW:
            rows.setdefault(token.row, {})[token.tag.removeprefix(item_tag(""))] = token.value
    return [rows[row] for row in sorted(rows)]
