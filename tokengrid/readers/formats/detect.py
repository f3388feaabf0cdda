"""Which format a text is in."""

import re
from contextlib import suppress

import msgspec

_HEAD_CHARACTERS = 16_384

# Keys that together give a format away, and its module. The first match wins.
_JSON_MARKS = [
    ({"Blocks"}, "textract"),
    ({"ExpenseDocuments"}, "textract"),
    ({"JobStatus"}, "textract"),
    ({"analyzeResult"}, "azure"),
    ({"readResults"}, "azure"),
    ({"pages", "spans"}, "azure"),
    ({"status", "createdDateTime"}, "azure"),
    ({"status", "result"}, "azure"),
    ({"analyzerId", "contents"}, "azure"),
    ({"textAnnotations"}, "vision"),
    ({"fullTextAnnotation"}, "vision"),
    ({"text_annotations"}, "vision"),
    ({"full_text_annotation"}, "vision"),
    ({"responses"}, "vision"),
    ({"pages", "dimension"}, "document_ai"),
    ({"pages", "dimensions", "blocks"}, "doctr"),
]
_KEY = re.compile(r'"(\w+)"\s*:')
_ALTO = re.compile(r"<(\w+:)?alto[\s>]")
_HOCR = re.compile(r"""class\s*=\s*["']?ocr_page\b|name\s*=\s*["']?ocr-capabilities\b""")
_TESSERACT = re.compile(r"level\tpage_num\t|1\t[0-9]+(\t0){6}\t[0-9]+\t[0-9]+\t-1")

_Object = dict[str, msgspec.Raw]
_OBJECTS = msgspec.json.Decoder(_Object | list[_Object])


def detect(text: str) -> str | None:
    """The name of the module that reads `text`, if there is one."""
    head = text[:_HEAD_CHARACTERS].lstrip()
    if head.startswith(("{", "[")):
        keys = _keys(text)
        return next((module for marks, module in _JSON_MARKS if marks <= keys), None)
    if head.startswith("<"):
        return "alto" if _ALTO.search(head) else "hocr" if _HOCR.search(head) else None
    return "tesseract" if _TESSERACT.match(head) else None


def _keys(text: str) -> set[str]:
    """The keys of the outermost object and of its first page. No value is built on the way."""
    try:
        root = _first_object(text)
    except (msgspec.DecodeError, RecursionError):
        # Broken JSON has no structure to go by, but its start can still tell what it was.
        return set(_KEY.findall(text[:_HEAD_CHARACTERS]))
    page: _Object = {}
    with suppress(msgspec.DecodeError, KeyError):
        if "pages" not in root:
            root |= _first_object(root["document"])
        page = _first_object(root["pages"])
    # Tokengrid's own documents may carry any other key beside theirs.
    is_own_document = "words" in page and "spans" not in page
    return set() if is_own_document else {*root, *page}


def _first_object(json: str | msgspec.Raw) -> _Object:
    decoded: _Object | list[_Object] = _OBJECTS.decode(json)
    return next(iter(decoded), {}) if isinstance(decoded, list) else decoded
