"""S3 through s3fs, which is imported on first use. It and botocore retry passing errors."""

import re
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, TypeVar

from tokengrid.errors import PlatformError, TokengridError

T = TypeVar("T")

SCHEME = "s3://"
CONNECTIONS = 32

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_BLOCK_BYTES = 16 * 2**20
# Up to twice this goes in one request, and so under one condition.
_UPLOAD_BYTES = 2**31
_LOST_RACE = ("PreconditionFailed", "ConditionalRequestConflict")


class StorageError(TokengridError):
    """A request failed, after any retries. `cause` is the message without the URL."""

    def __init__(self, action: str, cause: str) -> None:
        super().__init__(f"cannot {action}: {cause}")
        self.cause = cause


class MissingError(StorageError):
    """No such object or bucket, or one in an archive tier."""


class DeniedError(StorageError):
    """The keys are wrong, or do not allow this."""


class Stored(NamedTuple):
    """An object. Its size and ETag are known once it was listed or described."""

    url: str
    size: int | None = None
    etag: str | None = None


def is_url(name: str) -> bool:
    """Whether this names object storage. Any other URL is refused, rather than taken as a path."""
    if not (scheme := _URL.match(name)):
        return False
    if scheme[0] != SCHEME:
        raise TokengridError(f"{scheme[0]} is not supported: give a path or an {SCHEME} URL")
    if not re.fullmatch(r"[\w.-]+", _address(name)[0], re.ASCII):
        raise TokengridError(f"an {SCHEME} URL starts with a bucket's name: {SCHEME}BUCKET/KEY")
    return True


def as_folder(url: str) -> str:
    """With its last slash, so that `2024` does not take in `2024-old`."""
    return url.removesuffix("/") + "/"


def list_objects(prefix: str, at_most: int = 1000) -> Iterator[Stored]:
    """All whose URLs start like this, by name. It holds one page of `at_most` at a time."""
    bucket, key = _address(prefix)
    request = {"Bucket": bucket, "Prefix": key, "MaxKeys": at_most}
    while True:
        with _explained(f"list {prefix}"):
            page = _s3().call_s3("list_objects_v2", **request)
        for entry in page.get("Contents", []):
            yield Stored(f"{SCHEME}{bucket}/{entry['Key']}", entry["Size"], entry["ETag"])
        if not page.get("IsTruncated"):
            return
        request["ContinuationToken"] = page["NextContinuationToken"]


def describe(url: str) -> Future[Stored]:
    """The object's size and ETag."""

    async def head() -> Stored:
        bucket, key = _address(url)
        if not key:
            raise FileNotFoundError
        found = await _s3()._call_s3("head_object", Bucket=bucket, Key=key)
        return Stored(url, found["ContentLength"], found["ETag"])

    return _start(f"read {url}", head)


def download(url: str) -> Future[bytes]:
    """All of the content, in one request."""
    return _start(f"read {url}", lambda: _s3()._cat_file(url, max_concurrency=1))


def read_lines(url: str) -> Iterator[bytes]:
    """The lines of an object of any size. It fails if the object changes meanwhile."""
    with _explained(f"read {url}"), _s3().open(url, block_size=_BLOCK_BYTES) as stream:
        rest = b""
        while block := stream.read(_BLOCK_BYTES):
            *lines, rest = (rest + block).split(b"\n")
            yield from (line + b"\n" for line in lines)
        if rest:
            yield rest


def put(url: str, content: bytes, *, replacing: str | None = None) -> bool:
    """Write an object if there is none, or if it has the ETag `replacing`. Says whether it did."""
    condition = {"IfMatch": replacing} if replacing else {"IfNoneMatch": "*"}
    with _explained(f"write {url}"):
        try:
            _s3().pipe_file(url, content, chunksize=_UPLOAD_BYTES, **condition)
        except OSError as error:
            if _code(error) in _LOST_RACE:
                return False
            raise
    return True


def _address(url: str) -> tuple[str, str]:
    bucket, _, key = url.removeprefix(SCHEME).partition("/")
    return bucket, key


@cache
def _s3() -> Any:  # noqa: ANN401 - s3fs has no types
    try:
        from s3fs import S3FileSystem
    except ImportError:
        raise PlatformError(
            f"{SCHEME} needs s3fs. In Tokengrid's folder, run: pip install '.[s3]'"
        ) from None
    options = {"max_pool_connections": CONNECTIONS}
    return S3FileSystem(use_listings_cache=False, config_kwargs=options)


def _start(action: str, request: Callable[[], Awaitable[T]]) -> Future[T]:
    """Run it on fsspec's own loop. Its methods with an underscore are the asynchronous ones."""
    import asyncio

    async def explained() -> T:
        with _explained(action):
            return await request()

    return asyncio.run_coroutine_threadsafe(explained(), _s3().loop)


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except TokengridError:
        raise
    except FileNotFoundError as error:
        lacking = "bucket" if _code(error) == "NoSuchBucket" else "object"
        raise MissingError(action, f"no such {lacking}") from None
    except PermissionError as error:
        kind = MissingError if _code(error) == "InvalidObjectState" else DeniedError
        raise kind(action, str(error)) from None
    except Exception as error:  # s3fs, botocore and aiohttp each have their own
        raise StorageError(action, str(error) or type(error).__name__) from None


def _code(error: OSError) -> str | None:
    """S3's own name for the error, which s3fs keeps on the cause."""
    code: str | None = getattr(error.__cause__, "response", {}).get("Error", {}).get("Code")
    return code
