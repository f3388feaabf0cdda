"""Where a document comes from, by its addresses, tax ids, bank accounts and language."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from tokengrid.document import DateOrder

# Names, and words that only one country's invoices use.
_PLACE_WORDS = {
    "US": "usa",
    "CA": "canada hst gst/hst qst tvq ontario québec quebec alberta",
    "AU": "australia abn acn bsb",
    "NZ": "zealand auckland",
    "SG": "singapore uen",
    "HK": "kowloon hongkong",
    "TW": "taiwan",
    "MX": "méxico rfc cfdi cdmx",
    "AR": "argentina cuit",
    "CL": "chile",
    "CO": "colombia",
    "UY": "uruguay",
    "BR": "brasil brazil cnpj",
    "GB": "uk england scotland kingdom",
    "IE": "ireland",
    "DE": "deutschland germany",
    "AT": "österreich austria",
    "CH": "schweiz suisse switzerland",
    "FR": "france siret siren",
    "BE": "belgië belgique belgium",
    "NL": "nederland netherlands kvk",
    "ES": "españa spain",
    "IT": "italia italy",
    "PT": "portugal",
    "PL": "polska poland",
    "HR": "hrvatska croatia oib",
    "HU": "magyarország hungary",
    "SE": "sverige sweden bankgiro plusgiro",
    "DK": "danmark denmark cvr cvr-nr",
    "NO": "norge norway mva foretaksregisteret",
    "IS": "ísland iceland kennitala",
    "FI": "suomi finland y-tunnus",
    "IN": "india gstin cgst igst ifsc",
    "PK": "pakistan",
    "LK": "lanka",
    "NP": "nepal",
    "MU": "mauritius",
    "PH": "philippines",
    "MY": "malaysia sdn",
    "ID": "indonesia npwp",
    "JP": "japan 日本",
    "CN": "china 中国",
    "KR": "korea",
}
# A language counts for its largest country, and only where nothing names a place.
_LANGUAGE_WORDS = {
    "DE": "rechnung rechnungsnummer rechnungsdatum mwst gutschrift",
    "FR": "facture tva échéance",
    "ES": "factura fecha",
    "IT": "fattura scadenza",
    "PT": "fatura vencimento",
    "NL": "factuur factuurdatum btw",
    "PL": "sprzedawca nabywca płatności",
    "CZ": "dodavatel odběratel splatnosti dph",
    "HR": "račun pdv",
    "HU": "számla áfa",
    "SE": "förfallodatum förfallodag betala belopp",
    "DK": "forfaldsdato beløb betalingsdato",
    "NO": "forfallsdato beløp",
    "IS": "reikningur gjalddagi",
    "FI": "lasku eräpäivä",
    "JP": "請求書 合計",
    "CN": "发票 合计",
}
# Only countries that share a currency sign with another need to be here.
CURRENCY = {
    code[:2]: code
    for code in re.findall(
        r"\w+",
        "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU PHP SEK DKK NOK ISK JPY CNY "
        "INR PKR LKR NPR MUR",
    )
}
_YEAR_FIRST = {"SE", "HU", "LT", "JP", "CN", "KR", "TW"}
_MONTH_FIRST = {"US", "PH"}
MIXED_DATE_ORDER = {"CA", "PH"}

_US_STATES = (
    "A[KLRZ]|C[AOT]|DC|FL|GA|HI|I[AL]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]"
    "|UT|V[AT]|W[AIVY]|California|Texas|New York|Florida|Illinois|Washington|Massachusetts"
    # These three also stand before German postcodes and other numbers.
    "|DE(?=,? 19[789])|ID(?=,? 83)|IN(?=,? 4[67])"
)
# "NO" with a space after it is English: "INVOICE NO 20240001".
_PREFIXES = (
    "AT|BE|BG|CH|CZ|DE|DK|EE|ES|FI|FR|GB|HR|HU|IE|IS|IT|LT|LU|LV|NL|NO(?! )|PL|PT|RO|SE|SI|SK"
)
_PLACE = re.compile(
    r"(?=[A-Z])(?<![^\s:,(])(?:"
    rf"(?P<US>(?:{_US_STATES}),?\s\d{{5}}(?![\d./])|United States|UNITED STATES|U\.S\.A)"
    r"|(?P<CA>[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d\b)"
    r"|(?P<AU>(?:NSW|VIC|QLD|TAS|ACT|WA|SA|NT),?\s\d{4}\b)"
    r"|(?P<GB>[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b)"
    r"|(?P<HK>Hong Kong|HONG KONG)"
    rf"|(?P<prefix>{_PREFIXES})(?:[UE]-?| )?\d(?:[ .]?\d){{7}}"  # A VAT id or an IBAN.
    r")"
)
_PLACES = {word: code for code, words in _PLACE_WORDS.items() for word in words.split()}
_LANGUAGES = {word: code for code, words in _LANGUAGE_WORDS.items() for word in words.split()}


class Origin:
    """The countries that a document points to. Nothing is scanned until it is asked for."""

    def __init__(self, text: str, addresses: Sequence[str]) -> None:
        self._text = text
        self._addresses = addresses

    @cached_property
    def countries(self) -> list[str]:
        """ISO 3166 codes, the likeliest to be the vendor's first."""
        by_address = [countries_in(address) for address in self._addresses]
        if by_address and by_address[0]:
            return [country for countries in by_address for country in countries]
        words = _words(self._text)
        places = _places(self._text, words)
        # The buyer's country says little about how the vendor writes.
        buyers = {country for countries in by_address for country in countries}
        languages = _ranked([_LANGUAGES[word] for word in sorted(words & _LANGUAGES.keys())])
        return ([country for country in places if country not in buyers] or languages[:1]) + sorted(
            buyers
        )


def countries_in(text: str) -> list[str]:
    """Those that an address or a VAT id names, the most frequent first."""
    return _places(text, _words(text))


def date_order(country: str) -> DateOrder:
    """The usual order of an all-digit date there."""
    return "MDY" if country in _MONTH_FIRST else "YMD" if country in _YEAR_FIRST else "DMY"


def _words(text: str) -> set[str]:
    return set(text.lower().replace(".", "").replace(",", " ").replace(":", " ").split())


def _places(text: str, words: set[str]) -> list[str]:
    printed = [found["prefix"] or str(found.lastgroup) for found in _PLACE.finditer(text)]
    return _ranked(printed + [_PLACES[word] for word in sorted(words & _PLACES.keys())])


def _ranked(countries: list[str]) -> list[str]:
    if len(countries) < 2:
        return countries
    return sorted(dict.fromkeys(countries), key=Counter(countries).__getitem__, reverse=True)
