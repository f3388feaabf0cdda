import numpy as np
import onnx
import pytest
import torch
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import DataType, ModelConfig

from tests.export.models import checkpoint_of, exported
from tokengrid.errors import TokengridError
from tokengrid.features.tensors import Features, Geometry
from tokengrid.network.architecture import PRESETS
from tokengrid.network.pytorch.storage import load_network
from tokengrid.runtimes.padded import chunk_shapes
from tokengrid.serving.engine import FP16_GRAPH
from tokengrid_export import exporter
from tokengrid_export.graph import graph_runtime

FLOAT, HALF, INT32 = onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT16, onnx.TensorProto.INT32


def configs_of(repository):
    paths = repository.glob("*/config.pbtxt")
    return {p.parent.name: text_format.Parse(p.read_text(), ModelConfig()) for p in paths}


def graph_of(preset):
    return onnx.load(exported(preset, "tensorrt")[0] / FP16_GRAPH).graph


@pytest.mark.parametrize("preset", PRESETS)
def test_fp16_and_its_graph_both_pass_the_gate(preset):
    _, reports = exported(preset, "tensorrt")
    assert len(reports) == 2
    for parity in reports:
        assert parity.values.total > 20
        assert 1e-5 < parity.largest_difference < 0.05  # any less, and it was not FP16


@pytest.mark.parametrize("target", ["cpu", "cuda", "tensorrt"])
def test_each_target_is_gated_and_names_itself_to_the_network_step(target):
    repository, reports = exported("paper", target)
    configs = configs_of(repository)
    assert reports
    assert configs["network"].parameters["device"].string_value == target
    assert ("engine" in configs) == (target == "tensorrt")


@pytest.mark.parametrize("preset", PRESETS)
def test_the_steps_the_engine_and_the_graph_agree_on_their_tensors(preset):
    def declared(tensor):
        return tensor.name, DataType.Name(tensor.data_type), list(tensor.dims)

    def built(value):
        kind = value.type.tensor_type
        dims = [dim.dim_value or -1 for dim in kind.shape.dim]
        return value.name, {FLOAT: "TYPE_FP32", INT32: "TYPE_INT32"}[kind.elem_type], dims

    configs, graph = configs_of(exported(preset, "tensorrt")[0]), graph_of(preset)
    engine, step = configs["engine"], configs["network"]
    tensors = [*map(declared, [*engine.input, *engine.output])]
    assert tensors == [*map(built, [*graph.input, *graph.output])]
    around = {name: rest for name, *rest in map(declared, [*step.input, *step.output])}
    for name, kind, dims in tensors:
        assert name == "grid" or around[name.upper()] == [kind, [-1, dims[-1]]]

    shapes = chunk_shapes(checkpoint_of(preset).architecture)
    assert [tuple(w.inputs["ids"].dims[:2]) for w in engine.model_warmup] == shapes
    assert engine.instance_group[0].profile == ["0", "1", "2"]


@pytest.mark.parametrize("preset", PRESETS)
def test_convolutions_are_in_fp16_and_reductions_in_fp32(preset):
    graph = graph_of(preset)
    types = {value.name: value.type.tensor_type.elem_type for value in graph.value_info}

    def inputs_of(*prefixes):
        return {types[n.input[0]] for n in graph.node if n.op_type.startswith(prefixes)}

    assert inputs_of("Conv") == {HALF}
    assert inputs_of("Reduce", "LayerNormalization") == {FLOAT}


@pytest.mark.parametrize("preset", PRESETS)
def test_the_graph_keeps_any_index_inside_its_tables(preset):
    checkpoint = checkpoint_of(preset)
    graph = graph_of(preset)
    ids = np.full((2, graph.input[0].type.tensor_type.shape.dim[2].dim_value), 2**31 - 1, np.int32)
    ids[1] = -(2**31)
    features = Features(ids, np.ones((2, len(Geometry)), np.float32), np.array([2], np.int32))
    runtime = graph_runtime(checkpoint, (exported(preset, "tensorrt")[0] / FP16_GRAPH).read_bytes())
    assert runtime.run(features).probabilities.shape == (2, len(checkpoint.schema.tags))


def test_a_network_that_overflows_fp16_is_not_exported(tmp_path, monkeypatch):
    def load_huge(checkpoint):
        network = load_network(checkpoint)
        with torch.no_grad():
            network.text.bias += 1e5
        return network

    monkeypatch.setattr(exporter, "load_network", load_huge)
    with pytest.raises(TokengridError, match="NaN"):
        exporter.export(checkpoint_of("compact"), "tensorrt", tmp_path / "out", 1, print)
    assert not list(tmp_path.iterdir())


def test_a_foreign_folder_is_refused_before_the_gate(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(TokengridError, match=r"holds notes\.txt"):
        exporter.export(checkpoint_of("compact"), "cpu", tmp_path, 1, pytest.fail)
