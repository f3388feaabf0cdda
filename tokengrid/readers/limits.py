"""What one file may hold. `tokengrid.limits` has the limits of the document read from it."""

from tokengrid.errors import DocumentError, ErrorCode

MAX_FILE_BYTES = 256 * 2**20
MAX_FILE_WORDS = 2_000_000
MAX_PAGE_PIXELS = 80_000_000
MAX_PAGE_CHARACTERS = 500_000
MAX_PAGE_SECONDS = 120
MAX_DRAWING_SECONDS = 20
MAX_READER_BYTES = 2 * 2**30


def require_at_most(limit: int, count: int, what: str) -> None:
    """Refuse a file that has more than `limit` of `what`, such as "pages"."""
    if count > limit:
        raise DocumentError(
            ErrorCode.LIMIT_EXCEEDED, f"the file has {count:,} {what}; the limit is {limit:,}"
        )
