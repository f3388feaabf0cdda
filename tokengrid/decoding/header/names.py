"""Tells which names on a page are forms of one company's name, and which of them is booked."""

import re
from typing import Final

from tokengrid.decoding import weights
from tokengrid.decoding.spans import Candidate
from tokengrid.values import letters_and_digits

# In lower case, without spaces and dots.
_LEGAL_FORM: Final = re.compile(
    "ltd|limited|coltd|pteltd|ptyltd|pvtltd|privatelimited|llc|llp|plc|inc|incorporated|corp"
    "|corporation|gmbh|gmbhcokg|ag|kg|ohg|ug|ek|se|bv|nv|ab|as|aps|oy|sa|sas|sarl|sl|srl|spa"
    "|ltda|sadecv|sro|spzoo|kft|doo"
)


def are_kin(name: str, other: str) -> bool:
    """Whether they are forms of one name, as a logo and a legal name often are."""
    first, second = letters_and_digits(name), letters_and_digits(other)
    start = weights.LEAST_KIN_LETTERS
    return first[:start] == second[:start] or first in second or second in first


def legal_name_first(names: list[Candidate]) -> list[Candidate]:
    """Where the best name is also printed with its legal form, that leads, and is as likely."""
    short = letters_and_digits(names[0].text)
    for other in names[1:]:
        whole = letters_and_digits(other.text)
        if whole.startswith(short) and _LEGAL_FORM.fullmatch(whole, len(short)):
            rest = [name for name in names if name is not other]
            return [other.scored(max(other.score, names[0].score)), *rest]
    return names
