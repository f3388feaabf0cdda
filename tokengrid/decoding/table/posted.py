"""The tax that a folio posts night by night as rows, and may never sum up."""

import re
from collections import Counter
from typing import Final

from tokengrid.decoding import weights
from tokengrid.decoding.header.totals import summed
from tokengrid.decoding.spans import Candidate
from tokengrid.decoding.table.line_item import LineItem, sum_of
from tokengrid.schema import Role

_TAX: Final = re.compile(r"\b(?:tax(?:es?)?|vat|[ghpq]st|tps|tv[aq]|iva|mwst|btw|moms)\b", re.I)


def posted_tax(items: list[LineItem]) -> Candidate | None:
    """The sum of the rows that are named as a tax and recur. It is doubtful: levies look alike."""
    named = [
        (text.text, amount)
        for item in items
        if (text := item.cells.get(Role.ITEM_DESCRIPTION))
        and (amount := item.cells.get(Role.ITEM_AMOUNT))
        and amount.number
        and _TAX.search(text.text)
    ]
    if len(named) < 2 or max(Counter([text for text, _ in named]).values()) < 2:
        return None
    tax, charged = summed([amount for _, amount in named]), sum_of(items).total
    is_plausible = charged and 0 < (tax.number or 0.0) / charged <= weights.MOST_TAX_SHARE
    return tax.scored(weights.POSTED_TAX_SCORE) if is_plausible else None
