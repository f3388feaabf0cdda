import pytest

from tests.readers.drawing import FONTS, edited, form, pdf, texts, written
from tokengrid.readers.pdf import visibility


def text(words, x=40, y=100, size=12):
    return f"BT /F1 {size} Tf {x} {y} Td ({words}) Tj ET "


def picture(grey):
    return f"q 200 0 0 30 30 90 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID {grey}> EI Q "


PO, TOTAL = text("PO-77"), text("Total", y=150)
BAND = "30 90 200 30 re f "
STATES = (
    "/ExtGState<</Clear<</ca 0>>/Half<</ca .5>>/Multiply<</BM/Multiply>>"
    "/Masked<</SMask<</S/Luminosity/G 5 0 R>>>>>>"
)

HIDDEN = {
    "white": f"1 g {PO}",
    "nearly white": f".98 g {PO}",
    "white in CMYK": f"0 0 0 0 k {PO}",
    "white outlines": f"1 G 1 Tr {PO}",
    "invisible": f"3 Tr {PO}",
    "transparent": f"/Clear gs {PO}",
    "masked out": f"/Masked gs {PO}",
    "in its band's colour": f".2 .3 .7 rg {BAND}{PO}",
    "white on a white picture": f"{picture('FF')} 1 g {PO}",
    "black on a black picture": f"{picture('00')} {PO}",
    "grey on a picture as grey": f"{picture('80')} .5 g {PO}",
    "white in a dark frame": f"20 80 220 50 re 30 90 200 30 re f* 1 g {PO}",
    "white on a whitened band": f"{BAND} 1 g {BAND}{PO}",
    "under a white box": f"{PO} 1 g {BAND}",
    "blacked out": PO + BAND,
    "under a picture": PO + picture("C0"),
    "under a thick line": f"{PO} 20 w 30 104 m 200 104 l S",
    "clipped": f"0 0 20 20 re W n {PO}",
    "beside a triangle that clips": f"0 200 m 300 200 l 300 0 l h W n {PO}",
    "in the hole of a frame that clips": f"0 0 300 200 re 30 90 200 30 re W* n {PO}",
    "off the page": text("PO-77", x=400),
    "tiny": text("PO-77", size=0.3),
}
SHOWN = {
    "white on a band": f"{BAND} 1 g {PO}",
    "white on a rounded band": f"30 90 m 200 90 l 220 90 220 120 200 120 c 30 120 l f 1 g {PO}",
    "white on a dark picture": f"{picture('20')} 1 g {PO}",
    "black on a pale picture": f"{picture('E0')} {PO}",
    "in a triangle that clips": f"0 0 m 0 300 l 300 0 l h W n {PO}",
    "white on a thick line": f"20 w 30 104 m 200 104 l S 1 g {PO}",
    "white with dark outlines": f"1 g 2 Tr {PO}",
    "light grey": f".88 g {PO}",
    "half transparent": f"/Half gs {PO}",
    "under a tint": f"{PO} /Half gs 1 1 0 rg {BAND}",
    "under a highlighter": f"{PO} /Multiply gs 1 1 0 rg {BAND}",
    "in a frame": f"{PO} 20 80 220 50 re 30 90 200 30 re f*",
    "struck through": f"{PO} 30 104 m 200 104 l S",
    "typed again over itself": f"{PO} 1 g {BAND} 0 g {PO}",
    "typed over another": f"{text('PO-12')} 1 g {BAND} 0 g {PO}",
    "white over another": f"{text('PO-12')}{BAND} 1 g {PO}",
    "light over another": f"{text('PO-12')} 1 g {BAND} .88 g {PO}",
    "with its end painted over": f"{text('PO-7799')} 1 g 75.4 90 99 30 re f",
    "with its end clipped": f"0 0 75.3 200 re W n {text('PO-7799 and more')}",
}


@pytest.mark.parametrize("content", HIDDEN.values(), ids=HIDDEN)
def test_text_that_does_not_show_is_not_read(read, content):
    mask = form(BAND, "/Group<</S/Transparency/CS/DeviceGray>>")
    assert texts(read(written(TOTAL + content, STATES, objects=[mask]), "never")) == ["Total"]


@pytest.mark.parametrize("content", SHOWN.values(), ids=SHOWN)
def test_text_that_shows_is_read(read, content):
    assert texts(read(written(TOTAL + content, STATES), "never")) == ["PO-77", "Total"]


