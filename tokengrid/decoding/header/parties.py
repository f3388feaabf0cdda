"""Tells the vendor from the buyer.

The network is much surer that words are a name or an address than whose they are. So blocks
are found from both parties' probabilities together, and each block then goes to one party.
"""

from itertools import product
from typing import Final, final

from tokengrid.arrays import Floats
from tokengrid.decoding import weights
from tokengrid.decoding.blocks import join_blocks, stands_under
from tokengrid.decoding.header.domains import Domains
from tokengrid.decoding.spans import (
    Candidate,
    Chosen,
    Ranked,
    Span,
    Spans,
    Words,
    best_first,
    joined,
)
from tokengrid.schema import Kind, Role
from tokengrid.values import letters_and_digits
from tokengrid.values.countries import countries_in

PARTY_ROLES: Final = (Role.VENDOR_NAME, Role.BUYER_NAME, Role.VENDOR_ADDRESS, Role.BUYER_ADDRESS)

_COUNTERPARTS: Final = (
    (Role.VENDOR_NAME, Role.BUYER_NAME),
    (Role.VENDOR_ADDRESS, Role.BUYER_ADDRESS),
    (Role.VENDOR_TAX_ID, Role.BUYER_TAX_ID),
)
_FORMS_OF_ADDRESS: Final = frozenset(
    (
        "mr",
        "mrs",
        "mme",
        "mlle",
        "monsieur",
        "madame",
        "herr",
        "herrn",
        "frau",
        "dhr",
        "mevr",
        "sra",
    )
)


@final
class _Block:
    """A name or an address of either party, and the vendor's share of its probability."""

    def __init__(self, span: Span, vendor_share: float) -> None:
        self.span: Final = span
        self.vendor_share: Final = vendor_share


def find_parties(words: Words, text: str, probabilities: Floats, tags: list[int]) -> Spans:
    """The spans of `PARTY_ROLES`, whose classes are `tags`, the best first."""
    names = _blocks(words, probabilities[:, tags[0]], probabilities[:, tags[1]], "text")
    addresses = _blocks(words, probabilities[:, tags[2]], probabilities[:, tags[3]], "address")
    names = [_as_addressee(words, name) for name in names]
    domains = Domains(text)
    support = [domains.evidence(words, n.span, n.vendor_share > weights.LIKELY) for n in names]
    is_named_on_web = any(
        evidence == weights.WEB_DOMAIN_EVIDENCE and name.span.score > weights.SURE_NAME
        for name, evidence in zip(names, support, strict=True)
    )
    names = [_supported(name, evidence) for name, evidence in zip(names, support, strict=True)]
    # An address belongs to the name above it, so the two vote on their party together.
    for at, address in enumerate(addresses):
        for place, name in enumerate(names):
            if stands_under(words, name.span, address.span):
                share = (name.vendor_share + address.vendor_share) / 2
                names[place], addresses[at] = _Block(name.span, share), _Block(address.span, share)
                break
    vendors = names
    if is_named_on_web:
        vendors = [
            name if evidence else _Block(name.span, name.vendor_share * weights.KEPT_AGAINST_DOMAIN)
            for name, evidence in zip(names, support, strict=True)
        ]
    found = {
        Role.VENDOR_NAME: _shares(vendors, True),
        Role.BUYER_NAME: _shares(names, False),
        Role.VENDOR_ADDRESS: _shares(addresses, True),
        Role.BUYER_ADDRESS: _shares(addresses, False),
    }
    return {role: spans for role, spans in found.items() if spans}


def separated(ranked: Ranked) -> Ranked:
    """Where one value leads for both vendor and buyer, only one of them keeps it."""
    changed: Ranked = {}
    for ours, theirs in _COUNTERPARTS:
        vendors, buyers = ranked.get(ours), ranked.get(theirs)
        if vendors and buyers and _alike(vendors[0], buyers[0]):
            most = weights.MOST_PARTIES
            pairs = product([*vendors[:most], None], [*buyers[:most], None])
            vendor, buyer = max(
                (pair for pair in pairs if not (pair[0] and pair[1] and _alike(pair[0], pair[1]))),
                key=lambda pair: sum(candidate.score for candidate in pair if candidate),
            )
            changed[ours], changed[theirs] = [vendor] if vendor else [], [buyer] if buyer else []
    return ranked | changed


