"""The characters of a page's text layer, as arrays."""

import ctypes
import re
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

from tokengrid.arrays import Flags, Floats, Ints, true_at
from tokengrid.readers.limits import MAX_PAGE_CHARACTERS, require_at_most
from tokengrid.readers.pdf.calls import address, each, filled
from tokengrid.readers.pdf.garbage import MOSTLY_UNMAPPED
from tokengrid.readers.upright import QUARTER_TURN, dominant_angle

# By code. The last entry stands for all higher codes.
_IS_SPACE = np.array([chr(code).isspace() and not 27 < code < 32 for code in range(0x3002)])
_UNKNOWN = 0xFFFD
_LINE_END_HYPHEN = 2
# From here on, a page's text as a whole has stand-ins: for those hyphens, and for long codes.
_FIRST_SURROGATE = 0xD800
# Type below this share of the page's shorter side, 1.2 points on A4, is read by nobody.
_MIN_EM = 0.002
# The fonts of LaTeX's eurosym package print the euro sign for the letter "e".
_TEX_EURO_FONT = re.compile(rb"fey[mb][rol]10", re.IGNORECASE)


@dataclass(frozen=True)
class Glyphs:
    """The printed characters in the order of the page's content, in the viewer's frame."""

    codes: NDArray[np.uint32]  # [glyphs]: Unicode
    origins: Floats  # [glyphs, 2]: start on the baseline
    directions: Floats  # [glyphs, 2]: unit vector along the baseline
    advances: Floats  # [glyphs]
    ems: Floats  # [glyphs]: font size as printed
    objects: Ints  # [glyphs]: handle of the text that draws it
    after_typed_space: Flags  # [glyphs]
    after_any_space: Flags  # [glyphs]: also spaces that PDFium infers from gaps
    unmapped_share: float  # of glyphs whose font does not say which character they are

    @cached_property
    def letters(self) -> str:
        """One character for each glyph."""
        return self.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")

    def take(self, indices: Ints) -> "Glyphs":
        """A copy of the glyphs at these places."""
        return Glyphs(
            self.codes[indices],
            self.origins.take(indices, axis=0),
            self.directions.take(indices, axis=0),
            self.advances[indices],
            self.ems[indices],
            self.objects[indices],
            self.after_typed_space[indices],
            self.after_any_space[indices],
            self.unmapped_share,
        )

    def select(self, keep: Flags) -> "Glyphs":
        """The chosen glyphs. A space before a dropped one passes to the next that is kept."""
        if keep.all():
            return self
        kept = true_at(keep)
        return replace(
            self.take(kept),
            after_typed_space=_any_since_last_kept(self.after_typed_space, kept),
            after_any_space=_any_since_last_kept(self.after_any_space, kept),
        )


def read_glyphs(page: pdfium.PdfPage, view: Floats) -> Glyphs | None:
    """The legible glyphs that start inside the crop box, or None if the page has no text."""
    glyphs = _read(page, view, page.get_rotation())
    if glyphs is None or (glyphs.directions[:, 0] > 0.9).sum() >= 0.5 * len(glyphs.codes):
        return glyphs
    cos, sin = glyphs.directions.T
    angle = dominant_angle(np.arctan2(sin, cos), np.ones(len(cos)))
    # PDFium sorts each line from the viewer's left, which scrambles text that is not upright.
    quarters = round(angle / QUARTER_TURN)
    return _read(page, view, (page.get_rotation() - 90 * quarters) % 360) if quarters else glyphs


def _load_text(page: pdfium.PdfPage, rotation: int) -> pdfium.PdfTextPage:
    shown = page.get_rotation()
    if rotation == shown:
        return page.get_textpage()
    page.set_rotation(rotation)
    text_page = page.get_textpage()
    page.set_rotation(shown)
    return text_page


