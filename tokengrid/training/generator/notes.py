"""Sets what surrounds the figures: prose, bank details, footers, slips and annexes."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from tokengrid.schema import item_tag
from tokengrid.training.generator.addresses import (
    SEPARATORS,
    address_lines,
    contact_pairs,
    vendor_line,
)
from tokengrid.training.generator.draft import Draft, Pair
from tokengrid.training.generator.forms import inline, listed, strip
from tokengrid.training.generator.layout import (
    CENTRE,
    LEFT,
    RIGHT,
    Block,
    Font,
    grid,
    lines,
    paragraph,
    spread,
    stack,
    within,
)
from tokengrid.training.generator.references import number_pair
from tokengrid.training.generator.sale import rounded
from tokengrid.training.generator.text import Text, expand, in_row, join, retagged, say


def introduction(draft: Draft, names_invoice: bool) -> Block:
    """The lines between the header and the table."""
    texts: list[Text] = []
    if draft.chance(0.12):
        subject = say(draft.inventor.words(draft.rng.randint(2, 5)).capitalize())
        texts.append(inline(draft, (draft.caption("subject"), subject)))
    wordy = names_invoice or draft.as_letter or draft.chance(0.3)
    if wordy and draft.chance(0.65):
        texts.append(draft.sentence("greeting"))
    if names_invoice or (wordy and draft.kind == "invoice" and draft.chance(0.1)):
        texts.append(draft.sentence("invoice"))
    elif wordy:
        texts.append(draft.sentence("intro"))
    if draft.document_type in ("receipt", "pro_forma") and draft.chance(0.4):
        texts.append(retagged(draft.value("disclaimer"), "disclaimer"))
    if draft.chance(0.07):
        texts.append(draft.sentence("order"))
    if draft.as_letter:
        item = draft.sale.items[0]
        name = say(item.name, item_tag("description"))
        amount = draft.notation.amount(item.amount, item_tag("amount"), marked=True)
        charge = draft.sentence("charge", item=name, amount=amount)
        texts.append(in_row(charge, 0))
    blocks = [paragraph(text, draft.font, draft.width) for text in texts]
    if draft.kind == "invoice" and draft.chance(0.07):  # the headline of an online service's bill
        headline = draft.sentence("pay_by" if draft.sale.due else "paid")
        large = draft.font.scaled(draft.rng.uniform(1.1, 1.7)).bold()
        blocks.insert(0, paragraph(headline, large, draft.width))
    return stack(blocks, draft.font.size * draft.rng.uniform(0, 1))


def payment_terms(draft: Draft, width: float) -> Block:
    """How and when to pay, as sentences or captioned lines."""
    sale, texts = draft.sale, []
    if draft.priced and not sale.tax and draft.chance(0.45):
        texts.append(draft.sentence("no_tax"))
    if draft.kind == "invoice" and not sale.due:
        texts += [draft.sentence("paid")] if draft.chance(0.6) else []
    elif draft.kind == "invoice":
        if draft.chance(0.55):
            texts.append(draft.sentence(draft.rng.choice(("pay_by", "pay_within"))))
        elif draft.chance(0.3):
            texts.append(inline(draft, (draft.caption("terms"), draft.terms())))
        if draft.chance(0.1):
            texts.append(inline(draft, (draft.caption("due_date"), draft.due)))
        if draft.iban and draft.chance(0.12):
            texts.append(draft.sentence("pay_to"))
        elif draft.iban and draft.chance(0.1):
            own = draft.account("buyer_iban")
            texts.append(draft.sentence("direct_debit", iban=own, code=draft.other_number()))
        if draft.chance(0.08):
            saving = rounded(sale.total / 50, draft.notation.places)
            amount = draft.notation.amount(saving, marked=True)
            early = draft.notation.date(draft.date + timedelta(draft.days // 3), "discount_date")
            texts.append(draft.sentence("early_discount", amount=amount, other_date=early))
    if draft.chance(0.12):
        method = draft.value("payment_method_value")
        texts.append(inline(draft, (draft.caption("payment_method"), method)))
    if draft.chance(0.04):
        texts.append(inline(draft, (draft.caption("buyer_tax_id"), draft.tax_id("buyer")[1])))
    if draft.chance(0.05):
        texts.append(inline(draft, draft.tax_id("vendor")))
    if texts and draft.chance(0.25):
        texts.insert(0, draft.with_colon(draft.caption("notes")))
    return lines([join(texts, "")] if draft.chance(0.2) else texts, draft.font, width)


def _bank_pairs(draft: Draft) -> list[Pair]:
    rng, pairs = draft.rng, []
    if draft.chance(0.7):
        pairs.append(
            (
                draft.caption("bank") if draft.chance(0.6) else [],
                say(draft.inventor.bank(), "other_party"),
            )
        )
    if draft.chance(0.2):
        pairs.insert(rng.randint(0, 1), (draft.caption("account_holder"), draft.vendor_name()))
    if not draft.iban or draft.chance(0.2):
        for key, forms in (
            ("bank_code", ("%#-##-##", "%########", "%## ### ##", "%##-###")),
            ("account", ("%#######", "%#########", "%### #### ####", "%#-######-##")),
        ):
            pairs.append((draft.caption(key), say(expand(rng.choice(forms), rng), "other_number")))
    if draft.iban:
        pairs.append((draft.caption("iban"), draft.iban))
    if draft.chance(0.75 if draft.iban else 0.25):
        bic = expand(rng.choice(("??????%?", "????????XXX", "??????%####")), rng)
        pairs.insert(len(pairs) - draft.chance(0.2), (draft.caption("bic"), say(bic, "bic")))
    return pairs


def bank_details(draft: Draft, width: float) -> Block:
    pairs = _bank_pairs(draft)
    if draft.kind == "invoice" and draft.chance(0.5 if draft.country.references else 0.15):
        pairs.append((draft.caption("payment_reference"), draft.reference))
    heading = draft.caption("bank_details") if draft.chance(0.6) else []
    body = listed(draft, pairs, width, LEFT)
    return stack([paragraph(heading, draft.font.bold(), width), body])


def farewell(draft: Draft) -> list[Block]:
    """Small print, thanks and signatures."""
    font, width, blocks = draft.font, draft.width, []
    align = CENTRE if draft.chance(0.7 if draft.narrow else 0.2) else LEFT
    if draft.chance(0.5):
        blocks.append(small_print(draft, draft.rng.choice((1, 2, 3, 4, 6, 9, 16))))
    if draft.chance(0.3):
        blocks.append(within(paragraph(draft.sentence("questions"), font, width), width, align))
    if draft.chance(0.35):
        signer = draft.rng.choice(([], [], draft.vendor_name(), draft.person()))
        blocks.append(within(lines([draft.sentence("closing"), signer], font, width), width, align))
    if draft.kind == "invoice" and draft.chance(0.04):  # where cheques go: not the vendor's seat
        lockbox = [say(line) for line in draft.inventor.address()]
        payee = [draft.with_colon(draft.caption("account_holder")), draft.vendor_name()]
        blocks.append(lines(payee + lockbox, font, width))
    if draft.chance(0.05):  # the billing software signs its work
        brand = draft.inventor.coinage()
        credit = say(draft.inventor.words(2).capitalize()) + say(brand, "other_party")
        credit += say(f"www.{brand.lower()}.com", "web_address")
        blocks.append(within(paragraph(credit, font.scaled(0.8), width), width, CENTRE))
    if draft.chance(0.1):
        captions = [paragraph(draft.value("signature"), font, width / 2) for _ in range(2)]
        blocks.append(spread(captions, width, font.size, 0.8))
    return blocks


def passing_mention(draft: Draft) -> Block:
    """All that some pages say of their vendor: a copyright line, or whom to pay."""
    name, font = draft.vendor_name(), draft.font.scaled(draft.rng.uniform(0.7, 1))
    mentions = (
        say(f"© {draft.date.year}") + name + draft.sentence("legal"),
        inline(draft, (draft.caption("account_holder"), name)),
        inline(draft, (draft.caption("vendor"), name)),
        name + say(draft.vendor.web, "web_address"),
    )
    return paragraph(draft.rng.choice(mentions), font, draft.width)


def small_print(draft: Draft, count: int) -> Block:
    clauses = draft.language.prose["legal"].options
    sentences = [
        say(clause if draft.chance(0.8) else draft.inventor.words(9).capitalize() + ".")
        for clause in draft.rng.sample(clauses, min(count, len(clauses)))
    ]
    font = replace(draft.font, size=max(6, draft.font.size * draft.rng.uniform(0.7, 1)))
    return lines(sentences if draft.chance(0.35) else [join(sentences, "")], font, draft.width)


def footer(draft: Draft, names_vendor: bool) -> Block:
    """The vendor's particulars, in columns or in lines."""
    rng, vendor = draft.rng, draft.vendor
    if not names_vendor and draft.chance(0.42):
        return Block()
    groups = []
    if names_vendor or draft.chance(0.55):
        groups.append([draft.vendor_name(), *address_lines(vendor, "vendor_address")])
    if draft.chance(0.65):
        groups.append([inline(draft, pair) for pair in contact_pairs(draft, vendor, 0.85)])
    legal = [inline(draft, draft.tax_id("vendor"))] if draft.chance(0.75) else []
    if draft.chance(0.6):
        legal.insert(rng.randint(0, 1), draft.register())
    if draft.chance(0.3):
        legal.append(inline(draft, (draft.caption("director"), draft.person())))
    bank = [inline(draft, pair) for pair in _bank_pairs(draft)] if draft.chance(0.5) else []
    groups = [group for group in groups + rng.sample([legal, bank], 2) if group]
    font = replace(draft.font, size=rng.uniform(6, max(6.5, draft.font.size * 0.92)), leading=1.2)
    if len(groups) > 1 and not draft.narrow and draft.chance(0.55):
        room = draft.width / len(groups) * 1.1
        blocks = [lines(group, font, room) for group in groups]
        return spread(blocks, draft.width, font.size * 0.8, rng.uniform(0.7, 1))
    separator, align = rng.choice(SEPARATORS), rng.choice((CENTRE, CENTRE, LEFT))
    texts = [join(group, separator) for group in groups]
    texts = [join(texts, separator)] if draft.chance(0.3) else texts
    return within(lines(texts, font, draft.width, align), draft.width, align)


