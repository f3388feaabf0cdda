"""What was sold and what is owed for it. All sums are exact."""

from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from random import Random

from tokengrid.training.generator.notation import Notation
from tokengrid.training.generator.parties import Inventor
from tokengrid.training.generator.text import expand

ZERO = Decimal(0)
GOODS = ("retail", "industrial", "food")
_TRADES = {"retail": 20, "industrial": 16, "food": 7, "services": 22, "trades": 8}
_TRADES |= {"software": 13, "utility": 8, "travel": 7, "transport": 4}
_ROUGH_UNITS_A_EURO = {"SEK": 10, "NOK": 10, "DKK": 7, "CZK": 20, "PLN": 4, "RON": 5, "HUF": 300}
_ROUGH_UNITS_A_EURO |= {"INR": 40, "MXN": 15, "TRY": 20, "ISK": 140, "CLP": 800, "IDR": 9000}
_METERED_UNITS = ("kWh", "kWh", "m³", "GB", "min", "kW", "MWh")
_MODELS = (
    "?%##",
    "??-%##",
    "%##",
    "?%",
    "% x %#",
    "%.#",
    "%#0 mm",
    "??%#-?",
    "v%.#",
    "%#/%#",
    "%",
    "?",
    "20%#",
    "% x %#0g",
    "%,# l",
    "$%.00",
)


@dataclass(frozen=True)
class Item:
    name: str
    continuation: str  # more of the description, or empty
    quantity: Decimal
    unit: str
    price: Decimal
    discount: Decimal  # percent
    rate: Decimal  # percent
    amount: Decimal


@dataclass(frozen=True)
class Tax:
    name: str
    rate: Decimal
    base: Decimal
    amount: Decimal


@dataclass(frozen=True)
class Sale:
    """total = goods - discount + freight + insurance + tax (unless included) + rounding."""

    trade: str
    items: list[Item]
    price_places: int
    tax_name: str
    taxes: list[Tax]
    tax_included: bool  # in prices and amounts
    freight_untaxed: bool  # and so printed after the tax
    goods: Decimal
    discount_rate: Decimal
    discount: Decimal
    freight: Decimal
    insurance: Decimal
    rounding: Decimal
    total: Decimal
    withheld: Decimal = ZERO
    paid: Decimal = ZERO
    earlier_balance: Decimal = ZERO

    @property
    def tax(self) -> Decimal:
        return sum((tax.amount for tax in self.taxes), ZERO)

    @property
    def net(self) -> Decimal:
        return self.total - self.rounding - self.tax

    @property
    def due(self) -> Decimal:
        return self.total + self.earlier_balance - self.withheld - self.paid


def rounded(number: Decimal | float, places: int) -> Decimal:
    return Decimal(number).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def draw_sale(inventor: Inventor, notation: Notation, tax_name: str, count: int, sign: int) -> Sale:
    """A sale of `count` items; `sign` is -1 where a credit note prints negative amounts."""
    rng, country, places = inventor.rng, inventor.country, notation.places
    trade = rng.choices(list(_TRADES), list(_TRADES.values()))[0]
    regime = rng.choices(("added", "included", "none", "zero"), (70, 12, 12, 6))[0]
    rates = [Decimal(country.rates.usual(rng))] if regime in ("added", "included") else [ZERO]
    split = country.split_taxes if regime == "added" and rng.random() < 0.4 else None
    if rates[0] and not split and rng.random() < 0.3:
        rates += [Decimal(country.rates.any(rng)) for _ in range(2)]
    fine = rng.random() < (0.6 if trade == "utility" else 0.05)
    price_places = places + (rng.randint(1, 2) if fine else 0)
    scale = _ROUGH_UNITS_A_EURO.get(notation.currency, 1)
    items = _draw_items(inventor, trade, count, rates, scale, (price_places, places), sign)
    goods = sum((item.amount for item in items), ZERO)

    bases: dict[Decimal, Decimal] = {}
    for item in items:
        bases[item.rate] = bases.get(item.rate, ZERO) + item.amount
    discounted = len(bases) == 1 and rng.random() < 0.13
    discount_rate = Decimal(rng.choice((2, 3, 5, 10, 10, 15, 20)) if discounted else 0)
    discount = rounded(goods * discount_rate / 100, places)
    shipped = sign > 0 and rng.random() < (0.3 if trade in (*GOODS, "transport") else 0.03)
    freight = rounded(rng.randint(6, 120) * scale / 2, places) if shipped else ZERO
    insured = shipped and rng.random() < 0.3
    insurance = rounded(rng.uniform(2, 90) * scale, places) if insured else ZERO
    freight_untaxed = shipped and regime != "included" and rng.random() < 0.35
    bases[items[0].rate] += (ZERO if freight_untaxed else freight + insurance) - discount

    if split:
        names, base = split.any(rng).split("+"), bases[rates[0]]
        second = rng.choice((rates[0] / 2, Decimal(rng.choice(("1", "2", "7", "9.975")))))
        charges = [(names[0], rates[0] / 2, base), (names[-1], second, base)]
    else:
        charges = [(tax_name, rate, base) for rate, base in bases.items() if regime != "none"]
    taxes = [_tax(*charge, regime == "included", places) for charge in charges]
    total = goods - discount + freight + insurance
    total += sum(tax.amount for tax in taxes if regime == "added")
    rounding = rounded(total, 0) - total if rng.random() < (0.25 if scale > 6 else 0.02) else ZERO
    sale = Sale(
        trade=trade,
        items=items,
        price_places=price_places,
        tax_name=tax_name,
        taxes=taxes,
        tax_included=regime == "included",
        freight_untaxed=freight_untaxed,
        goods=goods,
        discount_rate=discount_rate,
        discount=discount,
        freight=freight,
        insurance=insurance,
        rounding=rounding,
        total=total + rounding,
    )
    return _settle(sale, rng, places) if sign > 0 else sale


