"""The steps before and after the network, for a batch. Triton and `Extractor` both call them."""

import logging
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from tokengrid import limits
from tokengrid.decoding import Decoder
from tokengrid.document import Document, parse_document
from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.features.encoding import Encoder
from tokengrid.features.tensors import Features, Prediction
from tokengrid.features.transcript import Transcript
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.result import Failure, Outcome, Producer, failure
from tokengrid.version import VERSION

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Prepared:
    """One entry for each document, and the features of those that have a transcript."""

    entries: list[Transcript | Failure]
    features: Features


class Preprocessor:
    """Validates and encodes documents. One that is bad becomes a `Failure` in its place."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._encoder = Encoder(checkpoint.tokenizer(), checkpoint.architecture)

    def prepare(
        self,
        documents: Iterable[Document | bytes],
        after_document: Callable[[int], None] | None = None,
    ) -> Prepared:
        """Encode documents, or their JSON. `after_document` gets the words so far; it may raise."""
        words = 0
        entries: list[Transcript | Failure] = []
        parts = [self._encoder.nothing]
        for given in documents:
            document_id = None
            try:
                document = given if isinstance(given, Document) else parse_document(given)
                document_id = document.id
                _check_split_words(document)
                encoded = self._encoder.encode(document)
            except Exception as error:
                entries.append(_failure_from(error, document_id))
            else:
                entries.append(encoded.transcript)
                parts.append(encoded.features)
                words += len(encoded.features.ids)
            if after_document:
                after_document(words)
        return Prepared(entries, Features.join(parts))


class Postprocessor:
    """Decodes the network's prediction into one outcome for each document."""

    def __init__(self, checkpoint: Checkpoint, runtime: str) -> None:
        self.producer = Producer(VERSION, checkpoint.hash, runtime)
        self._decoder = Decoder(checkpoint.schema, checkpoint.calibration, self.producer)

    def finish(
        self, entries: Sequence[Transcript | Failure], prediction: Prediction
    ) -> list[Outcome]:
        """Decode the prediction for `Prepared.features`."""
        sizes = [entry.tile_sizes if isinstance(entry, Transcript) else [] for entry in entries]
        return [
            self._decode(entry, part) if isinstance(entry, Transcript) else entry
            for entry, part in zip(entries, prediction.split(sizes), strict=True)
        ]

    def _decode(self, transcript: Transcript, prediction: Prediction) -> Outcome:
        try:
            return self._decoder.decode(transcript, prediction)
        except Exception as error:
            return _failure_from(error, transcript.id)


def log_defect(error: BaseException) -> None:
    """Log where an unexpected exception arose, without its message, which may quote an invoice."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    _LOG.error("unexpected %s\n%s", type(error).__name__, frames)


def _check_split_words(document: Document) -> None:
    if len(document.pages) * limits.MAX_PAGE_WORDS <= limits.MAX_SPLIT_WORDS:
        return
    added = 0
    for page in document.pages:
        added += sum([len(word.text.split()[1:]) for word in page.words])
        if added > limits.MAX_SPLIT_WORDS:
            raise DocumentError(
                ErrorCode.LIMIT_EXCEEDED,
                f"splitting the document's texts at their spaces adds more than "
                f"{limits.MAX_SPLIT_WORDS:,} words",
            )


def _failure_from(error: Exception, document_id: str | None) -> Failure:
    if isinstance(error, DocumentError):
        return failure(error.code, error.message, document_id)
    log_defect(error)
    message = f"this document met a defect in Tokengrid ({type(error).__name__})"
    return failure(ErrorCode.INTERNAL, message, document_id)
