"""`multipart/form-data`, parsed as it arrives. The frameworks' own forms spool files to disk."""

from collections.abc import AsyncIterator
from io import BytesIO

from multipart import MultipartError, MultipartSegment, PushMultipartParser, parse_options_header

from tokengrid.api.answers import Cause, RefusedError
from tokengrid.api.options import Options, add_option, require_known
from tokengrid.api.settings import MAX_FILES
from tokengrid.readers import File

# Keeps each byte of a header, so that a name that is not UTF-8 cannot fail the whole form.
_BYTES_AS_TEXT = "latin-1"


async def read_form(
    chunks: AsyncIterator[bytes], content_type: str, options: Options
) -> list[File]:
    """The files in the field `file`, in order. The other fields are added to `options`."""
    boundary = parse_options_header(content_type)[1].get("boundary")
    if not boundary:
        message = "the Content-Type has no boundary; let the HTTP library set that header"
        raise RefusedError(Cause.BAD_REQUEST, message)
    files: list[File] = []
    async for part, content in _parts(chunks, boundary):
        if part.name == "file":
            files.append(File(content, _text(part.filename) or None))
        else:
            add_option(options, _text(part.name), content.decode(errors="backslashreplace"))
        if len(files) > MAX_FILES:
            raise RefusedError(Cause.TOO_LARGE, f"a request may hold {MAX_FILES:,} files")
    if "name" in options:
        message = "name is for a raw body; in a form, each file has its own filename"
        raise RefusedError(Cause.BAD_REQUEST, message)
    return files


async def _parts(
    chunks: AsyncIterator[bytes], boundary: str
) -> AsyncIterator[tuple[MultipartSegment, bytes]]:
    try:
        with PushMultipartParser(boundary, header_charset=_BYTES_AS_TEXT) as parser:
            async for chunk in chunks:
                for event in parser.parse(chunk):
                    if isinstance(event, MultipartSegment):
                        _check(event)
                        part, content = event, BytesIO()
                    elif event:
                        content.write(event)
                    else:
                        yield part, content.getvalue()
    except MultipartError as error:
        raise RefusedError(Cause.BAD_REQUEST, f"the form is malformed: {error}") from None


def _check(part: MultipartSegment) -> None:
    if part.name != "file":
        require_known(_text(part.name))
    elif part.filename is None and part.content_type in (None, "text/plain"):
        message = "the field `file` holds text, not an upload. With curl, write -F file=@PATH"
        raise RefusedError(Cause.BAD_REQUEST, message)


def _text(header_value: str | None) -> str:
    return (header_value or "").encode(_BYTES_AS_TEXT).decode(errors="backslashreplace")
