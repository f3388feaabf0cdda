"""A file that was read, and the way from its result back to the file."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from tokengrid.document import Document, Page
from tokengrid.readers.frame import Frame
from tokengrid.result import Failure, Field, Outcome, PageSize

OcrMode = Literal["auto", "always", "never"]
EmbeddedMode = Literal["auto", "never"]

_DOCUMENT = msgspec.msgpack.Decoder(Document)


class Reading(Struct, frozen=True):
    """The upright document of one file, or of one `part` of it. Document JSON has no `frames`."""

    document: Document
    source: str
    sha256: str
    frames: tuple[Frame, ...] = ()
    part: str | None = None
    ocr_pages: int = 0

    def __reduce__(self) -> tuple[Callable[..., "Reading"], tuple[object, ...]]:
        # Pickle takes many times as long as MessagePack over the words.
        document, *others = astuple(self)
        return _unpickle, (msgspec.msgpack.encode(document), *others)

    def restore(self, outcome: Outcome) -> Outcome:
        """Name the file in the document's outcome, and put its boxes on the original pages."""
        outcome = replace(outcome, source=self.source or None, part=self.part, sha256=self.sha256)
        if isinstance(outcome, Failure):
            return outcome
        if outcome.pages and not outcome.page_range:
            outcome = replace(outcome, page_range=(1, len(outcome.pages)))
        if not self.frames:
            return outcome
        return replace(
            outcome,
            pages=[PageSize(frame.width, frame.height) for frame in self.frames],
            fields=self._restore_boxes(outcome.fields),
            line_items=[self._restore_boxes(item) for item in outcome.line_items],
            taxes=[self._restore_boxes(tax) for tax in outcome.taxes],
        )

    def _restore_boxes(self, fields: dict[str, Field]) -> dict[str, Field]:
        return {
            name: replace(field, box=self.frames[field.page - 1].restore(field.box))
            if field.page and field.box
            else field
            for name, field in fields.items()
        }


def framed_document(pages: list[Page], frames: Sequence[Frame]) -> Document:
    """These pages, with all that their reader doubts."""
    reasons = dict.fromkeys(reason for frame in frames for reason in frame.review_reasons)
    return Document(pages, review_reasons=tuple(reasons))


def _unpickle(document: bytes, *others: Any) -> Reading:  # noqa: ANN401
    return Reading(_DOCUMENT.decode(document), *others)
