"""What an e-invoice's XML says, whatever its syntax."""

from msgspec import Struct

from tokengrid.result import DocumentType, Field


class EInvoice(Struct, frozen=True, omit_defaults=True):
    """Fields and columns have their default names. `broken` XML says nothing else.

    `fields` holds no account, since the pages may decide among several.
    """

    document_type: DocumentType = "invoice"
    fields: dict[str, Field] = {}
    line_items: list[dict[str, Field]] = []
    taxes: list[dict[str, Field]] = []
    attached: bool = False
    broken: bool = False
    accounts: list[dict[str, Field]] = []  # `iban` and `bic` of each account to pay into
    debited_iban: str = ""  # the buyer's own, for a direct debit
    mentions: list[str] = []  # every short text outside the rows, of attached XML only

    @property
    def is_full(self) -> bool:
        """Every profile but MINIMUM breaks down the tax, and then states all of its sums too."""
        return bool(self.taxes)
