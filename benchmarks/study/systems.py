"""The systems that are compared, and the sizes at which a CPU can train them."""

from dataclasses import dataclass, field

import msgspec

from benchmarks.study.invoices import CELLS_A_LINE, PAGE_LINES, PAPERS_TAGS, TOTAL_ONLY
from tokengrid.network.architecture import PRESETS, VARIANTS, Architecture
from tokengrid.schema import Schema
from tokengrid.training.learning.loss import Objective
from tokengrid.training.learning.trainer import Recipe

_EMBEDDING_WIDTH = 256
_PIECES_PER_WORD = 6


@dataclass(frozen=True)
class System:
    """A preset or variant, its loss, and what it learns to find."""

    preset: str
    objective: Objective = field(default_factory=Objective)
    schema: Schema = field(default_factory=lambda: PAPERS_TAGS)


U_NETS = ("u-net-characters", "u-net-image")
SYSTEMS = {
    "tokengrid": System("paper"),
    "chargrid": System("chargrid"),
    "both-grids": System("both-grids"),
    "anchors-1d": System("anchors-1d"),
    "anchors-2d": System("anchors-2d"),
    "no-dice": System("paper", Objective(dice=False)),
    "with-image": System("with-image"),
    "mse": System("paper", Objective(heatmap="mse")),
    **{name: System(name, Objective(smoothing_exponent=0), TOTAL_ONLY) for name in U_NETS},
}


class Scale(msgspec.Struct, frozen=True, kw_only=True):
    """What is smaller here than in the papers, and the budget of one run."""

    minutes: float = 8.0  # of CPU time
    pages: int | None = None  # shown, repeats included; a run ends at the first of the two
    training_invoices: int = 24_000
    test_invoices: int = 500  # and as many to validate
    columns: int = 64  # twice as many for characters and images, so that each character has a cell
    width: int = 16  # half of it in a U-Net, whose first block works on the whole grid
    learning_rate: float = 8e-3

    def architecture(self, preset: str) -> Architecture:
        """A preset or variant at this scale."""
        full = (PRESETS | VARIANTS)[preset]
        is_u_net = full.backbone == "u-net"
        return msgspec.structs.replace(
            full,
            grid_rows=PAGE_LINES * CELLS_A_LINE,
            line_rows=CELLS_A_LINE,
            grid_columns=self.columns * (2 if full.reads_characters or is_u_net else 1),
            width=self.width // 2 if is_u_net else self.width,
            embedding_width=self.width if is_u_net else _EMBEDDING_WIDTH,
            pieces_per_word=full.pieces_per_word if full.reads_characters else _PIECES_PER_WORD,
            dropout=0,  # a tenth of so few channels is too much to lose
        )

    def recipe(self, system: System) -> Recipe:
        """The same for every system."""
        return Recipe(self.learning_rate, step_tiles=8, objective=system.objective)
