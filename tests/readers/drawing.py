"""Small PDFs and scans with known text, made on the spot."""

import io

import pypdfium2 as pdfium
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 300, 200
LINES = ["Invoice INV-2041", "Müller & Söhne GmbH", "Date 14.03.2025", "Total 1,284.50 EUR"]
FONTS = "/Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
WORDS = sorted(" ".join(LINES).split())


def invoice(canvas):
    for row, line in enumerate(LINES):
        canvas.drawString(40, 150 - 25 * row, line)


def blank(canvas):
    pass


def pdf(*pages, size=(WIDTH, HEIGHT), **options):
    """A PDF with one page for each drawing function. The font is 12-point Helvetica."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=size, **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def edited(data, edit):
    """The PDF after `edit` has changed its first page."""
    buffer = io.BytesIO()
    with pdfium.PdfDocument(data) as document:
        edit(document[0])
        document.save(buffer)
    return buffer.getvalue()


def scan(draw=invoice, size=(WIDTH, HEIGHT)):
    """A page as a grey picture, two pixels to the point."""
    with pdfium.PdfDocument(pdf(draw, size=size)) as document:
        return document[0].render(scale=2).to_pil().convert("L")


def scanned(canvas):
    canvas.drawInlineImage(scan(), 0, 0, WIDTH, HEIGHT)


def encoded(image, file_format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, file_format, **options)
    return buffer.getvalue()


def texts(reading, page=0):
    return sorted(word.text for word in reading.document.pages[page].words)


def upright_box(reading, text):
    return next(word.box for word in reading.document.pages[0].words if word.text == text)


def original_box(reading, text):
    return reading.frames[0].restore(upright_box(reading, text))


def written(content, resources="", page="", catalog="", objects=()):
    """A one-page PDF from its source. Font F1 is Helvetica, and `objects` are numbered from 5."""
    bodies = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {WIDTH} {HEIGHT}]/Contents 4 0 R{page}"
        f"/Resources<<{FONTS}{resources}>>>>",
        stream(content),
        *objects,
    ]
    data, table = "%PDF-1.7\n", f"xref\n0 {len(bodies) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(bodies, 1):
        table += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer<</Size {len(bodies) + 1}/Root 1 0 R>>\nstartxref\n{len(data)}\n%%EOF"
    return (data + table + trailer).encode("latin-1")


def stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>stream\n{content}\nendstream"


def form(content, entries="", box=(0, 0, WIDTH, HEIGHT)):
    return stream(content, f"/Subtype/Form/BBox[{' '.join(map(str, box))}]{entries}")


def doubts(reading):
    return [reason for frame in reading.frames for reason in frame.review_reasons]
