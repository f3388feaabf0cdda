"""The one place that imports OpenVINO, so that its telemetry is never loaded."""

import sys
from importlib import import_module
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.readers.picture import Grey

Graph = Any  # OpenVINO's `Model`
Node = Any
Request = Any  # its `InferRequest`

_CONVERTER = "openvino.tools.ovc"


def _import_openvino() -> ModuleType:
    """Its converter reports each import to Intel. OpenVINO does without it if it fails to load."""
    if "openvino" not in sys.modules:
        sys.modules[_CONVERTER] = None  # type: ignore[assignment]
        try:
            import_module("openvino")
        finally:
            del sys.modules[_CONVERTER]
    return sys.modules["openvino"]


_openvino = _import_openvino()
_core = _openvino.Core()
ops = _openvino.opset13


def read_graph(path: Path) -> Graph:
    """An ONNX file, as a graph that can be edited."""
    return _core.read_model(path)


def nodes(graph: Graph, kind: str) -> list[Node]:
    """The operations of one kind, from the input to the output."""
    return [node for node in graph.get_ordered_ops() if node.get_type_name() == kind]


def weights(layer: Node) -> tuple[Floats, Floats]:
    """The weights of a layer, and the bias that is added after it."""
    adder = layer
    while adder.get_type_name() != "Add":
        (consumer,) = adder.output(0).get_target_inputs()
        adder = consumer.get_node()
    return layer.input_value(1).get_node().data, adder.input_value(1).get_node().data.ravel()


def compile_graph(outputs: list[Node], inputs: list[Node], threads: int) -> Request:
    """The part of a graph between these nodes, ready to run on this CPU."""
    # On Arm the default would be f16, whose effect on the reading is not known.
    has_bf16 = _core.get_property("CPU", "INFERENCE_PRECISION_HINT") == _openvino.Type.bf16
    options = {
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "bf16" if has_bf16 else "f32",
        # Each worker would pin itself to the same cores.
        "ENABLE_CPU_PINNING": False,
    }
    graph = _openvino.Model(outputs, inputs)
    return _core.compile_model(graph, "CPU", options).create_infer_request()


class Network:
    """The part of a graph that leads to `output`, compiled for grey pictures on this CPU."""

    def __init__(self, graph: Graph, output: Node, threads: int) -> None:
        # The models take three colours from -1 to 1. With all three equal, their weights add up.
        grey = ops.parameter([1, 1, -1, -1], np.uint8)
        first = nodes(graph, "Convolution")[0]
        colours = first.input_value(1).get_node().data
        scaled = ops.subtract(
            ops.divide(ops.convert(grey, "f32"), np.float32(127.5)), np.float32(1)
        )
        first.input(0).replace_source_output(scaled.output(0))
        first.input(1).replace_source_output(ops.constant(colours.sum(1, keepdims=True)).output(0))
        self._request = compile_graph([output], [grey], threads)
        self._lock = Lock()

    def __call__(self, picture: Grey) -> Floats:
        """The output for one picture. Each new size takes some milliseconds to prepare."""
        with self._lock:
            batch = np.ascontiguousarray(picture)[None, None]
            output: Floats = self._request.infer(batch, share_inputs=True)[0][0]
        return output
