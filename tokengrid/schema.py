"""The fields that a model extracts, and their roles. A checkpoint carries its schema as data."""

from enum import StrEnum, auto
from functools import cached_property
from typing import Literal

from msgspec import Struct

Kind = Literal[
    "text",
    "address",
    "identifier",
    "tax_id",
    "iban",
    "amount",
    "percent",
    "date",
    "period",
    "currency",
]

BACKGROUND = "background"

# The columns of the taxes by rate.
TAX_KINDS: dict[str, Kind] = {"rate": "percent", "base": "amount", "amount": "amount"}


class Role(StrEnum):
    """What a tag means to the rules and checks. Its value is the tag's default name."""

    INVOICE_NUMBER = auto()
    INVOICE_DATE = auto()
    DUE_DATE = auto()
    DELIVERY_DATE = auto()
    SERVICE_PERIOD = auto()
    PURCHASE_ORDER = auto()
    CUSTOMER_NUMBER = auto()
    PAYMENT_REFERENCE = auto()
    PAYMENT_TERMS = auto()
    VENDOR_NAME = auto()
    VENDOR_ADDRESS = auto()
    VENDOR_TAX_ID = auto()
    IBAN = auto()
    BIC = auto()
    BUYER_NAME = auto()
    BUYER_ADDRESS = auto()
    BUYER_TAX_ID = auto()
    SHIP_TO_NAME = auto()
    SHIP_TO_ADDRESS = auto()
    CURRENCY = auto()
    SUBTOTAL = auto()
    DISCOUNT = auto()
    TAX = auto()
    FREIGHT = auto()
    INSURANCE = auto()
    WITHHOLDING_TAX = auto()
    TOTAL = auto()
    AMOUNT_DUE = auto()

    ITEM_DESCRIPTION = "item.description"
    ITEM_PRODUCT_CODE = "item.product_code"
    ITEM_QUANTITY = "item.quantity"
    ITEM_UNIT = "item.unit"
    ITEM_UNIT_PRICE = "item.unit_price"
    ITEM_DISCOUNT_RATE = "item.discount_rate"
    ITEM_DISCOUNT = "item.discount"
    ITEM_TAX_RATE = "item.tax_rate"
    ITEM_AMOUNT = "item.amount"

    # Cues: what the document is,
    INVOICE_TITLE = auto()
    CREDIT_NOTE_TITLE = auto()
    RECEIPT_TITLE = auto()
    PRO_FORMA_TITLE = auto()
    REMINDER_TITLE = auto()
    STATEMENT_TITLE = auto()
    OTHER_TITLE = auto()
    DISCLAIMER = auto()
    COPY_MARK = auto()
    PAGE_NUMBER = auto()
    # further amounts,
    TAX_PART = auto()
    TAX_PART_RATE = auto()
    TAX_PART_BASE = auto()
    PAID = auto()
    PREVIOUS_BALANCE = auto()
    # and what looks like a field but is none.
    OTHER_NUMBER = auto()
    OTHER_DATE = auto()
    DISCOUNT_DATE = auto()
    PHONE = auto()
    WEB_ADDRESS = auto()
    REGISTER_NUMBER = auto()
    BUYER_IBAN = auto()
    CONTACT = auto()
    SLOGAN = auto()
    OTHER_PARTY = auto()
    ROW_POSITION = auto()
    ROW_NOTE = auto()


class Schema(Struct, frozen=True, omit_defaults=True, dict=True):
    """Header fields and line-item columns, each with the kind of its value.

    `cues` are further tags that the network learns. They guide decoding and are not returned.
    `likes` gives the role that a tag with a name of its own is meant to have.
    """

    fields: dict[str, Kind]
    line_items: dict[str, Kind] = {}
    cues: tuple[str, ...] = ()
    likes: dict[str, str] = {}

    @property
    def tags(self) -> tuple[str, ...]:
        """The network's classes, in order."""
        return (BACKGROUND, *self.fields, *map(item_tag, self.line_items), *self.cues)

    @property
    def kinds(self) -> dict[str, Kind]:
        """The kind of each field and line-item column, by tag."""
        return self.fields | {item_tag(name): kind for name, kind in self.line_items.items()}

    @property
    def roles(self) -> dict[str, Role]:
        """The role of each tag that has one: by its name, or else by what it is like.

        The kind must be the role's. No two tags share a role; the first to claim it has it.
        """
        kinds, usual = self.kinds, DEFAULT_SCHEMA.kinds
        roles = {cue: Role(cue) for cue in self.cues if cue in DEFAULT_SCHEMA.cues}
        roles |= {tag: Role(tag) for tag, kind in kinds.items() if usual.get(tag) == kind}
        for tag, like in self.likes.items():
            fits = tag in kinds and usual.get(like) == kinds[tag]
            if fits and tag not in roles and like not in roles.values():
                roles[tag] = Role(like)
        return roles

    @cached_property  # asked for with nearly every result
    def names(self) -> dict[Role, str]:
        """What a result calls the field or column of each role."""
        return {role: tag.removeprefix(item_tag("")) for tag, role in self.roles.items()}


def item_tag(column: str) -> str:
    """The tag of a line-item column, which a header field of the same name cannot clash with."""
    return f"item.{column}"


# A tag for every role.
DEFAULT_SCHEMA = Schema(
    fields={
        "invoice_number": "identifier",
        "invoice_date": "date",
        "due_date": "date",
        "delivery_date": "date",
        "service_period": "period",
        "purchase_order": "identifier",
        "customer_number": "identifier",
        "payment_reference": "identifier",
        "payment_terms": "text",
        "vendor_name": "text",
        "vendor_address": "address",
        "vendor_tax_id": "tax_id",
        "iban": "iban",
        "bic": "identifier",
        "buyer_name": "text",
        "buyer_address": "address",
        "buyer_tax_id": "tax_id",
        "ship_to_name": "text",
        "ship_to_address": "address",
        "currency": "currency",
        "subtotal": "amount",
        "discount": "amount",
        "tax": "amount",
        "freight": "amount",
        "insurance": "amount",
        "withholding_tax": "amount",
        "total": "amount",
        "amount_due": "amount",
    },
    line_items={
        "description": "text",
        "product_code": "identifier",
        "quantity": "amount",
        "unit": "text",
        "unit_price": "amount",
        "discount_rate": "percent",
        "discount": "amount",
        "tax_rate": "percent",
        "amount": "amount",
    },
    cues=tuple(role.value for role in list(Role)[list(Role).index(Role.INVOICE_TITLE) :]),
)
