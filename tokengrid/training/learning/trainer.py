"""Fits a network to a stream of samples."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, Literal

import torch

from tokengrid.network.architecture import Architecture
from tokengrid.network.pytorch import Network
from tokengrid.training.learning.loss import Objective, class_weights, total_loss
from tokengrid.training.learning.muon import Muon
from tokengrid.training.learning.samples import Sample, collate
from tokengrid.training.learning.teacher import Teacher
from tokengrid.training.learning.whitening import Whitening

_WARM_UP = 0.02
_COOL_DOWN = 0.5
_MOST_PADDING = 1.3  # a chunk's size, against that of its words
_CHUNK_WORDS = 900  # more than this, and a CPU's cache no longer holds the pairs of words
_WORD_MULTIPLE = 16  # oneDNN compiles a kernel for every shape, so shapes are kept few


@dataclass(frozen=True)
class Recipe:
    """How to optimise."""

    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    step_tiles: int = 16
    batch_tiles: int | None = None  # fewer than a step's, and gradients are accumulated
    objective: Objective = field(default_factory=Objective)
    # `muon` is Muon and AdamW, clipped, with a warm-up and a cool-down. `adam` is plain Adam,
    # its rate multiplied by `epoch_decay` after every `epoch_tiles`.
    optimiser: Literal["muon", "adam"] = "muon"
    epoch_decay: float = 0.91
    epoch_tiles: int = 7000


RECIPES = {
    "default": Recipe(),
    "paper": Recipe(1e-3, weight_decay=1e-5, batch_tiles=4, optimiser="adam"),
    "plate-iq": Recipe(
        1e-3,
        weight_decay=0,
        batch_tiles=4,
        objective=Objective(smoothing_exponent=0),
        optimiser="adam",
        epoch_decay=1,
    ),
}


class Trainer:
    """Takes one optimiser step at a time; the caller owns the data and the budget."""

    def __init__(
        self,
        network: Network,
        architecture: Architecture,
        recipe: Recipe,
        tags: int,
        teacher: Teacher | None = None,
    ) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = network.to(self.device)
        self._architecture, self._recipe, self._teacher = architecture, recipe, teacher
        if teacher:
            teacher.network.to(self.device)
        self._counts = torch.zeros(tags, device=self.device)
        # bf16 has the range of FP32, so the loss needs no scaling. Older devices train in FP32.
        self.mixed_precision = _has_bf16(self.device)
        self._tiles_seen = 0
        self.optimisers = _optimisers(network, recipe, self.mixed_precision)
        self._whitening: Whitening | None = None

    def spare(self, ordinary: Sequence[Sample]) -> None:
        """Take the steps from now on so that they change little on pages like these."""
        batches = (collate([one], self._architecture, self.device) for one in ordinary)
        self._whitening = Whitening(self.network, batches)

    def step(self, samples: Sequence[Sample], progress: float) -> float:
        """Learn from `samples`, `progress` (0 to 1) of the way through. Returns the loss."""
        self.network.train()
        architecture, objective = self._architecture, self._recipe.objective
        chunks = self._chunks(samples)
        total = 0.0
        for chunk in chunks:
            batch = collate(chunk, architecture, self.device, _WORD_MULTIPLE)
            sites = self.network.site_tags(batch.tags, batch.grid)
            self._counts += sites[sites >= 0].bincount(minlength=len(self._counts))
            weights = class_weights(self._counts, objective.smoothing_exponent)
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed_precision):
                loss = total_loss(
                    self.network, batch, weights, architecture.item_head, objective, self._teacher
                )
            loss = loss * len(chunk) / len(samples)
            loss.backward()
            total += loss.item()
        if self._recipe.optimiser == "adam":
            schedule = self._recipe.epoch_decay ** (self._tiles_seen // self._recipe.epoch_tiles)
        else:
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
            schedule = min((progress + 1e-3) / _WARM_UP, 1.0, (1 - progress) / _COOL_DOWN + 0.01)
        with self._whitening.stepping() if self._whitening else nullcontext():
            for optimiser in self.optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = self._recipe.learning_rate * schedule
                optimiser.step()
                optimiser.zero_grad()
        self._tiles_seen += len(samples)
        return total

    def _chunks(self, samples: Sequence[Sample]) -> list[Sequence[Sample]]:
        if self.device.type == "cpu" and self._architecture.kind == "compact":
            return _by_length(samples)
        size = self._recipe.batch_tiles or len(samples)
        return [samples[start : start + size] for start in range(0, len(samples), size)]

    def state_dict(self) -> dict[str, Any]:
        """All that later steps depend on, for `torch.save`. Its tensors are not copies."""
        return {
            "network": self.network.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
            "counts": self._counts,
            "tiles_seen": self._tiles_seen,
            "random": torch.get_rng_state(),  # for dropout
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a `state_dict`, which may come from another device."""
        self.network.load_state_dict(state["network"])
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        self._counts.copy_(state["counts"])
        self._tiles_seen = state["tiles_seen"]
        torch.set_rng_state(state["random"].cpu())


def _has_bf16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than FP32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())  # torch 2.8 has no public way to ask


def _by_length(samples: Sequence[Sample]) -> list[Sequence[Sample]]:
    """Padding costs a CPU as much as words do, so only tiles of a like length go together."""
    chunks: list[list[Sample]] = []
    for sample in sorted(samples, key=lambda sample: len(sample.tags)):
        lengths = [len(one.tags) for one in (*(chunks[-1] if chunks else ()), sample)]
        padded = len(lengths) * lengths[-1]
        if chunks and padded <= min(_MOST_PADDING * sum(lengths), _CHUNK_WORDS):
            chunks[-1].append(sample)
        else:
            chunks.append([sample])
    return list(chunks)


def _is_inner_matrix(name: str, weights: torch.Tensor) -> bool:
    """Muon suits the layers within a network, and neither embeddings nor heads."""
    if weights.ndim == 4:
        return not name.endswith("head.weight")
    return weights.ndim == 2 and name.startswith("blocks.")


def _optimisers(network: Network, recipe: Recipe, bf16: bool) -> list[torch.optim.Optimizer]:
    rate, decay = recipe.learning_rate, recipe.weight_decay
    trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
    if recipe.optimiser == "adam":
        return [torch.optim.Adam(trained.values(), rate, weight_decay=decay, fused=True)]
    matrices = [name for name, weights in trained.items() if _is_inner_matrix(name, weights)]
    rest = [p for name, p in trained.items() if name not in matrices]
    adam = torch.optim.AdamW(rest, rate, betas=(0.9, 0.98), weight_decay=decay / 5, fused=True)
    if not matrices:
        return [adam]
    return [adam, Muon([trained[name] for name in matrices], rate, decay, bf16)]
