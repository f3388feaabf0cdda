"""The network that marks the lines of text in a picture."""

from functools import cache
from pathlib import Path

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.readers.ocr.runtime import Graph, Network, Node, nodes, ops, read_graph, weights
from tokengrid.readers.picture import Grey

# The network needs multiples of 32. With larger steps, fewer sizes have to be prepared.
_SIDE_STEP = 64
_CELL = 4  # The network works on cells of this many pixels a side.


class Detector:
    """A PP-OCRv6 detector."""

    def __init__(self, model: Path, threads: int) -> None:
        graph = read_graph(model)
        self._network = Network(graph, _pixels_as_channels(graph), threads)

    def text_map(self, picture: Grey) -> Floats:
        """How likely each pixel is the core of a line."""
        rows, columns = picture.shape
        padded = np.pad(picture, [(0, -rows % _SIDE_STEP), (0, -columns % _SIDE_STEP)], "edge")
        cells = self._network(padded).reshape(_CELL, _CELL, -1, padded.shape[1] // _CELL)
        return cells.transpose(2, 0, 3, 1).reshape(padded.shape)[:rows, :columns]


load_detector = cache(Detector)


def _pixels_as_channels(graph: Graph) -> Node:
    """The model's own output, with the 16 pixels of each cell as channels.

    The model ends in two layers that each spread a pixel over 2 x 2, and CPUs are slow at the
    one-channel picture which that gives. No two pixels overlap, so 1 x 1 convolutions do the same.
    """
    first, second = nodes(graph, "ConvolutionBackpropData")
    (spread, spread_bias), (merge, merge_bias) = weights(first), weights(second)
    quarters = _pointwise(
        first.input_value(0),
        np.einsum("icyx->yxci", spread).reshape(-1, len(spread)),
        np.tile(spread_bias, 4),
    )
    # Quarter (y, x) of a cell gives its pixels (2y + v, 2x + u), and no others.
    blocks = np.einsum("yY,xX,cvu->yvxuYXc", np.eye(2), np.eye(2), merge[:, 0])
    return ops.sigmoid(_pointwise(ops.relu(quarters), blocks.reshape(_CELL**2, -1), merge_bias))


def _pointwise(source: Node, matrix: Floats, bias: Floats) -> Node:
    kernel = ops.constant(np.ascontiguousarray(matrix[:, :, None, None], np.float32))
    product = ops.convolution(source, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    return ops.add(product, bias.reshape(1, -1, 1, 1))
