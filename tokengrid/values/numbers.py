"""Amounts, quantities and percentages."""

import re

from tokengrid.document import DecimalMark
from tokengrid.values.characters import LETTER, mend_digits, plain
from tokengrid.values.currencies import named_currencies

_COMMON = re.compile(r"[$€£]?(0|[1-9][0-9]*)(?:[.,]([0-9]{1,2}))?(?: ?[€%])?")
_GROUPED = re.compile(
    r"[$€£]?(?P<whole>[1-9][0-9]{0,2}(?P<group>[., ])[0-9]{3})[.,](?P<cents>[0-9]{2})(?: ?€)?"
)
_NUMBER = re.compile(r"(?:(?<![\w.,])[.,])?\d(?:[\d.,' ]*\d)?")
_PERCENTAGE = re.compile(
    r"(?:(?<![\w.,])[.,])?(?<!\d)(?<!\d[.,])\d++(?:[.,] ?\d++)?(?= ?%)|(?<=%)\d+(?:[.,]\d+)?"
)
_POWER_UNIT = re.compile(r"(?<=[\d /])(?:[cdkm]?m|ft|yd)[23](?![\d.,]?\d)", re.IGNORECASE)
_SIGN_AS_MARK = re.compile(r"(?<=\d)€(?=\d\d(?!\d))")
_SPACED_MARK = re.compile(r" ?([.,']) ?(?=\d\d)")
_PARTS = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<group>[.,' ])\d{3}(?:(?P=group)\d{3})*"
    r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # Lakhs and crores.
    r"|\d*)"
    r"(?:(?P<mark>[.,])(?P<decimals>\d+))?"
)
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_MARKED = re.compile(r"\d(?<![\d.,]\d)\d*+(?:[.,]\d++)++")

# A currency may stand between sign and number. A spaced dash after a word is punctuation.
_MINUS_BEFORE = re.compile(
    rf"(?:(?<!-)[-▲△](?! )|(?<!{LETTER}{{4}} )(?<!-)- |\(-\) ?|^(?i:cr) ?)"
    r"(?P<sign>[^\s\d-]{1,4})? ?$"
)
# "64,-", "64:-" and "64/-" say that there are no cents.
_MINUS_AFTER = re.compile(
    rf"(?: ?(?:[^\w\s.,:/-]|[A-Z]{{3}}))? ?(?:-(?![\w-])|(?i:cr)(?!{LETTER}))"
)
_MAX_PRINTED_DECIMALS = 4


def read_amount(text: str, decimal_mark: DecimalMark) -> str | None:
    """The one number in the text, signed. `decimal_mark` decides only such forms as 1.204."""
    if "%" not in text and (common := _COMMON.fullmatch(text)):
        return _join(common[1], common[2])
    if grouped := _GROUPED.fullmatch(text):
        return _join(grouped["whole"].replace(grouped["group"], ""), grouped["cents"])
    text = _POWER_UNIT.sub("", mend_digits(plain(text)))
    if "%" in text:
        text = _PERCENTAGE.sub("", text)
    if "€" in text:
        text = _SIGN_AS_MARK.sub(",", text)
    found = _only(_NUMBER, text)
    if not found:
        return None
    before, after = text[: found.start()], text[found.end() :]
    number = _parse(found[0], after[0] if after.startswith((",-", ".-")) else decimal_mark)
    return f"-{number}" if number and _is_negative(before, after) else number


def read_percent(text: str) -> str | None:
    """The number of a percentage. Rates are below 1,000, so any mark is a decimal mark."""
    if common := _COMMON.fullmatch(text):
        return _join(common[1], common[2])
    text = mend_digits(plain(text))
    found = _only(_PERCENTAGE if "%" in text else _NUMBER, text)
    if not found or not (number := _parse(found[0], "," if "," in found[0] else ".")):
        return None
    # Not a dash that joins a tax code to its rate, as in "VAT-20%".
    return f"-{number}" if text[: found.start()].strip("( ") == "-" else number


def decimal_marks(text: str) -> tuple[list[str], list[str]]:
    """The decimal marks that the text's numbers prove, and the marks of those like 1.204."""
    proven, undecided = [], []
    for number in _MARKED.findall(text):
        if either := _EITHER_WAY.fullmatch(number):
            undecided.append(either[1])
        elif parts := _PARTS.fullmatch(number):
            if parts["mark"] and parts["mark"] != parts["group"]:
                proven.append(parts["mark"])
            elif not parts["mark"]:
                proven.append("," if parts["group"] == "." else ".")
    return proven, undecided


def _only(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    found = pattern.search(text)
    return found if found and not pattern.search(text, found.end()) else None


def _parse(printed: str, decimal_mark: str) -> str | None:
    if " " in printed:
        printed = _SPACED_MARK.sub(r"\1", printed)
    if (either := _EITHER_WAY.fullmatch(printed)) and either[1] == decimal_mark:
        return printed.replace(",", ".")
    parts = _PARTS.fullmatch(printed)
    if not parts:
        return None
    decimals = parts["decimals"]
    # OCR confuses the two marks, so 1.234.50 is an amount, but only with cents.
    if decimals and parts["mark"] == parts["group"] and len(decimals) != 2:
        return None
    if decimals and len(decimals) > _MAX_PRINTED_DECIMALS:  # A database's padding.
        decimals = decimals.rstrip("0").ljust(2, "0")
    return _join("".join(filter(str.isdigit, parts["whole"])).lstrip("0") or "0", decimals)


def _join(whole: str, decimals: str | None) -> str:
    return f"{whole}.{decimals}" if decimals else whole


def _is_negative(before: str, after: str) -> bool:
    minus = _MINUS_BEFORE.search(before)
    if minus and not _is_word(minus["sign"] or ""):
        return True
    closes_yen = after == "-" and before.rstrip().endswith("¥")  # so that no digit can be added
    if _MINUS_AFTER.match(after) and not closes_yen:
        return True
    # Accountants' brackets: "(5.00 USD)", but not "(5 pcs)".
    if "(" not in before or ")" not in after:
        return False
    beside = before.rpartition("(")[2] + after.partition(")")[0]
    return ")" not in beside and not _is_word(beside)


def _is_word(text: str) -> bool:
    """Whether the text holds letters that name no currency."""
    return any(map(str.isalpha, text)) and not named_currencies(text)
