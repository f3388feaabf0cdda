import numpy as np
import torch

from tests.printed import CHECKPOINT, ENCODER
from tokengrid.network.chunks import pad_chunk
from tokengrid.network.pytorch.storage import load_network
from tokengrid.runtimes.cpu import CpuRuntime
from tokengrid.training.generator import generate


@torch.no_grad()
def test_the_shipped_graph_agrees_with_the_padded_network():
    features = ENCODER.encode(generate(0).document).features
    words = features.tiles()[0]
    chunk = pad_chunk(CHECKPOINT.architecture, features, [words], (2, words.stop + 40))
    probabilities, heatmaps = load_network(CHECKPOINT)(*map(torch.from_numpy, chunk.values()))
    served = CpuRuntime(CHECKPOINT, threads=1).run(features)
    np.testing.assert_allclose(probabilities[0, words], served.probabilities[words], atol=1e-4)
    np.testing.assert_allclose(heatmaps[0], served.heatmaps[0], atol=1e-4)
    assert probabilities.isfinite().all()
