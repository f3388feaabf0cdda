"""A schema in the form that the rules use: each tag under its role."""

from typing import Final, final

from tokengrid.schema import Kind, Role, Schema, item_tag

# The cues that decoding reads. The others only keep look-alikes from being taken for fields.
_CUE_KINDS: Final[dict[Role, Kind]] = {
    Role.INVOICE_TITLE: "identifier",
    Role.CREDIT_NOTE_TITLE: "identifier",
    Role.RECEIPT_TITLE: "identifier",
    Role.PRO_FORMA_TITLE: "identifier",
    Role.REMINDER_TITLE: "identifier",
    Role.STATEMENT_TITLE: "identifier",
    Role.OTHER_TITLE: "identifier",
    Role.DISCLAIMER: "identifier",
    Role.COPY_MARK: "identifier",
    Role.PAGE_NUMBER: "identifier",
    Role.TAX_PART: "amount",
    Role.TAX_PART_RATE: "percent",
    Role.TAX_PART_BASE: "amount",
    Role.PAID: "amount",
    Role.PREVIOUS_BALANCE: "amount",
    Role.BUYER_IBAN: "iban",
}
# Where one of these stands in a phrase of a row's text, it is a part of that text.
_MENTIONS: Final = (
    Role.SERVICE_PERIOD,
    Role.OTHER_NUMBER,
    Role.OTHER_DATE,
    Role.PHONE,
    Role.WEB_ADDRESS,
    Role.CONTACT,
    Role.OTHER_PARTY,
    Role.ROW_NOTE,
)


@final
class Tag:
    """One class of the network. `key` is its role, or else a string that no role equals."""

    def __init__(self, index: int, key: str, name: str, kind: Kind) -> None:
        self.index: Final = index
        self.key: Final = key
        self.name: Final = name  # in a result
        self.kind: Final[Kind] = kind
        self.is_number: Final = kind in ("amount", "percent")


@final
class Legend:
    """The tags of a schema by key, in its order."""

    def __init__(self, schema: Schema) -> None:
        roles = schema.roles
        indices = {tag: index for index, tag in enumerate(schema.tags)}

        def keyed(tag: str, name: str, kind: Kind) -> tuple[str, Tag]:
            key: str = roles.get(tag) or f"own.{tag}"
            return key, Tag(indices[tag], key, name, kind)

        self.fields: Final = dict(keyed(n, n, kind) for n, kind in schema.fields.items())
        self.columns: Final = dict(keyed(item_tag(n), n, k) for n, k in schema.line_items.items())
        self.cues: Final = dict(keyed(r, r, k) for r, k in _CUE_KINDS.items() if r in schema.cues)
        self.mentions: Final = [indices[tag] for tag, role in roles.items() if role in _MENTIONS]
        self.other_date: Final = indices.get(Role.OTHER_DATE)

    def keys_of(self, kind: Kind) -> list[str]:
        """The keys of the header fields of one kind."""
        return [key for key, tag in self.fields.items() if tag.kind == kind]
