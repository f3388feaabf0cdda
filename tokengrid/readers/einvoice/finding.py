"""Finds an e-invoice in a file or among a PDF's attachments."""

import codecs
import json
import re

from tokengrid.errors import DocumentError
from tokengrid.readers.einvoice.invoice import EInvoice

_HEAD_BYTES = 16_384
_ROOT = re.compile(
    r"<([\w.-]+:)?((SelfBilled)?(Invoice|CreditNote)|CrossIndustry(Invoice|Document)"
    r"|StandardBusinessDocument|FatturaElettronica)[\s>]"
)


def read_xml(data: bytes) -> EInvoice | None:
    """None if this is no e-invoice. Raises `DocumentError` for one that cannot be read."""
    return _read(data, attached=False) if _looks_like_invoice(data) else None


def read_attached(pdf: bytes) -> EInvoice | None:
    """The e-invoice of a Factur-X or ZUGFeRD file, or None for any other PDF."""
    from tokengrid.readers.containers import attachments

    with attachments.with_attachments(pdf) as document:
        if document is None:
            return None
        candidates = [
            (not attachments.is_invoice_name(name), name.lower(), index)
            for index, name in enumerate(attachments.attachment_names(document))
            if name.lower().endswith(".xml")
        ]
        found = None
        for has_other_name, _, index in sorted(candidates):
            try:
                data = attachments.attachment_content(document, index)
                if not has_other_name or _looks_like_invoice(data):
                    return _read(data, attached=True)
            except DocumentError:
                found = EInvoice(attached=True, broken=True)
        return found


def _looks_like_invoice(data: bytes) -> bool:
    head = data[:_HEAD_BYTES].decode(json.detect_encoding(data), errors="replace")
    return head.lstrip().startswith("<") and bool(_ROOT.search(head))


def _read(data: bytes, attached: bool) -> EInvoice:
    from tokengrid.readers.einvoice.contents import read_contents
    from tokengrid.readers.einvoice.parsing import parse

    # Templates often leave a blank line before the declaration, which XML forbids.
    return read_contents(*parse(data.removeprefix(codecs.BOM_UTF8).lstrip()), attached)
