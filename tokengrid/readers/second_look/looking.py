"""The second look itself, as a job of a `Pool`. OCR's libraries load only there."""

from msgspec.structs import replace

from tokengrid.document import Page
from tokengrid.readers.frame import Frame
from tokengrid.readers.second_look.doubts import Doubts, Letterhead
from tokengrid.readers.worker import restart_clock


def look_again(doubts: Doubts, threads: int) -> dict[int, tuple[Page, Frame]]:
    """The pages on which a word has changed, by their index in the file."""
    changed = {}
    for index, (frame, chosen) in doubts.drafts.items():
        restart_clock()
        if better := _read_draft(frame, chosen, threads):
            changed[index] = better
    if (letterhead := doubts.letterhead) and (page := _read_letterhead(letterhead, threads)):
        changed[letterhead.index] = page, letterhead.frame
    return changed


def _read_draft(frame: Frame, chosen: list[bool], threads: int) -> tuple[Page, Frame] | None:
    from tokengrid.readers.ocr.page import read_again
    from tokengrid.readers.ocr.placing import place_words
    from tokengrid.readers.upright import stand_upright

    strips = read_again(frame.draft, chosen, threads)
    if [strip.words.texts for strip in strips] == [strip.words.texts for strip in frame.draft]:
        return None
    page, frame = stand_upright(place_words(strips), frame.width, frame.height)
    return page, replace(frame, draft=())


def _read_letterhead(letterhead: Letterhead, threads: int) -> Page | None:
    from tokengrid.readers.page_picture import page_picture
    from tokengrid.readers.second_look.pictures import words_in_pictures

    restart_clock()
    file, page = letterhead.file.loaded(), letterhead.page
    if file.sha256 != letterhead.sha256:  # It was replaced after it was read.
        return None
    picture = page_picture(file.read(), letterhead.index)
    words = words_in_pictures(page, letterhead.frame, picture, threads)
    return replace(page, words=page.words + words) if words else None
