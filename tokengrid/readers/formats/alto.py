"""ALTO XML, of any version."""

from xml.parsers import expat

from tokengrid.readers.formats.outlines import FormatError, OcrPage, Outline, numbers, rectangle
from tokengrid.readers.formats.paging import page_number, require_few_pages


def read(data: bytes) -> list[OcrPage]:
    """Expat fetches nothing by itself, and a file that declares an entity is refused."""
    pages: list[OcrPage] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if name == "Page":
            width, height = numbers(map(attributes.get, ("WIDTH", "HEIGHT")), 2)
            pages.append(
                OcrPage(width, height, [], page_number(attributes.get("PHYSICAL_IMG_NR", "")))
            )
            require_few_pages(len(pages))
        elif name == "String" and pages:
            x, y, width, height = numbers(
                map(attributes.get, ("HPOS", "VPOS", "WIDTH", "HEIGHT")), 4
            )
            corners = rectangle(x, y, x + width, y + height)
            pages[-1].words.append(Outline(attributes.get("CONTENT", ""), corners))
        elif name == "HYP" and pages and pages[-1].words:
            word = pages[-1].words.pop()
            pages[-1].words.append(Outline(f"{word.text}-", word.corners))

    def refuse_entity(*_: object) -> None:
        raise FormatError("it declares an XML entity")

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise FormatError(f"not well-formed XML: {error}") from None
    except (LookupError, ValueError):
        raise FormatError("its XML encoding is not supported; save it as UTF-8") from None
    return pages
