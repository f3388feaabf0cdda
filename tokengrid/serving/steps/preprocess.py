"""The second step: from JSON documents to the network's features."""

from functools import partial

import msgspec
from msgspec import Struct

from tokengrid import limits
from tokengrid.features.transcript import Transcript
from tokengrid.pipeline import Preprocessor
from tokengrid.serving.steps.job import Entry, Job, check_limit, check_size, pack
from tokengrid.serving.steps.step import Step


class _Sheet(Struct, gc=False):
    width: float
    height: float


class _Sheets(Struct):
    """Decoding to this counts a document's pages, and allocates nothing for their words."""

    pages: list[_Sheet]


_SHEETS = msgspec.json.Decoder(_Sheets)


class TritonPythonModel(Step):
    """PAYLOADS -> IDS, GEOMETRY and SIZES for the network, and ENTRIES for decode."""

    def load(self, parameters: dict[str, str]) -> None:
        self._preprocessor = Preprocessor(self.checkpoint)

    def run(self, jobs: list[Job]) -> None:
        for job in jobs:
            payloads = job.unpack("PAYLOADS", list[bytes])
            check_size(payloads)  # again, for a client that calls this step directly
            check_limit(sum(map(_pages_to_read, payloads)), limits.MAX_REQUEST_PAGES, "pages")
            prepared = self._preprocessor.prepare(payloads, partial(self._after_document, job))
            entries: list[Entry] = [
                (entry, None) if isinstance(entry, Transcript) else (None, entry)
                for entry in prepared.entries
            ]
            job.outputs = {
                "ENTRIES": pack(entries),
                "IDS": prepared.features.ids,
                "GEOMETRY": prepared.features.geometry,
                "SIZES": prepared.features.sizes,
            }

    def _after_document(self, job: Job, words: int) -> None:
        check_limit(words, limits.MAX_REQUEST_WORDS, "or more words")
        self.proceed([job])


def _pages_to_read(payload: bytes) -> int:
    """A document that will get an error of its own counts for nothing against its neighbours."""
    try:
        pages = len(_SHEETS.decode(payload).pages)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return 0
    return pages if pages <= limits.MAX_DOCUMENT_PAGES else 0