def payment_slip(draft: Draft) -> Block:
    """A tear-off part that repeats the parties, the references and the amount."""
    font, half = draft.font, draft.width * 0.47
    pairs = [(draft.caption("amount_due"), draft.amount_due(draft.marked))]
    optional = [
        number_pair(draft),
        (draft.caption("due_date"), draft.due),
        (draft.caption("customer_number"), draft.customer_number),
        (draft.caption("payment_reference"), draft.reference),
        (draft.caption("iban"), draft.iban),
    ]
    pairs += [pair for pair in optional if pair[1] and draft.chance(0.65)]
    draft.rng.shuffle(pairs)
    payee = [draft.caption("account_holder"), draft.vendor_name()]
    parties = [lines(payee + address_lines(draft.vendor, "vendor_address"), font, half)]
    if draft.chance(0.6):
        payer = [say(draft.buyer.name, "buyer_name"), *address_lines(draft.buyer, "buyer_address")]
        parties.append(lines(payer, font, half))
    if draft.chance(0.35):
        body = [strip(draft, pairs, draft.width), spread(parties, draft.width, font.size, 0.6)]
    else:
        halves = [stack(parties, font.size), listed(draft, pairs, half, LEFT)]
        body = [spread(halves[:: draft.rng.choice((1, -1))], draft.width, font.size, 0.8)]
    code = say(expand("%############ #########+ ########>", draft.rng)) if draft.chance(0.3) else []
    heading = paragraph(draft.caption("slip"), font.scaled(1.2).bold(), draft.width)
    return stack([heading, *body, paragraph(code, font, draft.width)], font.size)