def with_buyers_tax_id(chosen: Chosen) -> Chosen:
    """An untaxed sale abroad must show the buyer's VAT id. So a lone one of that country is it."""
    tax_id, tax = chosen.get(Role.VENDOR_TAX_ID), chosen.get(Role.TAX)
    vendor, buyer = chosen.get(Role.VENDOR_ADDRESS), chosen.get(Role.BUYER_ADDRESS)
    if Role.BUYER_TAX_ID in chosen or not (tax_id and vendor and buyer) or (tax and tax.number):
        return chosen
    issuer, at_home = countries_in(tax_id.value or ""), countries_in(vendor.text)
    if not (
        issuer and at_home and issuer[0] not in at_home and issuer[0] in countries_in(buyer.text)
    ):
        return chosen
    others = {key: one for key, one in chosen.items() if one is not tax_id}
    return others | {Role.BUYER_TAX_ID: tax_id}


def _blocks(words: Words, vendor: Floats, buyer: Floats, kind: Kind) -> list[_Block]:
    """The likeliest first."""
    either = vendor + buyer
    likely: list[int] = (either > weights.LEAST_IN_PARTY).nonzero()[0].tolist()
    runs = words.runs([(index, either.item(index)) for index in likely])
    if kind == "text":
        # A doubtful word beside a name is mostly a caption, and beside an address a part of it.
        runs = [run.core() for run in _bridged(words, runs, either)]

    def vendor_share(span: Span) -> float:
        return sum([vendor.item(index) for index in span.indices]) / (
            span.score * len(span.indices)
        )

    def clash(upper: Span, lower: Span) -> bool:
        return abs(vendor_share(upper) - vendor_share(lower)) > weights.PARTY_GAP

    spans = join_blocks(words, runs, kind, clash)
    spans = best_first(spans)[: weights.MOST_PARTY_BLOCKS]
    return [_Block(span, vendor_share(span)) for span in spans]


def _bridged(words: Words, runs: list[Span], either: Floats) -> list[Span]:
    """Join sure runs across one plain word, such as the "of" or "and" inside a name."""
    bridged = runs[:1]
    for run in runs[1:]:
        last, between = bridged[-1], run.indices[0] - 1
        if (
            last.indices[-1] == between - 1
            and words.phrases[between - 1] == words.phrases[between + 1]
            and words.texts[between].isalpha()
            and min(last.score, run.score) > weights.LIKELY
        ):
            bridged[-1] = joined([last, Span([between], [float(either[between])]), run])
        else:
            bridged.append(run)
    return bridged


def _as_addressee(words: Words, name: _Block) -> _Block:
    """A form of address is given to the other party, as where a direct debit names its payer."""
    if letters_and_digits(words.texts[name.span.indices[0]]) not in _FORMS_OF_ADDRESS:
        return name
    return _Block(name.span, name.vendor_share * weights.KEPT_IF_ADDRESSED)


def _supported(name: _Block, evidence: float) -> _Block:
    """A name that a domain repeats is likelier a name, and likelier the vendor's."""
    if not evidence:
        return name
    raised = [p + (1 - p) * evidence for p in name.span.probabilities]
    share = name.vendor_share + (1 - name.vendor_share) * evidence
    return _Block(Span(name.span.indices, raised), share)


def _shares(blocks: list[_Block], of_vendor: bool) -> list[Span]:
    spans: list[Span] = []
    for block in blocks:
        share = block.vendor_share if of_vendor else 1 - block.vendor_share
        if share * block.span.score > weights.LEAST_PARTY:
            spans.append(Span(block.span.indices, [share * p for p in block.span.probabilities]))
    return best_first(spans)


def _alike(first: Candidate, second: Candidate) -> bool:
    if first.span.indices == second.span.indices:
        return True
    ours, theirs = first.value or "", second.value or ""
    # The first letters tell most apart, at a small part of the cost.
    start, other = letters_and_digits(ours[:2]), letters_and_digits(theirs[:2])
    if start and other and start[0] != other[0]:
        return False
    return letters_and_digits(ours) == letters_and_digits(theirs)
