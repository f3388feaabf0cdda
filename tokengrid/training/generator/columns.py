"""Chooses the columns of the table of items and writes their cells."""

from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from itertools import accumulate

from tokengrid.schema import BACKGROUND, item_tag
from tokengrid.training.generator.draft import Draft
from tokengrid.training.generator.layout import CENTRE, LEFT, RIGHT
from tokengrid.training.generator.sale import GOODS, Item, rounded
from tokengrid.training.generator.text import Text, expand, fill, glue, say

_CODES = (  # noqa: SIM905
    "%#### %##### %###### ??-#### ???-### ?%### ???##### %##-###-## %#.###.## ??###?? 00%### "
    "???-??-%# %############ %## ????-%## ???"
).split()
_ORDERS = (
    "position date product_code description other ordered quantity unit unit_price gross_price",
    "position date product_code description other ordered quantity unit unit_price gross_price",
    "position date product_code description other ordered quantity unit unit_price gross_price",
    "position date description product_code other unit ordered quantity unit_price gross_price",
    "position date product_code description other unit_price gross_price ordered quantity unit",
    "position date ordered quantity unit product_code description other unit_price gross_price",
    "date position product_code ordered quantity unit description other gross_price unit_price",
)
_ENDINGS = (
    "discount tax_rate tax_amount amount gross_amount currency balance",
    "discount tax_rate currency amount tax_amount gross_amount balance",
    "discount amount currency tax_rate tax_amount gross_amount balance",
    "discount tax_rate tax_amount amount currency gross_amount balance",
)
# When a table is too wide, columns go in this order.
DISPENSABLE = (  # noqa: SIM905
    "second_code other measure ordered currency gross_price balance position tax_amount date "
    "unit gross_amount tax_rate product_code discount unit_price"
).split()
_POSITIONS = ("{}", "{}.", "{}0", "{:03}", "1.{}", "01.{:02}")
_ROW_DATES = ("dd.MM.", "MM/dd", "dd/MM", "d MMM", "MMM d", "ddMMMyy", "d MMM ''yy", "EEE d")
_GROSS = {"unit_price": "gross_price", "amount": "gross_amount"}
_WORDS = (
    "second_code",
    "position",
    "date",
    "product_code",
    "description",
    "unit",
    "other",
    "currency",
)


@dataclass(frozen=True)
class Column:
    key: str
    header: Text
    cells: list[Text]  # one an item; empty for the description, which is set apart
    align: float


def draw_columns(draft: Draft) -> list[Column]:
    rng, keys = draft.rng, _keys(draft)
    order = f"{rng.choice(_ORDERS)} {rng.choice(_ENDINGS)}".split()
    if draft.chance(0.12):
        order.remove("tax_rate")
        order.insert(order.index(rng.choice(("quantity", "unit_price"))), "tax_rate")
    order.insert(order.index(rng.choice(("quantity", "unit_price", "discount"))), "measure")
    if draft.chance(0.3):
        order.remove("other")
        order.insert(order.index("description"), "other")
    order.insert(order.index("product_code") + 1, "second_code")
    cells = _Cells(draft, keys)
    # Where prices include tax, the only price and amount may be headed as gross ones.
    gross = draft.sale.tax_included and draft.chance(0.5)
    headed_as = {"measure": "other", "second_code": "other"} | (_GROSS if gross else {})
    figures = rng.choices((RIGHT, CENTRE, LEFT), (82, 9, 9))[0]
    counts = rng.choice((figures, figures, CENTRE, LEFT))
    in_header = not cells.marked and draft.chance(0.3)
    unit = fill(rng.choice(("({c})", "{c}", "[{c}]")), {"c": draft.currency()})
    columns = []
    for key in filter(keys.__contains__, order):
        header = [] if key == "currency" else draft.caption(headed_as.get(key, key), "columns")
        if key == "other" and draft.chance(0.5):
            header = draft.caption("other_number")
        elif key in ("measure", "second_code") and draft.chance(0.7):
            header = draft.styled(say(draft.inventor.words(rng.randint(1, 2)).title()))
        if in_header and key in ("unit_price", "amount", "gross_amount"):
            header = header + unit
        align = LEFT if key in _WORDS else counts if key in ("quantity", "ordered") else figures
        columns.append(Column(key, header, cells.column(key), align))
    return columns


