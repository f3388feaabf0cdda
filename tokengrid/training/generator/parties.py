"""Invents companies and persons, with their addresses and numbers."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from random import Random

from faker import Factory, Generator
from stdnum import iban

from tokengrid.training.generator.language import Country, Language
from tokengrid.training.generator.text import expand
from tokengrid.values.checksums import check_digits
from tokengrid.values.identifiers import read_tax_id

_PROVIDERS = [f"faker.providers.{name}" for name in ("address", "person", "lorem", "company")]
_ONSETS = "ac al ar bel bio blu cor da del eco el euro fin flex geo hel in inter ka lu ma med mi neo no om or pro qua ra sol sta sun te tri uni ve vi web xe zen"  # noqa: E501
_ENDINGS = "ba com core data dex fix flow gen hub io ka lab line link lux ly ma max net nex nova on ra rix ro soft star tec tech tel tis tron va via ware way works"  # noqa: E501
_SYLLABLES = (_ONSETS.split(), ("", "", "", "a", "i", "o", "ri", "ta", "ve"), _ENDINGS.split())
_TAX_IDS_A_PATTERN, _TAX_ID_TRIES = 8, 20_000
_STAND_INS = ("Example", "Demo", "Test", "Sample", "Acme", "My Company", "Company", "Business")
_MAILBOXES = ("info", "billing", "office", "contact", "sales", "accounts", "support", "hello")


@dataclass(frozen=True)
class Party:
    name: str
    brand: str  # the name without its legal form
    is_person: bool
    address: list[str]
    has_country: bool  # whether the address's last line is the country
    tax_id: str
    phone: str
    email: str
    web: str


@cache
def _faker(locale: str) -> Generator:
    # Weighted draws are a hundred times slower, and rare names teach more than common ones.
    faker = Factory.create(locale, _PROVIDERS, use_weighting=False)
    # The Italian cities come out of a set, in another order in every process.
    addresses = faker.provider("faker.providers.address")
    if isinstance(cities := getattr(addresses, "cities", None), list):
        vars(addresses)["cities"] = sorted(cities)
    return faker


@cache
def _tax_id(pattern: str, index: int) -> str:
    """One of a pattern's ids. Finding valid check digits takes many tries, so ids are reused."""
    rng = Random(f"{pattern} {index}")
    for _ in range(_TAX_ID_TRIES):
        tax_id = expand(pattern, rng)
        if check_digits("tax_id", read_tax_id(tax_id) or "") is not False:
            break
    return tax_id


class Inventor:
    """Draws names from one country, using only the random generator that it is given."""

    def __init__(self, rng: Random, language: Language, country: Country) -> None:
        self.rng, self.language, self.country = rng, language, country

    def fake(self, template: str) -> str:
        """Fill in Faker's `{{providers}}`."""
        faker = _faker(self.country.faker)
        faker.random = self.rng
        return faker.parse(template)

    def town(self) -> str:
        """The longest word after an address's street, since Faker lacks some countries."""
        words = re.findall(r"[^\W\d]+", " ".join(self.address()[1:]))
        return max(words, key=len, default=self.coinage())

    def person(self) -> str:
        return self.fake("{{first_name}} {{last_name}}")

    def words(self, count: int) -> str:
        """Arbitrary words, so that a model cannot learn the vocabulary files by heart."""
        return self.fake(" ".join(["{{word}}"] * count))

    def coinage(self) -> str:
        """A made-up brand."""
        start, middle, end = map(self.rng.choice, _SYLLABLES)
        return (start + middle).title() + (end.title() if self.rng.random() < 0.2 else end)

    def address(self) -> list[str]:
        form = expand(self.country.address.usual(self.rng), self.rng)
        return [" ".join(line.split()) for line in self.fake(form).split("\n") if line.strip()]

    def phone(self) -> str:
        return expand(self.country.phones.any(self.rng), self.rng)

    def bank(self) -> str:
        form = self.language.names["banks"].any(self.rng)
        return form.format(name=self._name(), city=self.town())

    def iban(self) -> str | None:
        if self.country.iban is None:
            return None
        code, account = self.country.iban[:2], expand(self.country.iban[2:], self.rng)
        return f"{code}{iban.calc_check_digits(f'{code}00{account}')}{account}"

    def party(self, is_vendor: bool, has_country: bool) -> Party:
        rng = self.rng
        is_person = rng.random() < (0.1 if is_vendor else 0.3)
        name = brand = self.person() if is_person else self._brand()
        if not is_person and rng.random() < 0.75:
            name = f"{brand} {self.country.legal_forms.usual(rng)}".replace(" ,", ",")
        address = self.address()
        if len(address) > 2 and rng.random() < 0.25:
            address[:2] = [", ".join(address[:2])]
        if rng.random() < (0.02 if is_vendor else 0.06):
            address, has_country = [], False
        if has_country:
            address.append(self.country.names.usual(rng))
        if (capitals := rng.random()) < 0.16:
            name, brand = name.upper(), brand.upper()
            address = [line.upper() for line in address] if capitals < 0.09 else address
        letters = unicodedata.normalize("NFD", brand.lower()).encode("ascii", "ignore").decode()
        host = rng.choice(("", "-")).join(re.findall(r"\w+", letters)[: rng.randint(1, 2)])
        domain = f"{host or 'example'}.{self.country.domain.usual(rng)}"
        # Odd and even, so that the two parties never share an id.
        index = rng.randrange(is_vendor, _TAX_IDS_A_PATTERN, 2)
        return Party(
            name=name,
            brand=brand,
            is_person=is_person,
            address=address,
            has_country=has_country,
            tax_id=_tax_id(self.country.tax_ids.usual(rng), index),
            phone=self.phone(),
            email=f"{rng.choice(_MAILBOXES)}@{domain}",
            web=rng.choice(("www.", "www.", "https://", "http://www.", "")) + domain,
        )

    def _brand(self) -> str:
        names = self.language.names
        form = names["company"].usual(self.rng).replace("{trade}", names["trades"].any(self.rng))
        brand = re.sub(r"\{name\}", lambda _: self._name(), form)
        if self.rng.random() < 0.12:
            brand += " " + self.rng.choice((self.country.names.options[0], self._name()))
        return brand

    def _name(self) -> str:
        kind = self.rng.random()
        if kind < 0.05:  # as in trial invoices; a name may also read like a caption
            role = self.language.captions[self.rng.choice(("vendor", "buyer"))].any(self.rng)
            return role if role.isalpha() and len(role) > 5 else self.rng.choice(_STAND_INS)
        if kind < 0.38:
            return self.fake("{{last_name}}")
        if kind < 0.62:
            return self.coinage() if kind < 0.59 else self.coinage().lower()
        if kind < 0.82:
            return self.words(self.rng.randint(1, 2)).title()
        if kind < 0.91:
            return expand(self.rng.choice(("???", "???", "??", "????", "?&?", "?%?")), self.rng)
        return self.person() if kind < 0.96 else self.town()
