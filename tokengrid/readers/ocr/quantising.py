"""Turns the small recogniser's convolutions into 8-bit ones as it is loaded, for drafts.

That needs the range of each layer's input. `python -m tokengrid.training.ocr_ranges` measures
those on generated invoices, and they are kept beside this file, by the model's hash.
"""

import hashlib
from pathlib import Path

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.readers.ocr.runtime import Graph, Node, nodes, ops

_INPUT_STEPS = 255
# With weights of all 8 bits, a CPU without VNNI overflows as it adds two products.
_WEIGHT_STEPS = 63


def ranges_file(model: Path) -> Path:
    """By layer, `[3, channels]`: the lowest, the highest and the mean input."""
    with model.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Path(__file__).with_name("ranges") / f"{digest[:16]}.npz"


def quantise(graph: Graph, model: Path) -> None:
    """Change the model's graph. A file whose ranges were never measured stays as it is."""
    path = ranges_file(model)
    if not path.exists():
        return
    with np.load(path) as ranges:
        for layer in nodes(graph, "Convolution"):
            if layer.friendly_name in ranges:
                _quantise_layer(layer, *ranges[layer.friendly_name].astype(np.float32))


def _quantise_layer(layer: Node, low: Floats, high: Floats, mean: Floats) -> None:
    """Each input channel uses all the steps. The weights and a bias then undo that scaling."""
    weights = layer.input_value(1).get_node().data  # [outputs, inputs, rows, columns]
    step = np.maximum(high - low, 1e-3) / _INPUT_STEPS
    limits = (low, low + step * _INPUT_STEPS, np.zeros(1), np.full(1, _INPUT_STEPS))
    steps = ops.fake_quantize(layer.input_value(0), *map(_by_channel, limits), _INPUT_STEPS + 1)

    scaled = weights * step[:, None, None]
    unit = np.abs(scaled).max(axis=(1, 2, 3), keepdims=True).clip(1e-12) / _WEIGHT_STEPS
    whole = np.rint(scaled / unit)
    kernel = ops.multiply(ops.convert(ops.constant(whole.astype(np.int8)), "f32"), unit)
    # This also cancels the rounding error of the weights, for an input at its mean.
    bias = weights.sum(axis=(2, 3)) @ mean - (whole * unit).sum(axis=(2, 3)) @ ((mean - low) / step)

    product = ops.convolution(steps, kernel, **layer.get_attributes())
    layer.output(0).replace(ops.add(product, _by_channel(bias)).output(0))


def _by_channel(values: Floats) -> Node:
    return ops.constant(values.astype(np.float32).reshape(1, -1, 1, 1))