def product_codes(draft: Draft) -> list[Text]:
    rng, forms = draft.rng, draft.rng.choices(_CODES, k=draft.rng.choice((1, 1, 3)))
    tag = draft.tag(item_tag("product_code"))
    return [
        say(expand(rng.choice(forms), rng), tag) if item.price > 0 else []
        for item in draft.sale.items
    ]


def _keys(draft: Draft) -> set[str]:
    sale = draft.sale
    tangible = sale.trade in GOODS
    single = all(abs(item.quantity) == 1 for item in sale.items)
    shares = {
        "description": 1.0,
        "position": 0.33,
        "product_code": 0.5 if tangible else 0.13,
        "date": 0.7 if sale.trade == "travel" else 0.02 if tangible else 0.12,
        "other": 0.45 if sale.trade == "travel" else 0.07,
        "measure": 0.1,
        "second_code": 0.06 * tangible,
    }
    if not draft.priced:
        shares |= {"quantity": 1.0, "unit": 0.5, "ordered": 0.3}
    elif draft.figures_in_text or draft.chance(0.42 if single else 0.04):
        shares = {key: share * 0.5 for key, share in shares.items()} | {"description": 1.0}
        shares |= {"amount": 1.0, "tax_rate": 0.15 * bool(sale.taxes), "balance": 0.05}
        if sale.trade == "travel":  # a folio
            shares |= {"date": 0.9, "other": 0.5, "balance": 0.4}
        if sale.taxes and not sale.tax_included and draft.chance(0.2):
            shares |= {"tax_rate": 0.8, "tax_amount": 0.85, "gross_amount": 0.8, "balance": 0}
    else:
        shares |= {"quantity": 0.97, "unit_price": 0.93, "amount": 0.985, "unit": 0.25}
        shares |= {"ordered": 0.05 * tangible, "currency": 0.03}
        shares["discount"] = 1.0 if any(item.discount for item in sale.items) else 0.05
        if sale.taxes:
            shares["tax_rate"] = 0.85 if len({item.rate for item in sale.items}) > 1 else 0.3
            detailed = not sale.tax_included and draft.chance(0.17)
            shares["tax_amount"] = 0.7 if detailed else 0.08
            if detailed:
                shares |= {"gross_amount": 0.85, "gross_price": 0.2, "tax_rate": 0.85}
    keys = {key for key, share in shares.items() if draft.chance(share)}
    return keys if "unit_price" in keys or not draft.priced else keys | {"amount"}


