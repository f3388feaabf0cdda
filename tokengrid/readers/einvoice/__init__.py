"""E-invoices in UBL and CII, alone or attached to a PDF. lxml loads when the first one is met.

`merging` is imported apart: it needs the decoder, which the workers that read files do not.
"""

from tokengrid.readers.einvoice.finding import read_attached, read_xml
from tokengrid.readers.einvoice.invoice import EInvoice

__all__ = ["EInvoice", "read_attached", "read_xml"]
