"""Each model's `config.pbtxt`, as Triton's own protobuf message."""

import math
from collections.abc import Mapping
from typing import Any

from tritonclient.grpc import model_config_pb2 as pb

from tokengrid.network.checkpoint import Checkpoint
from tokengrid.network.chunks import graph_inputs, graph_outputs
from tokengrid.runtimes import Target
from tokengrid.serving.engine import engine_config

ENSEMBLE = "tokengrid"

# step: (inputs, outputs), in the order of the chain. Each step hands TICKET to the next.
STEPS = {
    "admit": (["DOCUMENTS"], ["TICKET", "PAYLOADS"]),
    "preprocess": (["TICKET", "PAYLOADS"], ["TICKET", "ENTRIES", "IDS", "GEOMETRY", "SIZES"]),
    "network": (["TICKET", "IDS", "GEOMETRY", "SIZES"], ["TICKET", "PROBABILITIES", "HEATMAPS"]),
    "decode": (["TICKET", "ENTRIES", "PROBABILITIES", "HEATMAPS"], ["RESULTS"]),
}

_BATCH_REQUESTS = 32

_Tensors = Mapping[str, dict[str, Any]]


def build_configs(checkpoint: Checkpoint, location: str, device: Target) -> list[pb.ModelConfig]:
    """The models of a repository. They are the same on every machine: see `instance_counts`.

    `location` is the checkpoint's folder, relative to the repository, or `default`.
    """
    tensors = _tensors(checkpoint)
    parameters = {"checkpoint": location, "device": device}
    engine = [engine_config(checkpoint)] if device == "tensorrt" else []
    return [*(_step(name, tensors, parameters) for name in STEPS), *engine, _ensemble(tensors)]


def instance_counts(device: Target, cores: int) -> dict[str, int]:
    """How many processes each step gets, where its config leaves that open."""
    # A step gets more processes than its share of the work, so that the cores are the limit. On a
    # CPU the network has most of that work; beside a GPU, decode has twice that of preprocess.
    on_gpu = device in ("cuda", "tensorrt")
    return {
        "admit": math.ceil(cores / 8),
        "preprocess": math.ceil(cores / (2 if on_gpu else 6)),
        # The second serves small requests beside a long one. With TensorRT they only pad and
        # wait, and hold no memory on the GPU.
        "network": max(2, cores // 2) if device == "tensorrt" else min(cores, 2),
        "decode": math.ceil(cores * 2 / 3 if on_gpu else cores / 5),
    }


def _tensors(checkpoint: Checkpoint) -> _Tensors:
    architecture = checkpoint.architecture
    specs = graph_inputs(architecture) + graph_outputs(architecture, len(checkpoint.schema.tags))
    width = {spec.name: spec.shape[-1] for spec in specs}
    rows = {
        "DOCUMENTS": (pb.TYPE_STRING, [-1]),
        "TICKET": (pb.TYPE_UINT8, [-1]),
        "PAYLOADS": (pb.TYPE_UINT8, [-1]),
        "ENTRIES": (pb.TYPE_UINT8, [-1]),
        "IDS": (pb.TYPE_INT32, [-1, width["ids"]]),
        "GEOMETRY": (pb.TYPE_FP32, [-1, width["geometry"]]),
        "SIZES": (pb.TYPE_INT32, [-1]),
        "PROBABILITIES": (pb.TYPE_FP32, [-1, width["probabilities"]]),
        "HEATMAPS": (pb.TYPE_FP32, [-1, width["heatmaps"]]),
        "RESULTS": (pb.TYPE_STRING, [-1]),
    }
    return {
        name: {"name": name, "data_type": data_type, "dims": dims}
        for name, (data_type, dims) in rows.items()
    }


def _step(name: str, tensors: _Tensors, parameters: Mapping[str, str]) -> pb.ModelConfig:
    """A request is one row of a ragged batch, so that requests of any size batch together."""
    inputs, outputs = STEPS[name]
    return pb.ModelConfig(
        name=name,
        backend="python",
        # Triton fails a whole batch for one BYTES input with a wrong length in it. So only
        # `admit` takes BYTES, and it takes one request at a time.
        max_batch_size=1 if "DOCUMENTS" in inputs else _BATCH_REQUESTS,
        input=[pb.ModelInput(**tensors[tensor], allow_ragged_batch=True) for tensor in inputs],
        output=[pb.ModelOutput(**tensors[tensor]) for tensor in outputs],
        instance_group=[pb.ModelInstanceGroup(kind=pb.ModelInstanceGroup.KIND_CPU)],
        # No delay: a batch is whatever arrived while the step was busy.
        dynamic_batching=pb.ModelDynamicBatching(),
        parameters={key: pb.ModelParameter(string_value=text) for key, text in parameters.items()},
    )


def _ensemble(tensors: _Tensors) -> pb.ModelConfig:
    steps = []
    latest = {"DOCUMENTS": "DOCUMENTS"}
    for name, (inputs, outputs) in STEPS.items():
        input_map = {tensor: latest[tensor] for tensor in inputs}
        output_map = {t: f"{name.upper()}_{t}" if t == "TICKET" else t for t in outputs}
        latest |= output_map
        steps.append(
            pb.ModelEnsembling.Step(
                model_name=name, model_version=-1, input_map=input_map, output_map=output_map
            )
        )
    return pb.ModelConfig(
        name=ENSEMBLE,
        platform="ensemble",
        input=[pb.ModelInput(**tensors["DOCUMENTS"])],
        output=[pb.ModelOutput(**tensors["RESULTS"])],
        ensemble_scheduling=pb.ModelEnsembling(step=steps),
    )
