"""All of the CUDA runtime but capture and pinned memory, which need a GPU, runs on the CPU."""

from types import SimpleNamespace

import pytest
import torch

from tests.export.models import DOCUMENTS, checkpoint_of
from tests.runtimes.capture import run_as_if_captured
from tokengrid.errors import PlatformError
from tokengrid.features.tensors import Prediction
from tokengrid.network.architecture import PRESETS
from tokengrid.network.pytorch import build_network
from tokengrid.network.pytorch.half import to_half
from tokengrid.network.pytorch.storage import load_network
from tokengrid.runtimes.cpu import CpuRuntime
from tokengrid.runtimes.cuda import CudaRuntime
from tokengrid.runtimes.padded import blank_chunk, chunk_shapes
from tokengrid.runtimes.probe import check_against_cpu
from tokengrid.runtimes.pytorch import as_tensors
from tokengrid_export.parity import Gate
from tokengrid_export.reference import TensorCores, sample_documents


@pytest.mark.parametrize("preset", PRESETS)
def test_padded_fp16_channels_last_passes_the_gate(preset):
    checkpoint = checkpoint_of(preset)
    network, tags = to_half(load_network(checkpoint)), len(checkpoint.schema.tags)
    runtime = CudaRuntime(network, checkpoint.architecture, tags, torch.device("cpu"))
    gate = Gate(checkpoint, sample_documents(DOCUMENTS), CpuRuntime(checkpoint, 1))
    with TensorCores():
        assert gate.check(runtime).largest_difference < 0.05


@pytest.mark.parametrize("architecture", PRESETS.values(), ids=PRESETS)
def test_the_full_size_network_neither_uploads_nor_waits_for_the_device(architecture):
    network = to_half(build_network(architecture, vocabulary=10, tags=5))
    shape = chunk_shapes(architecture)[0]
    tags, _ = run_as_if_captured(network, as_tensors(blank_chunk(architecture, shape)))
    assert (tags.shape, tags.dtype) == ((*shape, 5), torch.float32)


def test_the_start_up_check_refuses_a_runtime_that_is_wrong():
    checkpoint = checkpoint_of("compact")
    cpu = CpuRuntime(checkpoint, 1)

    def reversed_tags(features):
        prediction = cpu.run(features)
        return Prediction(prediction.probabilities[:, ::-1], prediction.heatmaps)

    with pytest.raises(PlatformError, match="differs from the CPU"):
        check_against_cpu(SimpleNamespace(name="broken", run=reversed_tags), checkpoint)