def test_pale_small_print_under_a_tint_keeps_its_marks(read):
    content = f".85 g {text('1,204.50', size=6)} /Multiply gs 1 1 0 rg {BAND}"
    assert texts(read(written(content, STATES))) == ["1,204.50"]


@pytest.mark.parametrize("flag", [90, 180, 270])
def test_a_turned_and_cropped_page_hides_the_same_text(read, flag):
    def turn(page):
        page.set_cropbox(20, 50, 280, 190)
        page.set_rotation(flag)

    data = edited(written(TOTAL + SHOWN["with its end painted over"]), turn)
    assert texts(read(data)) == ["PO-77", "Total"]


@pytest.mark.parametrize(
    ("content", "held", "expected"),
    [
        ("q 1 0 0 1 0 -50 cm /X Do Q", PO, ["PO-77"]),
        (f"q 1 0 0 1 0 -50 cm /X Do Q {BAND}", PO, ["PO-77"]),
        (f"q 1 0 0 1 0 -50 cm /X Do {BAND} Q", PO, []),
        (f"{PO} /X Do", f"1 g {BAND}", []),
        ("0 0 20 20 re W n /X Do", PO, []),
        ("/Clear gs /X Do", PO, []),
    ],
)
def test_text_in_a_form_shows_as_the_form_does(read, content, held, expected):
    resources = STATES + "/XObject<</X 5 0 R>>"
    data = written(TOTAL + content, resources, objects=[form(held, "/Group<</S/Transparency>>")])
    assert texts(read(data)) == [*expected, "Total"]


@pytest.mark.parametrize("content", [f"/OC /L BDC {PO} EMC", "/OC /L BDC /X Do EMC", "/Y Do"])
@pytest.mark.parametrize(("state", "expected"), [("ON", ["PO-77"]), ("OFF", [])])
def test_an_optional_layer_is_read_only_when_it_is_on(read, content, state, expected):
    data = written(
        TOTAL + content,
        "/Properties<</L 5 0 R>>/XObject<</X 6 0 R/Y 7 0 R>>",
        catalog=f"/OCProperties<</OCGs[5 0 R]/D<</{state}[5 0 R]>>>>",
        objects=["<</Type/OCG/Name(Draft)>>", form(PO), form(PO, "/OC 5 0 R" * ("Y" in content))],
    )
    assert texts(read(data)) == [*expected, "Total"]


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        (["/Square/IC[1 1 1]"], []),
        (["/Square/C[1 0 0]"], ["PO-77"]),
        (["/Stamp/AP<</N 5 0 R>>"], []),
        (["/Stamp/AP<</N 5 0 R>>/F 2"], ["PO-77"]),
        (["/FreeText/AP<</N 6 0 R>>"], ["PO-88"]),
        (["/FreeText/AP<</N 6 0 R>>/F 32"], ["PO-77"]),
        (["/Square/IC[1 1 1]", "/FreeText/AP<</N 7 0 R>>"], ["PO-88"]),
    ],
)
def test_an_annotation_hides_what_it_covers(read, annotations, expected):
    listed = "".join(f"<</Type/Annot/Rect[30 90 230 120]/Subtype{rest}>>" for rest in annotations)
    looks = [f"1 g {BAND}", f"1 g {BAND} 0 g {text('PO-88')}", text("PO-88")]
    forms = [form(look, f"/Resources<<{FONTS}>>", (30, 90, 230, 120)) for look in looks]
    data = written(TOTAL + PO, page=f"/Annots[{listed}]", objects=forms)
    assert texts(read(data)) == [*expected, "Total"]


def test_a_filled_field_hides_the_text_under_it(read):
    def filled_in(canvas):
        canvas.drawString(102, 100, "PO-12")
        canvas.acroForm.textfield(name="order", value="PO-77", x=100, y=95, height=18)

    assert texts(read(pdf(filled_in))) == ["PO-77"]


def test_a_page_of_hidden_text_is_blank(read, without_ocr_extra):
    assert texts(read(written(HIDDEN["white"]))) == []


@pytest.mark.parametrize("name", ["white on a band", "half transparent", "struck through"])
def test_an_ordinary_page_is_read_without_drawing_it(read, monkeypatch, name):
    monkeypatch.delattr(visibility, "draw_grey")
    assert texts(read(written(SHOWN[name], STATES))) == ["PO-77"]


def test_dark_type_on_a_pale_picture_is_not_drawn(read, monkeypatch):
    monkeypatch.delattr(visibility, "_find_ink")
    assert texts(read(written(SHOWN["black on a pale picture"]))) == ["PO-77"]
