"""One document's facts and house style, from which every part of its pages is set."""

from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from tokengrid.result import DocumentType
from tokengrid.schema import BACKGROUND
from tokengrid.training.generator.language import Country, Language, languages, load_language
from tokengrid.training.generator.layout import Font
from tokengrid.training.generator.notation import draw_notation
from tokengrid.training.generator.parties import Inventor
from tokengrid.training.generator.sale import draw_sale
from tokengrid.training.generator.text import Text, Token, expand, fill, glue, retagged, say
from tokengrid.values.identifiers import read_tax_id

Pair = tuple[Text, Text]  # a caption and its value

_KINDS = {"invoice": 92, "credit_note": 4.5, "quote": 1.7, "delivery": 0.9, "letter": 0.9}
_TYPES: dict[str, DocumentType] = {"invoice": "invoice", "credit_note": "credit_note"}
# These are laid out as invoices are, under another heading.
_INVOICE_LIKES: dict[DocumentType, float] = {
    "invoice": 94,
    "receipt": 3,
    "pro_forma": 2,
    "reminder": 1,
}
_A4, _LETTER = (595.0, 842.0), (612.0, 792.0)
_NUMBERS = (  # noqa: SIM905
    "%### %#### %##### %####### %######### 000### 00%#### %## %# {y}-### {y}-0### {y}#### {y}/### "
    "{y}/{m}/%## %##/{y} %/{m}/{y} {y}{m}### {s}-#### {s}##### {p}-#### {p}-00#### {p}##### "
    "{p}{y}#### {p}-{y}-#### {p}/{y}/0### {p}{s}{m}-#### {p}_%#### {p}_{y}/### {p}-00% {p}00% "
    "?#?##?#?-000% %##-#######-####### ??%#-#### %#.###.### {y}.### %###-#### {y}{m}%#-% 00% "
    "{y}_-_0### %#_/_{y} % {p}-% ??%#??-%### ???#?##?-#### %######-% {p}.{y}.### ???%##########"
).split()
_CASES: dict[str, Callable[[str], str]] = {
    "natural": str,
    "upper": str.upper,
    "title": lambda word: word[0].upper() + word[1:] if len(word) > 2 else word,
    "lower": str.lower,
}


