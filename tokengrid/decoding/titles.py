"""What a document is, by its heading and by what it says of itself."""

import re
from typing import Final

from tokengrid.decoding import weights
from tokengrid.decoding.legend import Legend
from tokengrid.decoding.spans import Chosen, Spans, Words
from tokengrid.result import DocumentType
from tokengrid.schema import Role

TITLES: Final[dict[str, DocumentType]] = {
    Role.INVOICE_TITLE: "invoice",
    Role.CREDIT_NOTE_TITLE: "credit_note",
    Role.RECEIPT_TITLE: "receipt",
    Role.PRO_FORMA_TITLE: "pro_forma",
    Role.REMINDER_TITLE: "reminder",
    Role.STATEMENT_TITLE: "statement",
    Role.OTHER_TITLE: "other",
}

# These name the invoice that they announce or repeat, often in a heading of its own.
_ABOUT_AN_INVOICE: Final = ("pro_forma", "reminder")
_DUPLICATE: Final = re.compile(r"dupli[ck]|[ck]opi|copy|reprint|zweitschrift", re.IGNORECASE)
_FIRST_PRINT: Final = re.compile(
    r"ori?gi?n|orygin|customer|client|kunde|buyer|recipient|guest", re.IGNORECASE
)


def document_type(words: Words, spans: Spans, header: Chosen, legend: Legend) -> DocumentType:
    """The likeliest heading on the first page that has one. A negative total makes a credit."""
    titles = [
        (
            -words.pages[span.indices[0]],
            kind in _ABOUT_AN_INVOICE and span.score > weights.SURE_TITLE,
            span.score,
            kind,
        )
        for role, kind in TITLES.items()
        for span in spans.get(role, ())
        if span.score > weights.LIKELY
    ]
    kind: DocumentType = max(titles)[3] if titles else "invoice"
    if kind not in ("invoice", "credit_note"):
        return kind
    total = header.get(Role.TOTAL)
    if not header or (total is None and Role.TOTAL in legend.fields):
        return "other"
    return "credit_note" if total is not None and (total.number or 0.0) < 0 else kind


def cautions(words: Words, spans: Spans) -> list[str]:
    """The review reasons that a document's own marks give."""
    reasons: list[str] = []
    if any(span.score > weights.LIKELY for span in spans.get(Role.DISCLAIMER, ())):
        reasons.append("disclaimer")
    marks = [
        words.text(s.indices) for s in spans.get(Role.COPY_MARK, ()) if s.score > weights.LIKELY
    ]
    if any(map(_DUPLICATE.search, marks)) and not any(map(_FIRST_PRINT.search, marks)):
        reasons.append("copy")
    return reasons
