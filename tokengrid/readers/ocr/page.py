"""The picture of a page becomes strips that are read, whichever way it lies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from msgspec.structs import replace

from tokengrid.readers.ocr.detector import load_detector
from tokengrid.readers.ocr.lines import cut, find_lines
from tokengrid.readers.ocr.models import best_models, draft_models
from tokengrid.readers.ocr.recogniser import Recogniser, Transcript, load_recogniser
from tokengrid.readers.ocr.words import split_words
from tokengrid.readers.picture import Grey
from tokengrid.readers.strips import Line, Strip, StripWords, is_illegible
from tokengrid.readers.upright import QUARTER_TURN, turn_back

# Lines that are upside down are read with a confidence of about 0.65.
_CLEARLY_UPRIGHT = 0.9
_CLEARLY_BETTER = 1.15
_VOTING_LINES = 8
_VOTING_WIDTH = 400
_MIN_CONFIDENCE = 0.5
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 95)


@dataclass(frozen=True)
class _Reading:
    line: Line
    pixels: Grey
    transcript: Transcript


def read_picture(picture: Grey, threads: int, draft: bool) -> list[Strip]:
    """The lines in a picture, in its pixels. A draft takes about half the time, or less."""
    cv2.setNumThreads(threads)
    models = draft_models() if draft else best_models()
    detector = load_detector(models.detector, threads)
    recogniser = load_recogniser(models.reader, threads)
    lines, angle = find_lines(picture, detector)
    if not lines:
        return []
    # Most pages are upright, and reading them is the proof.
    quarters = round(angle / QUARTER_TURN)
    readings = [] if quarters else _read_lines(picture, lines, angle, recogniser)
    if _confidence(readings) < _CLEARLY_UPRIGHT and _is_upside_down(picture, lines, recogniser):
        quarters += 2
    if quarters:
        # Detecting again on the turned pixels gives the very words of a page scanned upright.
        upright = np.ascontiguousarray(np.rot90(picture, quarters))
        readings = [
            _Reading(_turned_with(r.line, upright, quarters), r.pixels, r.transcript)
            for r in _read_lines(upright, *find_lines(upright, detector), recogniser)
        ]
    strips = [_strip(reading, draft) for reading in readings]
    if draft:
        # A misread caption or figure may never become a value, so these cannot wait for a result.
        strips = read_again(strips, [s.is_unsure and not s.is_prose for s in strips], threads)
        if is_illegible(strips):
            strips = read_again(strips, [strip.is_unsure for strip in strips], threads)
    return strips


def read_again(strips: Sequence[Strip], chosen: Sequence[bool], threads: int) -> list[Strip]:
    """The strips, with those that are chosen and still drafts as the best model reads them."""
    pictures = {
        index: _pixels(strip.jpeg)
        for index, strip in enumerate(strips)
        if chosen[index] and strip.jpeg
    }
    better = list(strips)
    if pictures:
        recogniser = load_recogniser(best_models().reader, threads)
        transcripts = recogniser.transcribe(list(pictures.values()))
        for (index, pixels), transcript in zip(pictures.items(), transcripts, strict=True):
            better[index] = _strip(_Reading(strips[index].line, pixels, transcript), draft=False)
    return better


def _read_lines(
    picture: Grey, lines: list[Line], page_angle: float, recogniser: Recogniser
) -> list[_Reading]:
    def read(lines: list[Line]) -> list[_Reading]:
        strips = [cut(line, picture) for line in lines]
        return list(map(_Reading, lines, strips, recogniser.transcribe(strips)))

    readings = read(sorted(lines, key=lambda line: (line.y, line.x)))
    for index, reading in enumerate(readings):
        # Text that is sideways on the page can run either way.
        if abs(math.sin(reading.line.angle - page_angle)) > 0.9:
            ways = [reading, *read([reading.line.turned(math.pi)])]
            readings[index] = max(ways, key=lambda way: way.transcript.confidence)
    return readings


def _confidence(readings: list[_Reading]) -> float:
    """The mean confidence, with each line counted by its length."""
    widths = [reading.pixels.shape[1] for reading in readings]
    confidences = [reading.transcript.confidence for reading in readings]
    return float(np.average(confidences, weights=widths)) if readings else 0.0


def _is_upside_down(picture: Grey, lines: list[Line], recogniser: Recogniser) -> bool:
    """Whether the longest lines read better after half a turn."""
    longest = sorted(lines, key=lambda line: -line.aspect)[:_VOTING_LINES]
    starts = [cut(line, picture)[:, :_VOTING_WIDTH] for line in longest]
    as_is, turned = (
        sum(len(read.text) * read.confidence for read in recogniser.transcribe(strips))
        for strips in (starts, [np.rot90(start, 2) for start in starts])
    )
    # Another script reads badly both ways. Latin print has more characters than heights to a line.
    heights = sum(start.shape[1] / start.shape[0] for start in starts)
    return turned > max(_CLEARLY_BETTER * as_is, heights)


def _turned_with(line: Line, upright: Grey, quarters: int) -> Line:
    """A line of a picture that was turned upright, on the picture as it came."""
    turn = quarters * QUARTER_TURN
    from_centre = np.array([line.x, line.y]) - np.array(upright.shape[::-1]) / 2
    centre = np.array(np.rot90(upright, -quarters).shape[::-1]) / 2
    x, y = (turn_back(from_centre, -turn) + centre).tolist()
    return replace(line, x=x, y=y).turned(turn)


def _pixels(jpeg: bytes) -> Grey:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)


def _strip(reading: _Reading, draft: bool) -> Strip:
    pixels, transcript = reading.pixels, reading.transcript
    is_text = transcript.confidence >= _MIN_CONFIDENCE
    words = split_words(pixels, transcript) if is_text else StripWords()
    jpeg = cv2.imencode(".jpg", pixels, _JPEG)[1].tobytes() if draft else None
    return Strip(reading.line, words, transcript.sureness, jpeg)
