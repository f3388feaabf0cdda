"""A file that was read, and the way from its result back to the file."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tokengrid.document import Document
from tokengrid.readers.frame import Frame
from tokengrid.result import Failure, Field, Outcome, PageSize

OcrMode = Literal["auto", "always", "never"]


class Reading(Struct, frozen=True):
    """The upright document of one file. Document JSON has no `frames`."""

    document: Document
    source: str
    sha256: str
    frames: tuple[Frame, ...] = ()

    def restore(self, outcome: Outcome) -> Outcome:
        """Name the file in the document's outcome, and put its boxes on the original pages."""
        outcome = replace(outcome, source=self.source, sha256=self.sha256)
        if isinstance(outcome, Failure) or not self.frames:
            return outcome
        return replace(
            outcome,
            pages=[PageSize(frame.width, frame.height) for frame in self.frames],
            fields=self._restore_boxes(outcome.fields),
            line_items=[self._restore_boxes(item) for item in outcome.line_items],
        )

    def _restore_boxes(self, fields: dict[str, Field]) -> dict[str, Field]:
        return {
            name: replace(field, box=self.frames[field.page - 1].restore(field.box))
            if field.page and field.box
            else field
            for name, field in fields.items()
        }
