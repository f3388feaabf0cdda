"""The network that reads a strip, cut down to the Latin script."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from tokengrid.arrays import Floats, Ints
from tokengrid.readers.ocr.models import Reader
from tokengrid.readers.ocr.quantising import quantise
from tokengrid.readers.ocr.runtime import Graph, Network, Node, nodes, ops, read_graph, weights
from tokengrid.readers.picture import Grey

_STEP = 8  # The network reads in steps of this many pixels.
# Each new width takes as long to prepare as a long line takes to read, so there are few, a sixth
# apart. Strips are stretched to fit: padding them, or packing several into one, costs accuracy.
_WIDTHS = _STEP * np.unique(np.geomspace(4, 1000, 35).round().astype(int))
_PUNCTUATION = "–—‘’“”„•…‰™−≤≥"
_BLANK, _SPACE = 0, -1


@dataclass(frozen=True)
class Transcript:
    """The characters of a strip, without its spaces."""

    text: str
    positions: Floats  # [characters]: middles, as shares of the strip's width
    spaces: Floats  # [characters]: how likely a space follows
    confidence: float  # the mean likelihood of the characters
    sureness: float  # that of the least likely one, or that none was overlooked


class Recogniser:
    """A PP-OCRv6 recogniser."""

    def __init__(self, reader: Reader, threads: int) -> None:
        graph = read_graph(reader.model)
        if reader.quantised:
            quantise(graph, reader.model)
        _allow_any_height(graph)
        alphabet = ["", *_characters(graph, reader.settings), " "]
        kept = np.flatnonzero([_is_supported(character) for character in alphabet])
        self._reader = reader
        self._alphabet = [alphabet[index] for index in kept]
        self._network = Network(graph, _likelihoods(graph, kept), threads)

    def transcribe(self, strips: Sequence[Grey]) -> list[Transcript]:
        """Read level lines. None has any effect on the reading of another."""
        # In order of width, since the network adapts itself whenever that changes.
        order = sorted(range(len(strips)), key=lambda index: strips[index].shape[1])
        steps = {index: self._network(self._fitted(strips[index])) for index in order}
        return [self._decode(steps[index]) for index in range(len(strips))]

    def _fitted(self, strip: Grey) -> Grey:
        width = int(_WIDTHS[np.abs(_WIDTHS - strip.shape[1] * self._reader.narrowing).argmin()])
        return np.asarray(cv2.resize(strip, (width, self._reader.height)), np.uint8)

    def _decode(self, steps: Floats) -> Transcript:
        """`steps` is `[steps, classes]`. A run of steps with one best class is one character."""
        best = steps.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        middles = (starts + np.append(starts[1:], len(best))) / 2
        printed = (best[starts] > _BLANK) & (best[starts] < len(self._alphabet) - 1)
        classes = best[starts[printed]]
        if not len(classes):
            return Transcript("", np.empty(0), np.empty(0), 0.0, 0.0)
        peaks = np.maximum.reduceat(steps.max(axis=1), starts)[printed]
        return Transcript(
            "".join(self._alphabet[index] for index in classes),
            middles[printed] / len(best),
            np.maximum.reduceat(steps[:, _SPACE], starts[printed]),
            float(peaks.mean()),
            float(min(peaks.min(), 1 - _strongest_rival(steps, best))),
        )


load_recogniser = cache(Recogniser)


def _strongest_rival(steps: Floats, best: Ints) -> float:
    """The likelihood of a character that was not read. One that only spills over is no rival."""
    rivals = steps.copy()
    rivals[:, [_BLANK, _SPACE]] = 0
    at = np.arange(len(best))
    rivals[at, best] = rivals[at[1:], best[:-1]] = rivals[at[:-1], best[1:]] = 0
    return float(rivals.max())


def _characters(graph: Graph, settings: Path | None) -> list[str]:
    if settings is None:
        listed: str = graph.get_rt_info(["framework", "character"]).astype(str)
        return listed.splitlines()
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return list(yaml.load(settings.read_bytes(), loader)["PostProcess"]["character_dict"])


def _is_supported(character: str) -> bool:
    """Latin letters with any accent, digits, punctuation and currency signs."""
    if character < "\u0180" or character in _PUNCTUATION:
        return True
    is_accented = unicodedata.normalize("NFD", character)[0].isascii()
    return character < "\uff00" and (is_accented or unicodedata.category(character) == "Sc")


def _allow_any_height(graph: Graph) -> None:
    """The model averages over exactly the three rows that are left of a strip 48 pixels high."""
    (pool,) = nodes(graph, "AvgPool")
    row = ops.reduce_mean(pool.input_value(0), np.array([2]), keep_dims=True)
    pool.output(0).replace(ops.avg_pool(row, [1, 2], [0, 0], [0, 0], [1, 2], True).output(0))


def _likelihoods(graph: Graph, classes: Ints) -> Node:
    """The model's output, for these classes alone."""
    last = nodes(graph, "MatMul")[-1]
    matrix, bias = weights(last)
    product = ops.matmul(
        last.input_value(0), np.ascontiguousarray(matrix[:, classes]), False, False
    )
    return ops.softmax(ops.add(product, bias[classes]), axis=2)
