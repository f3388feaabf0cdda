import torch

from benchmarks.peers import WINDOW, DensePaper, LayoutLm, layoutlm_windows, random_paper
from tests.export.models import SMALL_PAPER
from tests.runtimes.capture import run_as_if_captured
from tokengrid.document import Page, Word
from tokengrid.features.encoding import Encoder
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.network.chunks import pad_chunk
from tokengrid.runtimes.pytorch import as_tensors
from tokengrid_export.reference import sample_documents


def page(words):
    return Page(500, 800, [Word("word", (-5, 400, 250, 900))] * words)


def test_windows_cover_every_piece_once_and_no_two_pages_share_one():
    ids, boxes, mask = layoutlm_windows([page(255), page(256), page(0)], lambda text: [7, 7])
    assert mask.sum(1).tolist() == [WINDOW, WINDOW, 4]
    assert (ids == 7).sum() == 2 * (255 + 256)
    assert boxes[0, 1].tolist() == [0, 500, 500, 1000]


def test_layoutlm_has_the_size_of_the_base_model_and_can_be_captured():
    with torch.device("meta"):
        peer = LayoutLm(tags=5).half()
    assert round(sum(p.numel() for p in peer.parameters()) / 1e6) == 113
    [tags] = run_as_if_captured(peer, layoutlm_windows([page(3)], lambda text: [7]))
    assert tags.shape == (1, WINDOW, 5)


@torch.no_grad()
def test_the_dense_peer_computes_what_the_served_network_does():
    torch.manual_seed(0)
    tokenizer = load_checkpoint().tokenizer()
    features = Encoder(tokenizer, SMALL_PAPER).encode(sample_documents(1)[0]).features
    chunk = pad_chunk(SMALL_PAPER, features, features.tiles()[:1], (1, SMALL_PAPER.tile_words))
    ids, geometry, grid = as_tensors(chunk)
    network = random_paper(SMALL_PAPER, tokenizer.get_vocab_size(), tags=5)
    peer = DensePaper(network)
    pixels, heatmaps = peer(peer.paint(ids, grid))
    pooled = network.pool(pixels.flatten(2).transpose(1, 2), geometry)
    torch.testing.assert_close((pooled, heatmaps), network(ids, geometry, grid), atol=1e-4, rtol=0)