class _Cells:
    """Writes each column's cells in one style."""

    def __init__(self, draft: Draft, keys: set[str]) -> None:
        rng = draft.rng
        self.draft, self.notation, self.items = draft, draft.notation, draft.sale.items
        self.marked = draft.marked and "currency" not in keys and draft.chance(0.7)
        self.marked_price = self.marked and draft.chance(0.85)
        self.quantity_places = rng.choices((None, 2, 3, 4), (68, 25, 5, 2))[0]
        suffixes = ("", " {}", "{}", " x", "x", " @")
        self.suffix = "" if "unit" in keys else rng.choices(suffixes, (70, 21, 3, 3, 2, 1))[0]
        self.percent_sign, self.per_unit = draft.chance(0.75), draft.chance(0.04)
        self.discount_as_money = draft.chance(0.25)
        self.positions = rng.choices(_POSITIONS, (68, 12, 8, 6, 4, 2))[0]
        self.lump_sums = "amount" in keys and draft.chance(0.05)  # single items show no quantity
        self.tax_label = rng.choices(("", draft.sale.tax_name, "S"), (88, 10, 2))[0]
        self.tax_code = rng.choice(("A", "B", "T", "*", "1")) if draft.chance(0.03) else ""
        self.measure_scale = rng.choice((1, 1, Decimal("0.5"), Decimal("0.125")))
        self.other = rng.choice(("%#######", "%###", "%###.##", "%.## kg", "?-%#"))

    def column(self, key: str) -> list[Text]:
        draft = self.draft
        match key:
            case "product_code":
                return product_codes(draft)
            case "position":
                return [
                    say(self.positions.format(n + 1), "row_position")
                    for n in range(len(self.items))
                ]
            case "date":
                form = draft.rng.choice(_ROW_DATES) if draft.chance(0.3) else None
                brief = replace(self.notation, date_form=form or self.notation.date_form)
                days = sorted((draft.rng.randint(0, 30) for _ in self.items), reverse=True)
                return [brief.date(draft.date - timedelta(n), "other_date") for n in days]
            case "balance":
                sums = accumulate(item.amount for item in self.items)
                return [self.notation.amount(total, marked=self.marked) for total in sums]
        return [self._cell(key, item) for item in self.items]

    def _cell(self, key: str, item: Item) -> Text:
        draft, notation, sale = self.draft, self.notation, self.draft.sale
        tag = draft.tag(item_tag(key))
        match key:
            case "quantity" | "unit" | "unit_price" if self.lump_sums and item.quantity == 1:
                return []
            case "quantity":
                number = notation.number(item.quantity, tag, self.quantity_places)
                unit = draft.tag(item_tag("unit")) if self.suffix == " {}" else BACKGROUND
                suffix = say(self.suffix.format(item.unit), unit)
                return number + suffix if self.suffix.startswith(" ") else glue(number, suffix)
            case "ordered":
                extra = draft.rng.choice((0, 0, 1, 5))
                return notation.number(item.quantity + extra, places=self.quantity_places)
            case "unit":
                return say(item.unit, tag)
            case "unit_price":
                price = notation.amount(item.price, tag, self.marked_price, sale.price_places)
                return price + say(f"/ {item.unit}") if self.per_unit else price
            case "gross_price":
                gross = item.price + self._tax(item.price, item)
                return notation.amount(gross, marked=self.marked_price)
            case "discount":
                shown = item.discount or not self.marked
                if self.discount_as_money:
                    saving = rounded(item.quantity * item.price, notation.places) - item.amount
                    return notation.amount(saving, tag, self.marked) if shown else []
                tag = item_tag("discount_rate")
                return draft.percent(item.discount, tag, self.percent_sign) if shown else []
            case "tax_rate":
                return say(self.tax_label) + draft.percent(self._rate(item), tag, self.percent_sign)
            case "tax_amount":
                return notation.amount(self._tax(item.amount, item), marked=self.marked)
            case "amount":
                return notation.amount(item.amount, tag, self.marked) + say(self.tax_code)
            case "gross_amount":
                gross = item.amount + self._tax(item.amount, item)
                return notation.amount(gross, marked=self.marked)
            case "currency":
                return say(notation.currency, "currency")
            case "measure":  # a weight, pack size or reading, which is no quantity
                size = Decimal(draft.rng.choice((1, 1, 6, 10, 20, 24, draft.rng.randint(2, 900))))
                return notation.number(size * self.measure_scale)
            case "second_code":
                return say(expand("%############", draft.rng), "other_number")
            case "other":
                return say(expand(self.other, draft.rng))
        return []

    def _rate(self, item: Item) -> Decimal:
        """An item's whole rate, which taxes of several kinds add up to."""
        taxes = self.draft.sale.taxes
        split = len({tax.name for tax in taxes}) > 1
        return sum((tax.rate for tax in taxes), Decimal(0)) if split else item.rate

    def _tax(self, amount: Decimal, item: Item) -> Decimal:
        rate = self._rate(item)
        share = rate / (100 + rate if self.draft.sale.tax_included else 100)
        return rounded(amount * share, self.notation.places)
