"""Printed text to typed values, under conventions that are decided once a document."""

from tokengrid.values.characters import letters_and_digits
from tokengrid.values.checksums import check_digits
from tokengrid.values.conventions import Conventions, Evidence, infer_conventions
from tokengrid.values.currencies import named_currencies, page_currencies
from tokengrid.values.dates import is_ambiguous_date
from tokengrid.values.ibans import find_ibans, starts_iban
from tokengrid.values.reading import read_value

__all__ = [
    "Conventions",
    "Evidence",
    "check_digits",
    "find_ibans",
    "infer_conventions",
    "is_ambiguous_date",
    "letters_and_digits",
    "named_currencies",
    "page_currencies",
    "read_value",
    "starts_iban",
]
