"""Whether a file holds all of its pages, and not too many."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, pairwise

import msgspec
from msgspec import Raw

from tokengrid.document import list_start
from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.limits import MAX_DOCUMENT_PAGES
from tokengrid.readers.formats.outlines import FormatError, OcrPage

_PAGE_LISTS = ("pages", "readResults")
_ENVELOPES = ("responses", "analyzeResult", "result", "contents", "document")
_START_OR_OBJECT = msgspec.json.Decoder(list_start() | dict[str, Raw])


def require_few_pages(count: int) -> None:
    """Refuse a file as soon as `count` of its pages are too many."""
    if count > MAX_DOCUMENT_PAGES:
        raise DocumentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"the file has too many pages; the limit is {MAX_DOCUMENT_PAGES:,}",
        )


def require_few(pages: Iterable[object]) -> None:
    """Refuse too many pages without going through them all."""
    require_few_pages(sum(1 for _ in islice(pages, MAX_DOCUMENT_PAGES + 1)))


def require_short_json(text: str) -> None:
    """Refuse JSON with too many pages, in any format, before a page is built."""
    with suppress(msgspec.DecodeError, RecursionError):
        require_few(_json_pages(text, is_page_list=False))


def page_number(text: str) -> int | None:
    """A page's number from a format that spells it as text, if it is one."""
    return int(text) if text.isdecimal() and len(text) < 10 else None


def has_gap(pages: list[OcrPage]) -> bool:
    """Whether the pages' numbers skip one. They may start at 0, and again in joined files."""
    numbers = [0, *(page.number for page in pages if page.number is not None)]
    return any(number > before + 1 for before, number in pairwise(numbers))


def require_all(held: int, total: int, remedy: str) -> None:
    """Refuse a file that holds fewer pages than it says that its document has."""
    if held < total:
        raise FormatError(f"it holds {held:,} of the document's {total:,} pages; {remedy}")


def _json_pages(json: str | Raw, is_page_list: bool) -> Iterable[Raw]:
    decoded = _START_OR_OBJECT.decode(json)
    if isinstance(decoded, dict):
        for key in (*_PAGE_LISTS, *_ENVELOPES):
            if key in decoded and memoryview(decoded[key])[0] in b"[{":
                yield from _json_pages(decoded[key], key in _PAGE_LISTS)
        return
    for item in filter(len, msgspec.structs.astuple(decoded)):
        inner = () if is_page_list else _json_pages(item, False)
        yield from list(islice(inner, MAX_DOCUMENT_PAGES + 1)) or [item]
