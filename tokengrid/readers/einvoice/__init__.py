"""E-invoices in UBL and CII, alone or attached to a PDF. lxml loads when the first one is met."""

from tokengrid.readers.einvoice.finding import read_attached, read_xml
from tokengrid.readers.einvoice.invoice import EInvoice
from tokengrid.readers.einvoice.merging import merge

__all__ = ["EInvoice", "merge", "read_attached", "read_xml"]
