import pytest
import torch
import torch.nn.functional as F
from msgspec.structs import replace
from torch import nn

from tests.printed import CHECKPOINT, typeset
from tokengrid.features.encoding import Encoder
from tokengrid.features.lexicon import CHARACTER_CLASSES
from tokengrid.features.tensors import Features, Geometry
from tokengrid.network.architecture import PRESETS, VARIANTS
from tokengrid.network.chunks import pad_chunk
from tokengrid.network.pytorch import build_network
from tokengrid.training.generator import generate

PAPER = PRESETS["paper"]
TOKENIZER = CHECKPOINT.tokenizer()


def inputs(architecture, seeds):
    encoder = Encoder(TOKENIZER, architecture)
    features = Features.join([encoder.encode(generate(seed).document).features for seed in seeds])
    tiles = features.tiles()[: len(seeds)]
    chunk = pad_chunk(architecture, features, tiles, (len(tiles), features.sizes.max()))
    return [torch.from_numpy(array) for array in chunk.values()]


def trained_millions(module):
    return sum(p.numel() for p in module.parameters() if p.requires_grad) / 1e6


def test_the_parameter_counts_are_the_papers():
    with torch.device("meta"):
        network = build_network(PAPER, vocabulary=119_547, tags=13)
    assert trained_millions(network) == pytest.approx(20.5, abs=0.05)
    assert trained_millions(network.heatmap) == pytest.approx(1.56, abs=0.01)


def item_branch(architecture):
    """Its millions of parameters, and billions of multiply-adds for a page.

    The paper's figures come out if a transposed convolution is counted at its output's size.
    """
    products = []
    with torch.device("meta"):
        network = build_network(architecture, vocabulary=2, tags=13)
        for layer in network.heatmap.modules():
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                layer.register_forward_hook(
                    lambda layer, _, out: products.append(layer.weight.numel() * out[0, 0].numel())
                )
        network.after_first(torch.empty(1, 64, 168, 128))
    return trained_millions(network.heatmap), sum(products) / 1e9


def test_the_line_item_branches_have_the_papers_parameters_and_operations():
    assert item_branch(PAPER) == pytest.approx((1.56, 0.15), abs=0.01)
    assert item_branch(VARIANTS["anchors-1d"]) == pytest.approx((1.56, 0.15), abs=0.01)
    # The paper does not say how many anchors its last layer has.
    assert item_branch(VARIANTS["anchors-2d"]) == pytest.approx((3.62, 39.8), rel=0.015)


@torch.no_grad()
def test_both_grids_hold_each_cells_piece_beside_its_one_hot_character():
    # A character is one cell wide here, and the word starts in cell 2.
    architecture = replace(VARIANTS["both-grids"], grid_columns=120, width=2, embedding_width=1)
    features = Encoder(TOKENIZER, architecture).encode(typeset("aA,ä,Ж")[0]).features
    chunk = pad_chunk(architecture, features, features.tiles(), (1, 1))
    ids, _, grid = map(torch.from_numpy, chunk.values())
    network = build_network(architecture, TOKENIZER.get_vocab_size(), tags=2)
    network.pieces.weight.normal_()
    slots = torch.cat([network.pieces(ids[0, :, :16]), network.one_hot_characters(ids)], dim=-1)
    dense = F.pad(slots[0], (0, 0, 1, 0))[grid[0]].permute(2, 0, 1)
    assert dense.shape == (1 + CHARACTER_CLASSES, 336, 120)
    torch.testing.assert_close(network.first_convolution(ids, grid)[0], network.first(dense))

    line = dense[1:, 10]
    assert line.sum(0)[:10].tolist() == [0, 0, 1, 1, 1, 1, 1, 1, 0, 0]
    small, capital, comma, accented, second_comma, unknown = line.argmax(0)[2:8].tolist()
    assert (accented, second_comma, unknown) == (small, comma, 0)
    assert len({small, capital, comma, unknown}) == 4


@torch.no_grad()
def test_the_folded_input_equals_the_convolution_of_the_dense_768_channel_grid():
    torch.manual_seed(0)
    narrow = replace(PAPER, width=4)
    network = build_network(narrow, TOKENIZER.get_vocab_size(), tags=13)
    network.pieces.weight.normal_()
    ids, _, grid = inputs(narrow, [0, 1])
    folded = network.first_convolution(ids, grid)
    for tile in range(2):
        vectors = network.pieces(ids[tile, :, : PAPER.pieces_per_word].flatten())
        dense = F.pad(vectors, (0, 0, 1, 0))[grid[tile]].permute(2, 0, 1)
        assert dense.shape == (768, 336, 256)
        torch.testing.assert_close(folded[tile], network.first(dense), atol=1e-4, rtol=0)


def test_a_words_probabilities_are_the_mean_over_its_rectangle():
    torch.manual_seed(0)
    network = build_network(replace(PAPER, width=2), vocabulary=2, tags=3)
    _, geometry, _ = inputs(PAPER, [0])
    pixels = torch.rand(1, 336, 256, 3)
    pooled = network.pool(pixels.flatten(1, 2), geometry)
    for word in (0, 7):
        top, bottom, left, right = geometry[0, word, : Geometry.RIGHT + 1].int()
        torch.testing.assert_close(pooled[0, word], pixels[0, top:bottom, left:right].mean((0, 1)))
