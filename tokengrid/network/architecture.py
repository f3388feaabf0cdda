"""The sizes of a network and of its input, the two presets and the papers' variants."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

CELLS_PER_LINE = 4


class Architecture(Struct, frozen=True, kw_only=True):
    """One member of the network family.

    `paper` paints wordpieces on a grid over the page. `compact` attends over the words, then
    paints them on a grid one column wide, with `CELLS_PER_LINE` rows for each line of text.
    """

    kind: Literal["compact", "paper"]
    grid_rows: int
    grid_columns: int
    width: int  # of a word's vector, or the channels of the paper's first block
    embedding_width: int
    pieces_per_word: int
    layers: int = 0  # of attention, or a U-Net's levels
    heads: int = 0
    shared_bias: bool = False  # all layers weigh how two words lie alike, which is quicker
    tile_words: int = 768  # attention is quadratic, so a denser page is cut into tiles
    dropout: float = 0.1  # in the encoder-decoder, of whole channels
    # The rest choose among the papers' systems, and apply only to the kind `paper`.
    line_rows: int = CELLS_PER_LINE  # a page with less room for each line is cut into tiles
    backbone: Literal["encoder-decoder", "u-net"] = "encoder-decoder"
    reads_pieces: bool = True
    reads_characters: bool = False  # `pieces_per_word` of them, sampled evenly from a longer word
    image_scale: int = 0  # pixels of the page's image along a cell's side; 0 is no image
    item_head: Literal["heatmap", "anchors-1d", "anchors-2d", "none"] = "heatmap"


PRESETS = {
    "compact": Architecture(
        kind="compact",
        grid_rows=512,
        grid_columns=1,
        width=96,
        embedding_width=128,
        pieces_per_word=6,
        layers=4,
        heads=4,
        shared_bias=True,
    ),
    "paper": Architecture(
        kind="paper",
        grid_rows=336,
        grid_columns=256,
        width=64,
        embedding_width=768,
        pieces_per_word=12,
    ),
}

_BOTH_GRIDS = replace(PRESETS["paper"], reads_characters=True, pieces_per_word=16)
_U_NET = replace(
    _BOTH_GRIDS,
    backbone="u-net",
    grid_rows=256,
    width=32,
    embedding_width=32,
    layers=4,
    reads_pieces=False,
    item_head="none",
)
VARIANTS = {
    "chargrid": replace(_BOTH_GRIDS, reads_pieces=False),
    "both-grids": _BOTH_GRIDS,
    "with-image": replace(PRESETS["paper"], image_scale=1),
    "anchors-1d": replace(PRESETS["paper"], item_head="anchors-1d"),
    "anchors-2d": replace(PRESETS["paper"], item_head="anchors-2d"),
    "u-net-characters": _U_NET,
    "u-net-image": replace(_U_NET, reads_characters=False, image_scale=4),
    "u-net-average": replace(_U_NET, image_scale=4),
}
