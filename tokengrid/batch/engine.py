"""The calls on files that `Extractor` and `Client` share."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable
from contextlib import closing
from typing import TypedDict, Unpack

from tokengrid.batch.arguments import AnyPath, check_file, check_paths
from tokengrid.batch.batcher import Batcher
from tokengrid.batch.flow import Flow
from tokengrid.batch.inputs import Input, find, read_inputs
from tokengrid.document import Hints
from tokengrid.readers import EmbeddedMode, OcrMode
from tokengrid.result import Outcome
from tokengrid.schema import Schema


class Options(TypedDict, total=False):
    """How files are read, as on the command line. A document's own hints win over `hints`."""

    ocr: OcrMode
    embedded: EmbeddedMode
    hints: Hints


class Engine(ABC):
    """A model, here or on a server. Files are read here, in isolated worker processes."""

    schema: Schema | None = None  # A server does not tell its own.

    @abstractmethod
    def batcher(self) -> Batcher:
        """A way to the model for single documents, which the caller closes."""

    def extract_files(
        self, paths: AnyPath | Iterable[AnyPath], **options: Unpack[Options]
    ) -> Generator[Outcome, None, None]:
        """Yield an outcome for each invoice in these files, folders and s3:// URLs, in order."""
        return _outcomes(Flow(self, **options), find(check_paths(paths)))

    def extract_file(
        self, file: AnyPath | bytes, *, name: str | None = None, **options: Unpack[Options]
    ) -> list[Outcome]:
        """An outcome for each invoice in a file, given by its path or as bytes."""
        files = [check_file(file, name)]
        with Flow(self, **options) as flow, closing(flow.by_file(files)) as each:
            return [outcome for outcomes in each for outcome in outcomes]


def _outcomes(flow: Flow, files: Iterable[Input]) -> Generator[Outcome, None, None]:
    with flow, closing(read_inputs(flow, files)) as reads:
        for read in reads:
            yield from read.outcomes