class Draft:
    """Drawn once a document. The modules that set the page only read it and draw from `rng`."""

    def __init__(self, rng: Random, code: str) -> None:
        self.rng = rng
        self.language = load_language(code)
        self.kind = rng.choices(list(_KINDS), list(_KINDS.values()))[0]
        self.document_type = _TYPES.get(self.kind, "other")
        if self.kind == "invoice":
            [self.document_type] = rng.choices(list(_INVOICE_LIKES), list(_INVOICE_LIKES.values()))
        self.priced = self.kind not in ("delivery", "letter")
        speaker = self.country = _country(rng, self.language)
        if code == "en" and self.chance(0.25):
            self.country = _country(rng, load_language(rng.choice(languages())))
            speaker = self.language.countries[rng.randint(1, 2)]
        # Whose words name the tax and the tax id: exporters often translate them.
        self.tax_words = speaker if self.chance(0.85) else self.country
        self.inventor = Inventor(rng, self.language, self.country)
        self.notation = draw_notation(rng, self.country, speaker)
        self._draw_style(bilingual=code != "en" and self.chance(0.05))
        self._draw_facts()

    def _draw_style(self, bilingual: bool) -> None:
        rng = self.rng
        self.narrow = self.chance(0.035)
        self.boxed = not self.narrow and self.chance(0.08)  # a form, with a caption in each box
        self.page_size = _LETTER if self.chance(0.9 if self.country.letter_paper else 0.05) else _A4
        self.margin = rng.uniform(22, 72)
        if self.narrow:
            self.page_size, self.margin = (rng.uniform(215, 290), 4000.0), rng.uniform(6, 16)
        elif self.chance(0.025):
            self.page_size = self.page_size[::-1]
        self.width = self.page_size[0] - 2 * self.margin
        face = rng.choices(("Helvetica", "Times-Roman", "Courier"), (78, 14, 8))[0]
        size = rng.triangular(6.5, 11.8, 9) * (0.85 if self.narrow or face == "Courier" else 1)
        self.font = Font(face, size, rng.triangular(0.84, 1.15, 1), rng.triangular(1.08, 1.7, 1.2))
        self.gap = size * rng.uniform(0.8, 2.8)  # between the parts of a page
        self._case = _CASES[rng.choices(list(_CASES), (70, 16, 12, 2))[0]]
        self._colon = rng.choices((":", " :", "", " -", "—", ".", ","), (55, 7, 32, 2, 1, 1, 2))[0]
        self._second = load_language("en") if bilingual else None
        self._wording: dict[tuple[str, str], str] = {}
        self._percent = rng.choice(("{}%", "{}%", "{} %"))
        self._rate_places = rng.choice((0, 0, 0, 0, 1, 2, 2))

    def _draw_facts(self) -> None:
        rng, inventor = self.rng, self.inventor
        abroad = self.chance(0.12)
        buyers = _country(rng, load_language(rng.choice(languages()))) if abroad else self.country
        countries = abroad or self.chance(0.25)
        self.vendor = inventor.party(True, countries and self.chance(0.85))
        self.buyer = Inventor(rng, self.language, buyers).party(False, countries)
        self.date = date(2008, 1, 1) + timedelta(rng.randrange(8000))
        self.days = rng.choice((0, 7, 10, 14, 14, 15, 21, 30, 30, 30, 45, 60))
        self.number = say(number := self.identifier(), self.tag("invoice_number"))
        # Some bills carry only an account's or an order's number.
        self.numbered = self.kind != "invoice" or self.chance(0.93)
        self.customer_number = say(self.identifier(("C", "K", "??")), "customer_number")
        self.issued = self.notation.date(self.date, self.tag("invoice_date"))
        self.due = self.notation.date(self.date + timedelta(self.days), "due_date")
        self.order = say(
            self.identifier(("PO", "PO", "ORD", "SO", "45")), self.tag("purchase_order")
        )
        patterns = self.country.references
        reference = expand(patterns.usual(rng), rng) if patterns else self.identifier()
        self.reference = say(reference if self.chance(0.8) else number, "payment_reference")
        self.iban = self.account("iban") if self.priced else []
        low, high = rng.choices(((1, 1), (2, 4), (5, 10), (11, 40)), (30, 43, 20, 7))[0]
        sign = -1 if self.kind == "credit_note" and self.chance(0.5) else 1
        tax_name = self.tax_words.taxes.usual(rng)
        self.sale = draw_sale(inventor, self.notation, tax_name, rng.randint(low, high), sign)
        self.marked = self.chance(0.62)  # whether the totals show the currency
        # As in "Energy 463 kWh x 0.0691", with only the amount in a column.
        metered = self.sale.trade == "utility"
        self.figures_in_text = self.priced and self.chance(0.3 if metered else 0.025)
        self.as_letter = self.kind == "invoice" and high == 1 and self.chance(0.07)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def tag(self, name: str) -> str:
        """A field's tag, which a document without prices does not give."""
        return name if self.priced else BACKGROUND

    def identifier(self, prefixes: tuple[str, ...] = ("INV", "F", "R", "?", "??", "???")) -> str:
        year, prefix = self.date.year, self.rng.choice(prefixes)
        form = self.rng.choice(_NUMBERS)
        form = form.format(y=year, s=f"{year % 100:02}", m=f"{self.date.month:02}", p=prefix)
        return expand(form.replace("_", " "), self.rng)

    def account(self, tag: str) -> Text:
        """A new IBAN, where the country has them."""
        iban = self.inventor.iban() or ""
        grouped = " ".join(iban[i : i + 4] for i in range(0, len(iban), 4))
        return say(grouped if self.chance(0.6) else iban, tag, iban)

    def other_number(self) -> Text:
        return say(self.identifier(), "other_number")

    def other_date(self, tag: str = "other_date") -> Text:
        """A date that is neither the invoice's nor its due date, though it may read the same."""
        return self.notation.date(self.date - timedelta(max(self.rng.randint(-8, 30), 0)), tag)

    def person(self) -> Text:
        return say(self.inventor.person(), "contact")

    def terms(self) -> Text:
        return retagged(self.value("terms_value"), "payment_terms")

    def period(self) -> Text:
        start = self.date - timedelta(self.rng.choice((0, 30, 31, 45)))
        end = start + timedelta(self.rng.choice((6, 29, 30, 364)))
        between = self.value("to") if self.chance(0.4) else say("-")
        printed = self.notation.date(start) + between + self.notation.date(end)
        return retagged(printed, "service_period", f"{start}/{end}")

    def percent(self, rate: Decimal, tag: str = BACKGROUND, signed: bool = True) -> Text:
        places = self._rate_places if rate == int(rate) else None
        (number,) = self.notation.number(rate, tag, places)
        return say(self._percent.format(number.text) if signed else number.text, tag, number.value)

    def value(self, key: str) -> Text:
        """One of the captions table's entries, drawn afresh and in its natural case."""
        option = self.language.captions[key].usual(self.rng)
        return say(expand(option, self.rng) if key == "payment_method_value" else option)

    def caption(self, key: str, table: str = "captions", /, **values: Text) -> Text:
        """The document's own wording of a caption, the same each time that it is asked for."""
        if (table, key) not in self._wording:
            wording = getattr(self.language, table)[key].usual(self.rng)
            if table == "columns" and self.chance(0.025):
                wording = self.inventor.words(1).title()  # no vocabulary is complete
            if self._second and "{" not in wording:
                wording += " / " + getattr(self._second, table)[key].options[0]
            self._wording[table, key] = wording
        values.setdefault("tax", say(self.sale.tax_name))
        return self.styled(fill(self._wording[table, key], values))

    def styled(self, caption: Text) -> Text:
        """In the document's letter case."""
        if self._case is str:
            return caption
        return [Token(self._case(t.text)) if t.tag == BACKGROUND else t for t in caption]

    def with_colon(self, caption: Text) -> Text:
        if not caption or self._colon.startswith(" "):
            return caption and caption + say(self._colon)
        return glue(caption, say(self._colon))

    def plain_total(self) -> Text:
        """The bare word "Total", which says nothing of tax."""
        options = self.language.captions["total"].options
        return self.styled(say(next(option for option in options if "{" not in option)))

    def total(self, marked: bool = True) -> Text:
        return self.notation.amount(self.sale.total, "total", marked)

    def amount_due(self, marked: bool = True) -> Text:
        tag = "total" if self.sale.due == self.sale.total else "amount_due"
        return self.notation.amount(self.sale.due, tag, marked)

    def currency(self) -> Text:
        code = self.notation.currency
        return say(code if self.chance(0.7) else self.notation.mark, "currency", code)

    def vendor_name(self) -> Text:
        return say(self.vendor.name, "vendor_name")

    def tax_id(self, role: str) -> Pair:
        """The caption and tax id of the "vendor" or the "buyer"."""
        party = self.vendor if role == "vendor" else self.buyer
        caption = self.styled(say(self.tax_words.tax_id_captions.usual(self.rng)))
        return caption, say(party.tax_id, f"{role}_tax_id", read_tax_id(party.tax_id))

    def register(self) -> Text:
        """A line with a company's other number, whose words with no digit are its caption."""
        words = expand(self.country.registers.any(self.rng), self.rng).split()
        return [
            Token(w, "register_number" if any(map(str.isdigit, w)) else BACKGROUND) for w in words
        ]

    def sentence(self, key: str, **values: Text) -> Text:
        template = self.language.prose[key].any(self.rng)
        if "{" in template:
            asked = key in ("pay_by", "pay_within", "pay_to")
            values = {
                "vendor": self.vendor_name(),
                "phone": say(self.vendor.phone, "phone"),
                "email": say(self.vendor.email, "web_address"),
                "person": self.person() if "{person" in template else [],
                "other_date": self.other_date() if "{other_date" in template else [],
                "total": self.amount_due() if asked else self.total(),
                "number": self.number if self.numbered else [],
                "date": self.issued,
                "due": self.due,
                "days": say(str(self.days or 30)),
                "order": self.order,
                "iban": self.iban,
            } | values
        return fill(template, values)

    def unrelated_caption(self, key: str) -> Text:
        """A look-alike's caption, at times one that no vocabulary has."""
        words = say(self.inventor.words(self.rng.randint(1, 2)).capitalize())
        return self.styled(words if self.chance(0.12) else self.value(key))


def _country(rng: Random, language: Language) -> Country:
    return rng.choices(language.countries, [country.weight for country in language.countries])[0]