def _tax(name: str, rate: Decimal, taxed: Decimal, included: bool, places: int) -> Tax:
    amount = rounded(taxed * rate / (100 + rate if included else 100), places)
    return Tax(name, rate, taxed - amount if included else taxed, amount)


def _settle(sale: Sale, rng: Random, places: int) -> Sale:
    """Add what makes the amount due differ from the total."""
    part = rounded(float(sale.total) * rng.uniform(0.1, 0.9), rng.choice((0, places)))
    kind = rng.random()
    if kind < 0.11:
        return replace(sale, paid=sale.total)
    if kind < 0.18:
        return replace(sale, paid=part)
    if kind < 0.21:
        return replace(sale, withheld=rounded(sale.net * rng.choice((5, 7, 15, 20)) / 100, places))
    if kind < (0.55 if sale.trade == "utility" else 0.235):
        return replace(sale, earlier_balance=part, paid=rng.choice((part, ZERO)))
    return sale


def _draw_items(
    inventor: Inventor,
    trade: str,
    count: int,
    rates: list[Decimal],
    scale: int,
    places: tuple[int, int],  # of prices and of amounts
    sign: int,
) -> list[Item]:
    rng, goods = inventor.rng, inventor.language.goods
    level = rng.uniform(0.5, 2.0) if trade in GOODS else rng.uniform(1.0, 2.9)
    round_prices = rng.random() < (0.25 if trade in GOODS else 0.55) and places[0] == places[1]
    singles = rng.choice((0.1, 0.4, 0.7, 1.0, 1.0 if trade == "travel" else 0.4))
    wordiness = rng.choice((0.0, 0.0, 0.15, 0.4, 0.9))
    discounts = rng.choice((0, 5, 10, 25)) if rng.random() < 0.15 else 0
    units = goods["units" if trade in GOODS else "time_units"]
    usual_unit = rng.choice(_METERED_UNITS) if trade == "utility" else units.usual(rng)
    capitals = rng.random() < (0.35 if trade == "travel" else 0.1)
    nightly = rng.randint(1, 4) if trade == "travel" and rng.random() < 0.6 else 0
    items: list[Item] = []
    for index in range(count):
        name, quantity = _name(inventor, trade), _quantity(rng, trade, singles)
        worth = scale * 10 ** (level + rng.uniform(-0.6, 0.6)) / (50 if quantity > 99 else 1)
        price = max(rounded(worth, 0 if round_prices else places[0]), Decimal(1).scaleb(-places[0]))
        odd = rng.random() if index else 1.0
        if odd < 0.025:
            price = ZERO
        elif odd < 0.2 and index == count - 1:
            rebate = odd < 0.09
            name, quantity = goods["rebates" if rebate else "shipping"].any(rng), Decimal(1)
            price = rounded(-items[0].amount * sign / 5 if rebate else price / 4, places[1])
        elif nightly and index >= nightly:  # each night of a stay repeats the first one's charges
            items.append(items[index - nightly])
            continue
        discount = Decimal(discounts if price > 0 and rng.random() < 0.6 else 0)
        continuation = _continuation(inventor) if rng.random() < wordiness else ""
        items.append(
            Item(
                name=name.upper() if capitals else name,
                continuation=continuation.upper() if capitals else continuation,
                quantity=quantity * sign,
                unit=usual_unit if rng.random() < 0.7 else units.any(rng),
                price=price,
                discount=discount,
                rate=rng.choice(rates),
                amount=rounded(sign * quantity * price * (100 - discount) / 100, places[1]),
            )
        )
    return items


def _quantity(rng: Random, trade: str, singles: float) -> Decimal:
    kind = rng.random()
    if rng.random() < singles:
        return Decimal(1)
    if kind < (0.6 if trade == "utility" else 0.08):
        return Decimal(rng.choice((rng.randint(100, 3000), rng.randint(1, 20) * 100)))
    if kind > (0.94 if trade in GOODS else 0.7):
        return Decimal(rng.randint(1, 120)) / rng.choice((2, 4, 10))
    return Decimal(rng.randint(2, rng.choice((5, 12, 60))))


def _name(inventor: Inventor, trade: str) -> str:
    rng, goods = inventor.rng, inventor.language.goods
    name = goods[trade].any(rng) if rng.random() < 0.8 else inventor.words(rng.randint(1, 4))
    name = name[0].upper() + name[1:]
    if trade == "travel" and rng.random() < 0.2:  # a folio posts its levies as charges
        return f"{rng.choice((name.split()[0], ''))} {inventor.country.taxes.any(rng)}".strip()
    tangible = trade in GOODS
    if rng.random() < (0.3 if tangible else 0.1):
        name = rng.choice(("{0} {1}", "{1} {0}")).format(inventor.coinage(), name)
    if rng.random() < (0.35 if tangible else 0.12):
        name += " " + expand(rng.choice(_MODELS), rng)
    if rng.random() < 0.35:
        more = goods["qualifiers" if tangible else trade].any(rng)
        more = more if rng.random() < 0.6 else inventor.words(rng.randint(1, 3))
        name += rng.choice((" {}", ", {}", " - {}", " ({})")).format(more)
    return name


def _continuation(inventor: Inventor) -> str:
    rng, phrases = inventor.rng, inventor.language.goods["continuations"]
    parts = [
        phrases.any(rng) if rng.random() < 0.65 else inventor.words(rng.randint(2, 7))
        for _ in range(rng.choice((1, 1, 1, 2, 3)))
    ]
    return rng.choice((" ", ", ")).join(parts)
