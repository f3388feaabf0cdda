"""A small invoice as a PDF, and its result as a model might misread it. No model is run."""

import hashlib
from pathlib import Path

from msgspec.structs import replace
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.readers.drawing import pdf
from tokengrid.decoding.review import recheck
from tokengrid.result import FORMAT_VERSION, Field, PageSize, Producer, Result
from tokengrid.writers import Format, write_all

WIDTH, HEIGHT, SIZE = 595, 842, 10
ROWS = [("Bolts", "2", "400,00", "800,00"), ("Nuts", "5", "9,00", "45,00")]
COLUMNS = {"description": 50, "quantity": 300, "unit_price": 380, "amount": 480}


def printed(text, x, y, value=None, page=1):
    box = (x, y, x + stringWidth(text, "Helvetica", SIZE), y + SIZE)
    return Field(text, value or text.replace(".", "").replace(",", "."), 0.99, "read", page, box)


def invoice(source="a.pdf", number="R-1", vendor="Nordlicht Werkzeug GmbH", **fields):
    """Its hash stands for the source's name, until `on_paper` makes the file."""
    usual = {
        "vendor_name": printed(vendor, 50, 50, vendor),
        "invoice_number": printed(number, 400, 120),
        "invoice_date": printed("14.03.2025", 400, 140, "2025-03-14"),
        "currency": printed("EUR", 440, 340),
        "subtotal": printed("845,00", 480, 300),
        "tax": printed("160,55", 480, 320),
        "total": printed("1.005,55", 480, 340),
        "vendor_tax_id": printed("DE136695976", 50, 60, page=2),
    }
    result = Result(
        format_version=FORMAT_VERSION,
        source=source,
        sha256=hashlib.sha256(source.encode()).hexdigest(),
        producer=Producer("0", "model", "cpu"),
        pages=[PageSize(WIDTH, HEIGHT)] * 2,
        page_range=(1, 2),
        document_type="invoice",
        fields=usual | fields,
        line_items=[
            {
                name: printed(text, x, 220 + 20 * at)
                for (name, x), text in zip(COLUMNS.items(), row, strict=True)
            }
            for at, row in enumerate(ROWS)
        ],
        checks=[],
        needs_review=False,
        review_reasons=[],
    )
    return recheck(result)


def on_paper(result):
    """Write the PDF that shows the result's texts."""
    fields = [field for row in (result.fields, *result.line_items) for field in row.values()]

    def page(number):
        def draw(canvas):
            canvas.setFont("Helvetica", SIZE)
            for field in fields:
                if field.page == number:
                    canvas.drawString(field.box[0], HEIGHT - field.box[3] + 2, field.text)

        return draw

    data = pdf(page(1), page(2), size=(WIDTH, HEIGHT), invariant=True)
    path = Path(result.source)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return replace(result, sha256=digest(path))


def digest(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def misread(result, name, **how):
    """The result with other attributes in one header field."""
    fields = result.fields | {name: replace(result.fields[name], **how)}
    return recheck(replace(result, fields=fields))


def save(*outcomes):
    write_all(Format.JSONL, Path("r.jsonl"), outcomes)
    return Path("r.jsonl")


def values(fields):
    return {name: field.value for name, field in fields.items()}
