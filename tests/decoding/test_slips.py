"""After any one slip in a right invoice, its amounts are still right or it needs review."""

from decimal import Decimal
from random import Random

import pytest

from tests.printed import decode

HEAD = "Norvik{vendor_name} A-17{invoice_number} | 17.06.2021{invoice_date} | EUR{currency}"
CENT = Decimal("0.01")
# Sums and prices are rounded, and totals to five cents, so no check can see less than this.
ROUNDING = Decimal("0.02")


def draw(rng):
    """A right invoice, as lines of (tag, amount)."""
    lines = []
    for _ in range(rng.randint(1, 6)):
        quantity, price = Decimal(rng.randint(1, 40)), rng.randint(50, 250_000) * CENT
        cells = {"quantity": quantity, "unit_price": price, "amount": quantity * price}
        lines.append([(f"item.{name}", number) for name, number in cells.items()])
    net = sum(line[-1][1] for line in lines)
    freight = rng.choice([0, rng.randint(300, 9000) * CENT])
    tax = ((net + freight) * rng.choice([5, 7, 19, 21]) / 100).quantize(CENT)
    sums = {"subtotal": net, "freight": freight, "tax": tax, "total": net + freight + tax}
    return lines + [[pair] for pair in sums.items() if pair[1]]


def slipped(text, rng):
    at = rng.choice([at for at, character in enumerate(text) if character.isdigit()])
    return rng.choice(
        [
            text[:at] + rng.choice("0123456789".replace(text[at], "")) + text[at + 1 :],
            text[:at] + text[at + 1 :] or "0",
            text[:at] + text[at] + text[at:],
            text.replace(".", ""),
            text.replace(".", ","),
            text.replace(",", "."),
            f"-{text}",
            f"{text}-",
        ]
    )


def page(lines):
    printed = [" | ".join(f"{text}{{{tag}}}" for tag, text in line) for line in lines]
    rows = [f"* Part{{item.description}} | {x}" if "item." in x else x for x in printed]
    return "\n".join([HEAD, *rows])


def amounts(result):
    cells = [row[n] for row in result.line_items for n in ("quantity", "unit_price", "amount")]
    sums = [result.fields.get(name) for name in ("subtotal", "freight", "tax", "total")]
    return [Decimal(field.value) for field in (*cells, *sums) if field]


@pytest.mark.parametrize("seed", range(20))
def test_no_slip_passes_with_a_wrong_amount(seed):
    rng = Random(seed)
    lines = draw(rng)
    true = [number for line in lines for _, number in line]
    texts = [[(tag, f"{number:,}") for tag, number in line] for line in lines]
    right = decode(page(texts))
    assert (amounts(right), right.review_reasons) == (true, [])

    rows = sum(len(line) > 1 for line in texts)
    faulty = [texts[:row] + texts[row + 1 :] for row in range(rows) if rows > 1]
    for _ in range(30):
        changed = [list(line) for line in texts]
        line = rng.choice(changed)
        at = rng.randrange(len(line))
        line[at] = line[at][0], slipped(line[at][1], rng)
        faulty.append(changed)
    for text in map(page, faulty):
        result = decode(text)
        if not result.needs_review:
            errors = [abs(got - want) for got, want in zip(amounts(result), true, strict=True)]
            assert max(errors) <= ROUNDING, text
