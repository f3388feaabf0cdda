import copy
import json
import re
import string

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from benchmarks import cache, papers
from benchmarks.study import pages, runs
from benchmarks.study.boxes import box_iou
from benchmarks.study.invoices import PAGE_LINES, crop
from benchmarks.study.systems import SYSTEMS, U_NETS, Scale
from tokengrid.document import Page, Word
from tokengrid.network.checkpoint import WEIGHTS
from tokengrid.network.pytorch import build_network
from tokengrid.training.learning.trainer import Trainer


def test_box_iou_takes_the_surest_patch_and_the_true_box_that_fits_it_best():
    mask = np.zeros((10, 10), np.float32)
    mask[1:3, 1:5], mask[2, 2], mask[3, 1] = 0.5, 0.8, 0.3
    mask[6:, :] = 0.7
    assert box_iou(mask, [(6, 10, 0, 10), (1, 3, 3, 7)]) == pytest.approx(4 / 12)
    assert box_iou(mask, [(6, 10, 0, 10)]) == 0


def test_cropping_sets_lines_at_one_pitch_and_runs_on_to_a_further_page():
    boxes = [(50, 300, 90, 320), (20, 100, 60, 107.2), (20, 114, 40, 121.2), (70, 112, 80, 119.2)]
    [page] = crop(Page(600, 800, [Word("a", box) for box in boxes]))
    moved = [(30, 30, 70, 39), (0, 0, 40, 7.2), (0, 10, 20, 17.2), (50, 10, 60, 17.2)]
    assert [word.box for word in page.words] == moved
    assert (page.width, page.height) == pytest.approx((70, 10 * PAGE_LINES))
    lines = [Word("a", (0, 12 * k, 9, 12 * k + 10)) for k in range(PAGE_LINES + 1)]
    assert [len(page.words) for page in crop(Page(600, 800, lines))] == [PAGE_LINES, 1]


@pytest.fixture
def offline(tmp_path, monkeypatch):
    torch.manual_seed(0)
    pieces = ["[UNK]", *(start + c for start in ("", "##") for c in string.printable.strip())]
    vectors = dict(zip(pieces, torch.randn(len(pieces), 768), strict=True))
    monkeypatch.setattr(cache, "FOLDER", tmp_path)
    monkeypatch.setattr(pages, "download_bert", lambda: vectors)
    monkeypatch.setattr(torch, "set_flush_denormal", bool)  # it would outlast the test
    yield
    pages.vocabulary.cache_clear()


def test_a_cropped_invoice_is_one_tile_in_every_system(offline):
    for system in SYSTEMS.values():
        architecture = Scale().architecture(system.preset)
        assert len(list(pages.tiles(architecture, system.schema, "test", 4))) == 4


@pytest.mark.parametrize("name", ["tokengrid", "chargrid", "anchors-1d", "anchors-2d", *U_NETS])
def test_each_system_learns_a_handful_of_pages_with_their_rows(name, offline):
    system, scale = SYSTEMS[name], Scale(width=12, learning_rate=0.02)
    architecture, schema = scale.architecture(system.preset), system.schema
    tiles = list(pages.tiles(architecture, schema, "test", 4))
    samples = [sample for _, sample in tiles]
    vectors = pages.piece_vectors(architecture, samples)
    network = build_network(architecture, len(vectors), len(schema.tags))
    network.pieces.weight.copy_(vectors)
    trainer = Trainer(network, architecture, scale.recipe(system), len(schema.tags))

    def weakest_measure():
        found = runs.score(copy.deepcopy(network).cpu().eval(), architecture, schema, tiles).voted
        return min(found.macro_f1, 1 if name in U_NETS else found.mean_coverage)

    assert weakest_measure() < 0.1
    for step in range(400):
        trainer.step(samples, 0.5 + step / 800)
        if step % 20 == 19 and weakest_measure() > 0.95:
            break
    assert weakest_measure() > 0.95


def test_the_command_fills_its_tables_and_keeps_finished_runs(offline, monkeypatch, capsys):
    def save(path, network, *_):  # an export takes seconds, and other tests make it
        path.mkdir()
        save_file({k: v.contiguous() for k, v in network.state_dict().items()}, path / WEIGHTS)

    monkeypatch.setattr(runs, "save_checkpoint", save)
    sizes = {"pages": 2, "test_invoices": 2, "width": 4, "threads": torch.get_num_threads()}
    papers.main(2, ["tokengrid", "plate-iq"], **sizes)
    tables = capsys.readouterr().out
    assert re.search(r"\| tokengrid +\| +2 \| +8 \| +\S+ ± \S+ \(88.31\)", tables)
    assert re.search(r"\| u-net-average +\| +2 \| +0 \| +\S+ ± ", tables)
    papers.main(2, ["tokengrid"], **sizes, as_json=True)
    printed = capsys.readouterr()
    lines = list(map(json.loads, printed.out.splitlines()))
    assert (len(lines), lines[0]["system"], printed.err) == (8, "tokengrid", "")
    assert all(0 <= line[name] <= 1 for line in lines for name in ("ter", "macro_f1", "coverage"))
