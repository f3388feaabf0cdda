"""What a document is, by its heading and by what it says of itself."""

import re
from typing import Final

from tokengrid.decoding import weights
from tokengrid.decoding.legend import Legend
from tokengrid.decoding.spans import Chosen, Span, Spans, Words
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
_DUPLICATE: Final = re.compile(
    r"\b(?:dupli[ck]a(?:t[aeo]?|do)|\w*kopi[aeo]?|c[oó]pi[ae]|copy|reprint|zweitschrift)\b",
    re.IGNORECASE,
)
_ORIGINAL: Final = re.compile(r"\b(?:origin[ae]+le?|oryginał)\b", re.IGNORECASE)
_OWN_COPY: Final = re.compile(r"customer|client|kunde|buyer|recipient|guest", re.IGNORECASE)
_DENIAL: Final = re.compile(
    r"\b(?:not?|only|void|keine?|nicht|nur|pas|non|sans|n[aã]o|se[mn]|sin|senza|niet|geen|nie"
    r"|nen[ií]|inte|ej|ikke|ei|nem|nu|değil\w*|pro.?forma)\b",
    re.IGNORECASE,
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
    if any(_is_disclaimer(words, span) for span in spans.get(Role.DISCLAIMER, ())):
        reasons.append("disclaimer")
    likely = [span for span in spans.get(Role.COPY_MARK, ()) if span.score > weights.LIKELY]
    marks = " ".join([words.text(span.indices) for span in likely])
    if _DUPLICATE.search(marks) and not _OWN_COPY.search(marks):
        # An original among the pages is often printed too plainly to be tagged.
        is_alone = words.pages[0] == words.pages[-1]
        if not _ORIGINAL.search(marks if is_alone else " ".join(words.texts)):
            reasons.append("copy")
    return reasons


def _is_disclaimer(words: Words, span: Span) -> bool:
    if span.score < weights.LEAST_DISCLAIMER:
        return False
    is_sure = span.score > weights.SURE_DISCLAIMER and len(span.indices) > 2
    return is_sure or _DENIAL.search(words.text(span.indices)) is not None
