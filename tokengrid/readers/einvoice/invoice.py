"""What an e-invoice's XML says, whatever its syntax."""

from msgspec import Struct

from tokengrid.result import DocumentType, Field


class EInvoice(Struct, frozen=True, omit_defaults=True):
    """Fields and columns have their default names. `broken` XML says nothing else."""

    document_type: DocumentType = "invoice"
    fields: dict[str, Field] = {}
    line_items: list[dict[str, Field]] = []
    taxes: list[dict[str, Field]] = []
    attached: bool = False
    broken: bool = False
    accounts: list[dict[str, Field]] = []  # `iban` and `bic` of each account that may be paid into
    mentions: list[str] = []  # every short text outside the rows, of attached XML only
