"""The errors that Tokengrid raises. Messages name the cause and never quote invoice text."""

from enum import StrEnum


class ErrorCode(StrEnum):
    """Why a document has no result. Also the `cause` label of the server's error metric."""

    INVALID_JSON = "invalid_json"
    INVALID_DOCUMENT = "invalid_document"
    LIMIT_EXCEEDED = "limit_exceeded"
    UNREADABLE_FILE = "unreadable_file"
    EMPTY_FILE = "empty_file"
    UNSUPPORTED_FORMAT = "unsupported_format"
    CORRUPT_FILE = "corrupt_file"
    ENCRYPTED_PDF = "encrypted_pdf"
    OCR_UNAVAILABLE = "ocr_unavailable"
    READER_CRASHED = "reader_crashed"
    UNAVAILABLE = "unavailable"
    DEADLINE_EXCEEDED = "deadline_exceeded"
    INTERNAL = "internal"
    REJECTED = "rejected"  # by a person, in review


class TokengridError(Exception):
    """The root of every error whose message is meant for the user."""


class DocumentError(TokengridError):
    """One document cannot be read. Its neighbours in a batch are not affected."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class CheckpointError(TokengridError):
    """A checkpoint or a schema is missing, damaged or from a later release."""


class PlatformError(TokengridError):
    """This machine lacks a package, program or device that the call needs."""
