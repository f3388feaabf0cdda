import numpy as np
import pytest
import torch
from msgspec.structs import replace

from tests.printed import CHECKPOINT, ENCODER
from tokengrid.network.chunks import pad_chunk
from tokengrid.network.pytorch import build_network
from tokengrid.network.pytorch.storage import load_network, save_checkpoint
from tokengrid.runtimes.cpu import CpuRuntime
from tokengrid.training.generator import generate


def shared_bias_checkpoint(folder):
    torch.manual_seed(0)
    architecture = replace(CHECKPOINT.architecture, shared_bias=True, layers=2, width=32)
    tokenizer, schema = CHECKPOINT.tokenizer(), CHECKPOINT.schema
    network = build_network(architecture, tokenizer.get_vocab_size(), len(schema.tags))
    assert len(network.pair_weights) == architecture.heads
    return save_checkpoint(folder, network, tokenizer, architecture, schema)


@pytest.mark.parametrize("shipped", [True, False], ids=["shipped", "shared bias"])
def test_a_checkpoints_graph_agrees_with_its_padded_network(shipped, tmp_path):
    checkpoint = CHECKPOINT if shipped else shared_bias_checkpoint(tmp_path)
    features = ENCODER.encode(generate(0).document).features
    words = features.tiles()[0]
    chunk = pad_chunk(checkpoint.architecture, features, [words], (2, words.stop + 40))
    with torch.no_grad():
        probabilities, heatmaps = load_network(checkpoint)(*map(torch.from_numpy, chunk.values()))
    served = CpuRuntime(checkpoint, threads=1).run(features)
    np.testing.assert_allclose(probabilities[0, words], served.probabilities[words], atol=1e-5)
    np.testing.assert_allclose(heatmaps[0], served.heatmaps[0], atol=1e-5)
    assert probabilities.isfinite().all()