def readings(draft: Draft) -> Block:
    """A small table of meter readings or consignments, which looks like the items and is not."""
    rng, font, number = draft.rng, draft.font.scaled(0.9), draft.notation.number
    header = [draft.unrelated_caption(key) for key in ("other_number", "other_date")]
    header += [draft.caption(key, "columns") for key in ("other", "quantity")]
    rows, unit = [header], say(rng.choice(("kWh", "m³", "kg", "GB", "")))
    for _ in range(rng.randint(1, 4)):
        figures = [number(Decimal(rng.randint(10, 90000)) / rng.choice((1, 10))) for _ in range(2)]
        rows.append([draft.other_number(), draft.other_date(), figures[0], figures[1] + unit])
    return _figures(draft, rows, font)


def _figures(draft: Draft, rows: list[list[Text]], font: Font) -> Block:
    cells = [[paragraph(text, font, draft.width / 5) for text in row] for row in rows]
    return grid(cells, (LEFT, LEFT, RIGHT, RIGHT), draft.width * draft.rng.uniform(0.02, 0.06))


def annex(draft: Draft) -> list[Block]:
    """Terms, or a list of usage whose amounts are no items."""
    rng, font, notation = draft.rng, draft.font, draft.notation
    if draft.chance(0.55):
        heading = paragraph(draft.value("letter_title"), font.scaled(1.3).bold(), draft.width)
        texts = [small_print(draft, rng.randint(2, 6)) for _ in range(rng.randint(2, 6))]
        return [heading, *texts, paragraph(vendor_line(draft), font, draft.width)]
    rows = [[draft.caption(key, "columns") for key in ("date", "other", "quantity", "amount")]]
    form = rng.choice(("0%## ### ####", "##:##:##", "??-%####", "%#:##"))
    for day in sorted(rng.choices(range(31), k=rng.randint(4, 18)), reverse=True):
        cost = notation.amount(rounded(Decimal(rng.randint(0, 2000)) / 100, notation.places))
        when = notation.date(draft.date - timedelta(day), "other_date")
        rows.append([when, say(expand(form, rng)), say(str(rng.randint(1, 300))), cost])
    heading = paragraph(draft.caption("annex"), font.scaled(1.3).bold(), draft.width)
    return [heading, _figures(draft, rows, font)]
