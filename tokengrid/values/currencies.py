"""Currency codes, signs and words."""

import re
from collections import Counter
from functools import cache

from tokengrid.values.characters import LETTER
from tokengrid.values.cldr import CURRENCY_CODES

# The currencies that one sign may stand for, the likeliest first.
Candidates = tuple[str, ...]

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD"
_PESOS = "MXN ARS CLP COP UYU"
# A sign in lower case matches in any case; one with a capital matches only as it stands.
_SIGNS = {
    f"{_DOLLARS} {_PESOS}": "$ ＄",
    _DOLLARS: "dollar dollars dólar dólares",
    f"{_PESOS} PHP": "peso pesos",
    "SEK DKK NOK ISK": "kr",
    "DKK NOK": "kroner",
    "JPY CNY": "¥ ￥",
    "INR PKR LKR NPR MUR": "rs ₨ rupee rupees",
    "EUR": "€ e eur euro euros eura euroa eurot ευρώ евро",  # TeX stores its € as an e.
    "USD": "usd us$ u$s usdollar usdollars",
    "CAD": "c$ ca$ can$ cdn$ canadiandollar canadiandollars",
    "AUD": "a$ au$ australiandollar australiandollars",
    "NZD": "nz$",
    "SGD": "s$ sg$",
    "HKD": "hk$",
    "TWD": "nt$",
    "MXN": "mx$",
    "BRL": "r$ reais",
    "GBP": "£ ￡ gbp sterling pounds",
    "EGP": "e£",
    "CHF": "chf Fr sfr franken",
    "PLN": "pln zł zl złotych",
    "CZK": "czk kč Kc",
    "HUF": "huf Ft forint",
    "RON": "lei",
    "BGN": "лв",
    "SEK": "kronor",
    "DKK": "dkr",
    "NOK": "nkr",
    "TRY": "₺ TL",
    "RUB": "₽ руб",
    "UAH": "₴ грн",
    "INR": "₹",
    "IDR": "rp rupiah",
    "MYR": "RM ringgit",
    "JPY": "円 yen",
    "CNY": "元 rmb yuan",
    "KRW": "₩ 원",
    "ILS": "₪ NIS",
    "THB": "฿ baht",
    "VND": "₫",
    "PHP": "₱",
    "NGN": "₦",
    "ZAR": "R",
    "KES": "ksh",
    "AED": "dhs",
}
_CANDIDATES: dict[str, Candidates] = {code: (code,) for code in CURRENCY_CODES} | {
    sign: tuple(codes.split()) for codes, signs in _SIGNS.items() for sign in signs.split()
}
_LOWERED = frozenset(sign.lower() for sign in _CANDIDATES)
_SYMBOLS = "$＄€£￡¥￥₨₺₽₴₹₩₪฿₫₱₦円元원"
_TOKEN = re.compile(
    r"(?:US|U\.S\.|Canadian|Australian)[ -]?(?:[Dd]ollars?|DOLLARS?|\$)|U\$S|E£"
    rf"|(?:CA?N?|CDN|AU?|NZ|SG?|HK|NT|MX|R)\$|[{_SYMBOLS}]|[^\W\d_円元원]+"
)
_PUNCTUATION = str.maketrans("", "", ". -")

# Other signs are also words, names or units (TRY, Ft, lei, Sterling).
_UNMISTAKABLE = re.compile(
    rf".*[{_SYMBOLS}].*|EUR|Euro|USD|GBP|CHF|AUD|NZD|SGD|HKD|MXN|BRL|JPY|CNY|INR|IDR|ZAR|AED"
    r"|SEK|DKK|NOK|ISK|PLN|CZK|HUF|zł|Kč|(?i:.+dollars?)"
)
# These stand beside prices without meaning money, so they count only where they are tagged.
_ORDINARY_WORDS = {"ALL", "AMD", "BOB", "CUP", "E", "GEL", "MOP", "PEN", "R", "SOS", "TOP"}
_FIGURE = r"\d[.,](?:\d\d|-)"
_FIGURE_BEFORE = re.compile(rf"(?:{_FIGURE}\d?|\d{{3}}) ?\Z|(?i:\bin |currency:? )\Z")
_FIGURE_AFTER = re.compile(rf"\.? ?-?[\d' ]{{0,12}}{_FIGURE}(?!\d*{LETTER}|\.\d{{4}})")
_LOOK_BACK = 12
_PASSAGE_REACH = 32
_MOST_PASSAGES = 16


def named_currencies(text: str) -> list[Candidates]:
    """What each currency sign may mean, in a text that is known to be about money."""
    if exact := _CANDIDATES.get(text):
        return [exact]
    return [found for token in _TOKEN.findall(text) if (found := _look_up(token))]


def page_currencies(text: str) -> Counter[Candidates]:
    """How often running text names each currency. Doubtful signs count only beside a figure."""
    counts: Counter[Candidates] = Counter()
    doubtful: dict[str, Candidates] = {}
    for token in _TOKEN.findall(text):
        # Nearly every token is a plain word that names nothing.
        if (token.lower() in _LOWERED or not token.isalpha()) and (found := _look_up(token)):
            if _UNMISTAKABLE.fullmatch(token):
                counts[found] += 1
            elif token not in _ORDINARY_WORDS:
                doubtful[token] = found
    if doubtful:
        matches = _TOKEN.finditer(text)
        counts.update(doubtful[m[0]] for m in matches if m[0] in doubtful and _is_priced(m))
    return counts


def passages_naming(text: str, candidates: Candidates) -> str:
    """The parts of a text in which `page_currencies` could find one of the candidates."""
    lowered = text.lower()
    places = []
    for needle in _needles(candidates):
        at = lowered.find(needle)
        while at >= 0:
            places.append(at)
            at = lowered.find(needle, at + 1)
    if len(lowered) != len(text) or len(places) > _MOST_PASSAGES:
        return text
    passages, end = [], 0
    for at in sorted(places):
        start = max(text.rfind(" ", 0, max(at - _PASSAGE_REACH, 0)), end)
        space = text.find(" ", at + _PASSAGE_REACH)
        end = space if space >= 0 else len(text)
        passages.append(text[start:end])
    return "".join(passages)


def read_currency(text: str, document_currency: str | None) -> str | None:
    """The ISO code that the text names. The document's currency settles a sign such as $."""
    found = named_currencies(text) or named_currencies(text.upper() if len(text) == 3 else "")
    if not found:
        return None
    candidates = min(found, key=len)
    return document_currency if document_currency in candidates else candidates[0]


@cache  # Bounded: there are few signs.
def _needles(candidates: Candidates) -> list[str]:
    exact = {(code,) for code in candidates}
    signs = [sign.lower() for sign, found in _CANDIDATES.items() if found in exact]
    return [*signs, "dollar", "us $"]  # Signs that may be printed with a space.


def _is_priced(sign: re.Match[str]) -> bool:
    """Whether the sign stands beside a figure, or after "in" or "currency"."""
    text, (start, end) = sign.string, sign.span()
    before = _FIGURE_BEFORE.search(text, max(0, start - _LOOK_BACK), start)
    return bool(before or _FIGURE_AFTER.match(text, end))


def _look_up(token: str) -> Candidates | None:
    key = token if token.isalpha() else token.translate(_PUNCTUATION)
    return _CANDIDATES.get(key) or _CANDIDATES.get(key.lower())
