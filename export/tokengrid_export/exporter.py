"""Writes a checkpoint's model repository for a target, once that target has passed the gate."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from tokengrid.network.checkpoint import Checkpoint
from tokengrid.network.pytorch.half import to_half
from tokengrid.network.pytorch.storage import load_network
from tokengrid.resources import usable_cores
from tokengrid.runtimes import may_use_gpu, open_runtime
from tokengrid.serving.engine import FP16_GRAPH, SAMPLES
from tokengrid.serving.repository import check_replaceable, write_repository
from tokengrid_export.graph import fp16_graph, graph_runtime
from tokengrid_export.parity import Gate, Parity
from tokengrid_export.reference import ReferenceRuntime, sample_documents


def export(
    checkpoint: Checkpoint,
    target: Literal["cpu", "cuda", "tensorrt"],
    out: Path,
    documents: int,
    report: Callable[[Parity], None],
) -> None:
    """Check on `documents` samples, `report` each check that passes, and write if all do."""
    check_replaceable(out)
    architecture, network = checkpoint.architecture, load_network(checkpoint)
    tags = len(checkpoint.schema.tags)
    reference = ReferenceRuntime("PyTorch FP32", network, architecture, tags)
    gate = Gate(checkpoint, sample_documents(documents), reference)
    files = {}
    if target == "cpu":
        report(gate.check(open_runtime(checkpoint, "cpu", usable_cores())))
    elif target == "cuda" and may_use_gpu():
        report(gate.check(open_runtime(checkpoint, "cuda", usable_cores())))
    else:
        half = to_half(network)
        # ONNX Runtime computes an FP16 graph in FP32, so only this check can see an overflow.
        report(gate.check(ReferenceRuntime("PyTorch FP16 on the CPU", half, architecture, tags)))
        if target == "tensorrt":
            graph = fp16_graph(half, architecture)
            report(gate.check(graph_runtime(checkpoint, graph)))
            files = {FP16_GRAPH: graph, SAMPLES: gate.to_bytes()}
    write_repository(checkpoint, out, target, files)