def _read(page: pdfium.PdfPage, view: Floats, sorting_rotation: int) -> Glyphs | None:
    with closing(_load_text(page, sorting_rotation)) as text_page:
        count, layer = text_page.count_chars(), address(text_page.raw)
        require_at_most(MAX_PAGE_CHARACTERS, count, "characters on one page")
        codes = _codes(text_page, count)
        space = _IS_SPACE.take(codes, mode="clip")
        typed = space.copy()
        typed[space] = each("FPDFText_IsGenerated", layer, true_at(space)) == 0
        # A font with codes of its own may print a digit with that of a tab or a line feed.
        odd = true_at(typed & (codes < ord(" ")))
        odd = odd[each("FPDFText_HasUnicodeMapError", layer, odd) == 1]
        space[odd] = typed[odd] = False
        printed = true_at(~space)
        if not len(printed):
            return None
        objects = each("FPDFText_GetTextObject", layer, printed)
        is_first = np.concatenate([[True], objects[1:] != objects[:-1]])
        codes, unmapped_share = _characters(text_page, codes[printed], printed, is_first)
        origins = filled("FPDFText_GetCharOrigin", np.float64, 2, layer, printed)
        left, top, right, bottom = filled(
            "FPDFText_GetLooseCharBox", np.float32, 4, layer, printed
        ).T
        directions, ems = _fonts(layer, printed[is_first])

    owner = is_first.cumsum() - 1
    directions = directions.take(owner, axis=0)
    (x, y), (cos, sin) = origins.T, directions.T
    reach = (np.where(cos > 0, right, left) - x) * cos + (np.where(sin > 0, top, bottom) - y) * sin
    advances = np.maximum(reach, 0)
    glyphs = Glyphs(
        codes,
        origins @ view[:2] + view[2],
        directions @ view[:2],
        advances,
        _plausible_ems(ems, owner, advances),
        objects,
        _any_since_last_kept(typed, printed),
        _any_since_last_kept(space, printed),
        unmapped_share,
    )
    (x, y), (width, height) = glyphs.origins.T, page.get_size()
    on_page = (x > -1) & (x < width + 1) & (y > -1) & (y < height + 1)
    legible = on_page & (glyphs.ems > _MIN_EM * min(width, height))
    return glyphs.select(legible) if legible.any() else None


def _codes(text_page: pdfium.PdfTextPage, count: int) -> NDArray[np.uint32]:
    """Each character's code. One call gives them all, unless it leaves odd ones out."""
    units = (ctypes.c_ushort * (count + 1))()
    is_whole = raw.FPDFText_GetText(text_page, 0, count, units) == count + 1
    codes = np.array(memoryview(units), np.uint32)[:count]
    unsure = true_at(codes >= _FIRST_SURROGATE) if is_whole else np.arange(count)
    codes[unsure] = each("FPDFText_GetUnicode", address(text_page.raw), unsure)
    return codes


def _characters(
    text_page: pdfium.PdfTextPage, codes: NDArray[np.uint32], indices: Ints, is_first: Flags
) -> tuple[NDArray[np.uint32], float]:
    """The characters that PDFium's codes stand for, and the share that their fonts do not name."""
    layer = address(text_page.raw)
    hyphens = true_at(codes == _LINE_END_HYPHEN)
    codes[hyphens[each("FPDFText_IsHyphen", layer, indices[hyphens]) == 1]] = ord("-")
    codes[codes > 0x10FFFF] = _UNKNOWN
    share = 0.0
    if each("FPDFText_HasUnicodeMapError", layer, indices[is_first]).any():
        unmapped = each("FPDFText_HasUnicodeMapError", layer, indices) == 1
        share = float(unmapped.mean())
        # Such codes pass through as they are. A page full of them can be judged by its words.
        if share <= MOSTLY_UNMAPPED:
            codes[unmapped] = _UNKNOWN
    is_alone = is_first & np.append(is_first[1:], True)
    name = ctypes.create_string_buffer(256)
    for glyph in true_at(is_alone & (codes == ord("e"))):
        raw.FPDFText_GetFontInfo(text_page, int(indices[glyph]), name, len(name), None)
        if _TEX_EURO_FONT.search(name.value):
            codes[glyph] = ord("€")
    return codes, share


def _fonts(layer: int, indices: Ints) -> tuple[Floats, Floats]:
    """The direction and the size of the type at each of these characters."""
    sizes = each("FPDFText_GetFontSize", layer, indices)
    a, b, c, d, _, _ = filled("FPDFText_GetMatrix", np.float32, 6, layer, indices).T * sizes
    length = np.maximum(np.hypot(a, b), 1e-9)
    return np.column_stack([a, b]) / length[:, None], np.abs(a * d - b * c) / length


def _any_since_last_kept(flags: Flags, kept: Ints) -> Flags:
    seen = flags.cumsum()[kept]
    return seen > np.concatenate([[0], seen[:-1]])


def _plausible_ems(ems: Floats, owner: Ints, advances: Floats) -> Floats:
    """Type 3 fonts draw at any scale; where a size does not fit its glyphs, their width tells.

    `ems` has one size for each text, and `owner` names each glyph's text.
    """
    ems = ems.round(2)
    sizes = np.unique(ems)
    size_of = np.searchsorted(sizes, ems)[owner]
    widths = np.bincount(size_of, advances) / np.bincount(size_of)
    absurd = (widths > 1.6 * sizes) | (widths < 0.12 * sizes)
    plausible: Floats = np.where(absurd, 2 * widths, sizes)[size_of]
    return plausible
