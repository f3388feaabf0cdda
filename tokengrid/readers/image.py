"""Image files: scans and photos, of one page or several."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import ExifTags, Image, ImageOps

from tokengrid.document import Page
from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.limits import MAX_DOCUMENT_PAGES
from tokengrid.readers.frame import Frame
from tokengrid.readers.limits import MAX_PAGE_PIXELS, require_at_most
from tokengrid.readers.ocr import PAGE_SIDE, Ocr
from tokengrid.readers.picture import Grey, is_blank
from tokengrid.readers.upright import NO_WORDS, stand_upright

_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "AVIF")
_THUMBNAIL_FLAG = 1
# Ten metres of till roll are 125 times as long as they are wide.
_MAX_ASPECT = 200
_LIGHT = 160


def read_image(data: bytes, ocr: Ocr, first: int = 0) -> Iterator[tuple[Page, Frame]]:
    """Yield each upright page with its frame, in pixels."""
    for image in open_images(data, first):
        size, picture = image.size, grey_picture(image)
        yield stand_upright(NO_WORDS if is_blank(picture) else ocr.read(picture, *size), *size)


def grey_picture(image: Image.Image) -> Grey:
    """The page as OCR reads it."""
    import cv2

    grey = np.asarray(image.convert("L"))
    # A till roll is long and narrow, so it is the area that is bounded and not the side.
    scale = min(1, PAGE_SIDE * (0.75 / (image.width * image.height)) ** 0.5)
    if scale < 1:
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return np.asarray(grey, np.uint8)


def open_images(data: bytes, first: int = 0) -> Iterator[Image.Image]:
    """Yield each page as a viewer shows it: turned as EXIF says, 8 bits deep, on opaque paper."""
    with _naming_the_cause():
        file = _open(data)
        frames = _page_frames(file)
    for frame in frames[first:]:
        with _naming_the_cause():
            file.seek(frame)
            image = _on_paper(ImageOps.exif_transpose(file))
        yield image


def _open(data: bytes) -> Image.Image:
    if data[4:8] != b"ftyp" or data[8:11] == b"avi":
        return Image.open(io.BytesIO(data), formats=_FORMATS)
    try:
        from pi_heif import HeifImageFile
    except ImportError:
        raise DocumentError(
            ErrorCode.OCR_UNAVAILABLE,
            "the file is a HEIC photo, and its decoder is not installed. "
            "In Tokengrid's folder, run: pip install '.[ocr]'",
        ) from None
    photo: Image.Image = HeifImageFile(io.BytesIO(data))
    return photo


def _page_frames(file: Image.Image) -> list[int]:
    """Which frames are pages, all checked against the limits before any is decoded."""
    # In other formats, further frames are animation, previews or depth maps.
    if file.format != "TIFF":
        _require_page_size(*file.size)
        return [file.tell()]
    count = getattr(file, "n_frames", 1)
    require_at_most(MAX_DOCUMENT_PAGES, count, "pages")
    frames = []
    for frame in range(count):
        file.seek(frame)
        if not frame or not file.getexif().get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL_FLAG:
            _require_page_size(*file.size)
            frames.append(frame)
    return frames


def _require_page_size(width: int, height: int) -> None:
    require_at_most(MAX_PAGE_PIXELS, width * height, "pixels on one page")
    if max(width, height) > _MAX_ASPECT * min(width, height):
        raise DocumentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"the image is {width:,} x {height:,} pixels; "
            f"a page may be at most {_MAX_ASPECT} times as long as it is wide",
        )


def _on_paper(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion clips deep samples at 255 and leaves a white page.
        samples = np.asarray(image, np.float32)
        samples = samples * (255 / max(float(samples.max()), 1e-9))
        return Image.fromarray(samples.clip(0).astype(np.uint8))
    is_opaque = image.mode == "RGBA" and image.getchannel("A").getextrema() == (255, 255)
    if image.has_transparency_data and not is_opaque:
        image = image.convert("RGBA")
        paper = Image.new("RGBA", image.size, "black" if _has_light_type(image) else "white")
        return Image.alpha_composite(paper, image).convert("RGB")
    return image.convert("L" if image.mode in ("1", "L") else "RGB")


def _has_light_type(image: Image.Image) -> bool:
    """Whether what borders on the transparent ground is light, and is print rather than paper."""
    grey, alpha = (np.asarray(band) for band in image.convert("LA").split())
    solid = alpha > 127
    outline = solid[:, 1:] & ~solid[:, :-1]
    light = np.count_nonzero(grey[:, 1:][outline] > _LIGHT)
    # A white sheet with clear margins has a light outline too, but far more edges within it.
    is_light = grey > _LIGHT
    within = np.count_nonzero(solid[:, 1:] & solid[:, :-1] & is_light[:, 1:] & ~is_light[:, :-1])
    return light > max(np.count_nonzero(outline) - light, within)


@contextmanager
def _naming_the_cause() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise DocumentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"the file has too many pixels on one page; the limit is {MAX_PAGE_PIXELS:,}",
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, RuntimeError):
        raise DocumentError(ErrorCode.CORRUPT_FILE, "the image is damaged or truncated") from None
