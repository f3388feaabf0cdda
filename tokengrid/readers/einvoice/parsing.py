"""From bytes to the invoice's element and its syntax. Nothing is fetched or expanded."""

import re
from typing import Any, TypeAlias

from lxml import etree

from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.readers.einvoice.cii import CII, RENAMED_TAGS
from tokengrid.readers.einvoice.syntax import Syntax
from tokengrid.readers.einvoice.ubl import UBL
from tokengrid.readers.limits import require_at_most

Element: TypeAlias = Any  # lxml has no type annotations

MAX_TAGS = 4_000_000

_SYNTAXES = (
    (re.compile(r"\{urn:oasis:names:specification:ubl:.*\}(SelfBilled)?(Invoice|CreditNote)"), UBL),
    (re.compile(r"\{urn:un:unece:uncefact:.*\}CrossIndustryInvoice"), CII),
    (re.compile(r"\{urn:ferd:.*\}CrossIndustryDocument"), CII),
    (re.compile(r"\{urn:un:unece:uncefact:.*:CBFBUY:5\}Invoice"), CII),  # the draft of ZUGFeRD 1
)


def parse(data: bytes) -> tuple[Element, Syntax]:
    """The invoice's tags lose their namespaces. Raises `DocumentError`."""
    root = _root(data)
    is_envelope = root.tag.endswith("}StandardBusinessDocument")
    for invoice in root.iterchildren(etree.Element) if is_envelope else [root]:
        for tag, syntax in _SYNTAXES:
            if tag.fullmatch(invoice.tag):
                _simplify_tags(invoice)
                return invoice, syntax
    raise DocumentError(
        ErrorCode.UNSUPPORTED_FORMAT, "the XML is no invoice or credit note in UBL or CII"
    )


def _root(data: bytes) -> Element:
    require_at_most(MAX_TAGS, data.count(b"<"), "XML tags")
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
        huge_tree=True,  # A document enclosed in an invoice is one text, often of over 10 MB.
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        # The parser's own message can quote the invoice.
        is_encoding = error.code == etree.ErrorTypes.ERR_INVALID_ENCODING
        cause = "is not in the encoding that it declares" if is_encoding else "is not well-formed"
        raise DocumentError(
            ErrorCode.CORRUPT_FILE, f"the e-invoice's XML {cause}, at line {error.lineno}"
        ) from None
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise DocumentError(ErrorCode.CORRUPT_FILE, "the e-invoice's XML declares an entity")
    return root


def _simplify_tags(invoice: Element) -> None:
    """One table of paths then serves every version of a syntax."""
    for element in invoice.iter(etree.Element):
        name = element.tag.rpartition("}")[2]
        element.tag = RENAMED_TAGS.get(name, name)
