"""Saves a network as a checkpoint, and loads it again."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from tokenizers import Tokenizer

from tokengrid.network.architecture import Architecture
from tokengrid.network.checkpoint import (
    GRAPH,
    TOKENIZER,
    WEIGHTS,
    Calibration,
    Checkpoint,
    write_manifest,
)
from tokengrid.network.pytorch import Network, build_network
from tokengrid.schema import Schema


def save_checkpoint(
    path: Path, network: Network, tokenizer: Tokenizer, architecture: Architecture, schema: Schema
) -> Checkpoint:
    """Write a checkpoint, not yet calibrated, into the folder `path`."""
    # Not at the top: the CUDA runtime loads networks where ONNX is not installed.
    from tokengrid.network.pytorch.graph import cpu_graph, point_tables_at

    network = copy.deepcopy(network).cpu().eval()
    network.pieces.half()
    weights = save({name: tensor.contiguous() for name, tensor in network.state_dict().items()})
    graph = cpu_graph(network, architecture)
    point_tables_at(weights, graph)
    path.mkdir(parents=True, exist_ok=True)
    (path / WEIGHTS).write_bytes(weights)
    (path / GRAPH).write_bytes(graph.SerializeToString())
    (path / TOKENIZER).write_text(tokenizer.to_str(), "utf-8")
    return write_manifest(path, architecture, schema, Calibration())


def load_network(checkpoint: Checkpoint) -> Network:
    """The checkpoint's network, in FP32 and in evaluation mode."""
    weights = load_file(checkpoint.path / WEIGHTS)
    vocabulary, tags = len(weights["pieces.weight"]), len(checkpoint.schema.tags)
    network = build_network(checkpoint.architecture, vocabulary, tags)
    network.load_state_dict(weights)
    return network.eval()


def retagged_network(
    checkpoint: Checkpoint, tags: Sequence[str], sources: Mapping[str, str]
) -> Network:
    """A network for other `tags`. `sources` names the checkpoint's tag whose weights one gets.

    With no sources, it has only the checkpoint's frozen wordpiece vectors.
    """
    old = load_network(checkpoint)
    sizes = checkpoint.architecture, len(old.pieces.weight)
    network = build_network(*sizes, len(tags))
    if not sources:
        network.pieces.load_state_dict(old.pieces.state_dict())
        return network
    with torch.device("meta"):
        wider = build_network(*sizes, len(tags) + 1).state_dict()
    old_tags, old_weights = checkpoint.schema.tags, old.state_dict()
    for name, weights in network.state_dict().items():
        if weights.shape == wider[name].shape:
            weights.copy_(old_weights[name])
            continue
        for tag, source in sources.items():  # this tensor has a row for each tag
            weights[tags.index(tag)] = old_weights[name][old_tags.index(source)]
    return network
