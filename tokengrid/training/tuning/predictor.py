"""A runtime on the network that is being trained."""

import numpy as np
import torch

from tokengrid.features.tensors import Features, Prediction
from tokengrid.network.architecture import Architecture
from tokengrid.network.chunks import pad_chunk
from tokengrid.network.pytorch.base import Network


class Predictor:
    """Predicts with the weights as they are at the time."""

    name = "training"

    def __init__(self, network: Network, architecture: Architecture, tags: int) -> None:
        self._network, self._architecture, self._tags = network, architecture, tags

    @torch.inference_mode()
    def run(self, features: Features) -> Prediction:
        """Predict for every tile."""
        if self._network.training:
            self._network.eval()
        device, tiles = self._network.pieces.weight.device, features.tiles()
        probabilities = np.empty((len(features.ids), self._tags), np.float32)
        heatmaps = np.empty((len(tiles), self._architecture.grid_rows), np.float32)
        for index, words in enumerate(tiles):
            chunk = pad_chunk(self._architecture, features, [words], (1, words.stop - words.start))
            outputs = self._network(*(torch.from_numpy(one).to(device) for one in chunk.values()))
            probabilities[words], heatmaps[index] = (one[0].cpu().numpy() for one in outputs)
        return Prediction(probabilities, heatmaps)
