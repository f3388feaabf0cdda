"""A file that was read, and the way from its result back to the file."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from tokengrid.document import Document, Page
from tokengrid.readers.einvoice import EInvoice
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
    embedded: EInvoice | None = None

    def __reduce__(self) -> tuple[Callable[..., "Reading"], tuple[object, ...]]:
        # Pickle takes many times as long as MessagePack over the words.
        document, *others = astuple(self)
        return _unpickle, (msgspec.msgpack.encode(document), *others)

    @property
    def has_xml(self) -> bool:
        """Whether an e-invoice gives the values, which the pages then only have to confirm."""
        return self.embedded is not None and not self.embedded.broken

    def excerpt(self, pages: range) -> Document:
        """The document of only these pages, which count from 1."""
        cut = slice(pages.start - 1, pages.stop - 1)
        if self.frames:
            return framed_document(self.document.pages[cut], self.frames[cut])
        return replace(self.document, pages=self.document.pages[cut])

    def with_pages(self, changed: Mapping[int, tuple[Page, Frame]]) -> "Reading":
        """The same with other words on some pages, which count from 0."""
        pages, frames = list(self.document.pages), list(self.frames)
        for index, better in changed.items():
            pages[index], frames[index] = better
        return replace(self, document=framed_document(pages, frames), frames=tuple(frames))

    def restore(self, outcome: Outcome, first_page: int = 1) -> Outcome:
        """Finish the outcome of the document, or of its excerpt from `first_page` on.

        It gets the file's name and its e-invoice's values, and boxes on the original pages.
        """
        outcome = replace(outcome, source=self.source or None, part=self.part, sha256=self.sha256)
        if isinstance(outcome, Failure):
            return outcome
        if self.embedded:
            from tokengrid.readers.einvoice.merging import merge

            outcome = merge(self.embedded, outcome, self.document)
            if not self.frames:
                return replace(outcome, pages=[], page_range=None)
        before = first_page - 1
        sizes: Sequence[Frame | Page] = self.frames or self.document.pages
        outcome = replace(
            outcome,
            pages=[PageSize(page.width, page.height) for page in sizes],
            page_range=(first_page, before + len(outcome.pages)),
            further_invoices=[before + page for page in outcome.further_invoices],
        )
        if not before and not any(frame.angle or frame.moved for frame in self.frames):
            return outcome
        return replace(
            outcome,
            fields=self._placed(outcome.fields, before),
            line_items=[self._placed(item, before) for item in outcome.line_items],
            taxes=[self._placed(tax, before) for tax in outcome.taxes],
        )

    def _placed(self, fields: dict[str, Field], before: int) -> dict[str, Field]:
        def place(field: Field) -> Field:
            if not field.page:
                return field
            page, box = before + field.page, field.box
            if box and self.frames:
                box = self.frames[page - 1].restore(box)
            return replace(field, page=page, box=box)

        return {name: place(field) for name, field in fields.items()}


def framed_document(pages: list[Page], frames: Sequence[Frame]) -> Document:
    """These pages, with all that their reader doubts."""
    reasons = dict.fromkeys(reason for frame in frames for reason in frame.review_reasons)
    return Document(pages, review_reasons=tuple(reasons))


def _unpickle(document: bytes, *others: Any) -> Reading:  # noqa: ANN401
    return Reading(_DOCUMENT.decode(document), *others)
