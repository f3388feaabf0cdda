"""Measures what the OCR recogniser needs to run in 8 bits: the range of each convolution's input.

    python -m tokengrid.training.ocr_ranges

It writes to tokengrid/readers/ocr/ranges/, and must run again whenever the model file changes.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from tokengrid.arrays import Floats
from tokengrid.readers.ocr.detector import Detector
from tokengrid.readers.ocr.lines import cut, find_lines
from tokengrid.readers.ocr.models import best_models
from tokengrid.readers.ocr.quantising import ranges_file
from tokengrid.readers.ocr.runtime import compile_graph, nodes, read_graph
from tokengrid.readers.page_picture import page_picture
from tokengrid.readers.picture import Grey
from tokengrid.training.generator import generate
from tokengrid.training.generator.pdf import to_pdf

_PAGES = 16
_STRIPS_A_PAGE = 16


def main() -> None:
    """Measure the small recogniser on strips of generated scans."""
    rng = np.random.default_rng(0)
    best = best_models()
    detector = Detector(best.detector, threads=1)
    pages = (_scanned(seed, rng) for seed in range(_PAGES))
    strips = [strip for page in pages for strip in _strips(page, detector, rng)]
    _measure(best.reader.model, strips)


def _scanned(seed: int, rng: np.random.Generator) -> Grey:
    """A generated invoice that is blurred, faded and grainy. Some are light on dark."""
    page = cv2.GaussianBlur(page_picture(to_pdf(generate(seed)), 0), (0, 0), rng.uniform(0.1, 1.5))
    ink, paper = rng.uniform(-40, 80), rng.uniform(200, 280)
    if seed % 8 == 7:
        ink, paper = paper, ink
    grain = rng.normal(0, rng.uniform(0, 6), page.shape)
    return np.asarray((ink + (paper - ink) * (page / 255) + grain).clip(0, 255), np.uint8)


def _strips(page: Grey, detector: Detector, rng: np.random.Generator) -> Iterator[Grey]:
    lines, _ = find_lines(page, detector)
    for index in rng.permutation(len(lines))[:_STRIPS_A_PAGE]:
        strip = cut(lines[index], page)
        width = 8 * max(round(strip.shape[1] * rng.uniform(0.7, 1) / 8), 4)
        yield np.asarray(cv2.resize(strip, (width, len(strip))), np.uint8)


def _measure(model: Path, pictures: list[Grey]) -> None:
    graph = read_graph(model)
    # Layers that see a single row are cheap, and the first one sees the picture itself.
    layers = [
        layer
        for layer in nodes(graph, "Convolution")[1:]
        if layer.get_input_partial_shape(0)[2].max_length != 1
    ]
    request = compile_graph([layer.input_value(0) for layer in layers], graph.get_parameters(), 1)
    seen: list[list[Floats]] = [[] for _ in layers]
    for picture in pictures:
        request.infer(np.tile(picture / np.float32(127.5) - 1, (1, 3, 1, 1)), share_inputs=True)
        for figures, tensor in zip(seen, request.output_tensors, strict=True):
            channels = tensor.data.reshape(tensor.shape[1], -1)
            figures.append(np.stack([channels.min(1), channels.max(1), channels.mean(1)]))
    ranges = {}
    for layer, figures in zip(layers, seen, strict=True):
        lows, highs, means = np.stack(figures, axis=1)
        low = lows.min(axis=0)
        if layer.input_value(1).get_node().data.shape[2:] != (1, 1):
            # A wider kernel pads with step 0, which must then stand for 0.
            if low.min() < 0:
                continue
            low = np.zeros_like(low)
        measures = [low, highs.max(axis=0), means.mean(axis=0)]
        ranges[layer.friendly_name] = np.array(measures, np.float16)
    np.savez_compressed(ranges_file(model), **ranges)
    print(f"{model.name}: {len(ranges)} layers")


if __name__ == "__main__":
    main()
