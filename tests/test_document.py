import tracemalloc

import msgspec
import pytest

from tokengrid import limits
from tokengrid.document import Document, Page, Word, parse_document
from tokengrid.errors import DocumentError


@pytest.mark.parametrize("ending", [b"", b', "pages": []'])
def test_a_million_empty_pages_are_refused_before_they_are_built(ending):
    payload = b'{"pages": [%s]%s}' % (b",".join([b'{"width":1,"height":1}'] * 10**6), ending)
    tracemalloc.start()
    with pytest.raises(DocumentError, match="too many pages"):
        parse_document(payload)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10**7


def test_a_long_document_may_have_as_many_pages_as_the_limit():
    pages = [Page(9, 9, [Word("a" * 600, (0, 0, 1, 1))])] * limits.MAX_DOCUMENT_PAGES
    assert parse_document(msgspec.json.encode(Document(pages))).pages == pages
