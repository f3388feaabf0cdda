"""The parts of a mail that are no invoice: its text, logos, cards, appointments and signatures."""

import io
import re
import warnings
from email.message import Message

_TEXT_TYPES = ("text/plain", "text/html", "text/enriched", "text/x-amp-html", "text/watch-html")
_SKIPPED_TYPES = {
    "application/applefile",
    "application/ics",
    "application/pgp-keys",
    "application/pgp-signature",
    "application/pkcs7-signature",
    "application/x-pkcs7-signature",
    "text/calendar",
    "text/directory",
    "text/rfc822-headers",
    "text/vcard",
    "text/x-vcard",
}
# Exchange turns the text after an attachment into a file such as ATT00001.htm.
_SKIPPED_NAME = re.compile(r"\.(ics|vcs|vcf|p7s)$|^ATT\d+\.(txt|html?)$|^signature\.asc$", re.I)
# Forwarding turns the pictures in Outlook's text into attachments with these names.
_OUTLOOK_PICTURE = re.compile(r"image\d{3}\.\w+")

# An invoice cannot be read in fewer pixels. A banner is wide, but lower than this.
_LEAST_HEIGHT = 400
_LEAST_PIXELS = 300_000
_LEAST_BYTES = 50_000


def is_decoration(part: Message, name: str, content: bytes, in_body: bool) -> bool:
    """`in_body` says that the part belongs to the mail's HTML text."""
    kind = part.get_content_type()
    is_attached = part.get_content_disposition() == "attachment"
    if kind in _SKIPPED_TYPES or _SKIPPED_NAME.search(name):
        return True
    if kind in _TEXT_TYPES:
        return not name and not is_attached
    is_shown = in_body or not is_attached or bool(_OUTLOOK_PICTURE.fullmatch(name))
    is_picture = kind.startswith("image/") or name.lower().endswith((".png", ".jpg", ".gif"))
    return is_shown and is_picture and _is_small(content)


def _is_small(picture: bytes) -> bool:
    try:
        from PIL import Image

        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(picture)) as image:
            width, height = image.size
    except Exception as error:
        # Pillow is not installed, or does not know the format, or finds the picture too large.
        return len(picture) < _LEAST_BYTES and isinstance(error, ImportError | OSError)
    return height < _LEAST_HEIGHT or width * height < _LEAST_PIXELS
