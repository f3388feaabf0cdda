"""The pages that the benchmarks share."""

from collections.abc import Sequence

import msgspec

from benchmarks.cache import cached
from tokengrid.document import Document, Page
from tokengrid_client.load.corpus import generated_documents

# Their distinct words outnumber those that the encoder remembers, so that a page which comes
# round again finds only its common words in the cache.
DOCUMENTS = 2400


def cached_documents(number: int = DOCUMENTS) -> list[Document]:
    """`generated_documents`, made only once."""
    path = cached(
        f"documents-{number}.json",
        lambda path: path.write_bytes(msgspec.json.encode(generated_documents(number))),
    )
    return msgspec.json.decode(path.read_bytes(), type=list[Document])


def representatives(documents: Sequence[Document], number: int) -> list[Page]:
    """Pages at even steps from the densest to the sparsest, for what is too slow to run all."""
    pages = [page for document in documents for page in document.pages if page.words]
    pages.sort(key=lambda page: -len(page.words))
    return [pages[len(pages) * (2 * step + 1) // (2 * number)] for step in range(number)]
