"""The two places where a model runs. Each imports its libraries only when it is chosen."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Literal

from tokengrid.batch.engine import Engine
from tokengrid.document import Document, Page
from tokengrid.errors import TokengridError
from tokengrid.result import Failure

if TYPE_CHECKING:
    from tokengrid_client import Tls


@contextmanager
def open_embedded(model: str, device: Literal["auto", "cpu", "cuda"]) -> Iterator[Engine]:
    """The model in this process."""
    from tokengrid.extractor import Extractor

    yield Extractor(model, device)


@contextmanager
def open_remote(
    address: str,
    *,
    tls: "Tls | None",
    headers: dict[str, str],
    timeout_s: float,
    connect_timeout_s: float,
    retry_for_s: float,
) -> Iterator[Engine]:
    """A server that has answered."""
    from tokengrid_client import Client

    with Client(
        address,
        tls=tls,
        headers=headers,
        timeout_s=timeout_s,
        connect_timeout_s=connect_timeout_s,
        retry_for_s=retry_for_s,
    ) as client:
        yield client


def model_hash(engine: Engine) -> str:
    """A server names its model only in results, so ask for that of a blank page."""
    with closing(engine.batcher()) as batcher:
        outcome = batcher.submit(Document([Page(1, 1)])).result()
    if isinstance(outcome, Failure):
        raise TokengridError(outcome.error.message)
    return outcome.producer.model
