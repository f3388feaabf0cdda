"""The instruments of the CPU benchmarks. LayoutLM needs a download, so it is not run here."""

from itertools import cycle

import msgspec
import pytest
import torch

from benchmarks import cache, scaling, served
from benchmarks.floor import count_gflop, network_gflop
from benchmarks.pages import representatives
from benchmarks.throughput import Benchmark
from tokengrid.document import Document, Page, Word
from tokengrid.network.checkpoint import load_checkpoint


def page(words):
    boxes = [(50 * (i % 10), 14 * (i // 10)) for i in range(words)]
    return Page(595, 842, [Word("Total", (x, y, x + 40, y + 10)) for x, y in boxes])


def test_cpu_time_is_told_apart_by_process(server):
    payloads = [msgspec.json.encode(Document([page(200)]))]
    with served.load_on(server, payloads, documents_per_request=2) as load:
        _, cpu_ms = served.at_capacity(server, load, seconds=0.1)
    assert list(cpu_ms) == ["client", "Triton", "admit", "preprocess", "network", "decode"]
    assert cpu_ms["network"] > cpu_ms["admit"]
    used = served.memory(server)
    assert 0 < used.pss < used.rss


def test_the_steps_and_the_floor_are_printed_as_tables():
    benchmark = Benchmark(load_checkpoint(), [Document([page(20)])], 0.1, 1, 1, None, cores=1)
    assert "| network " in "".join(benchmark.steps())
    assert "| Tokengrid through Triton " in "".join(benchmark.floor())


def test_attention_is_among_the_counted_operations():
    words = torch.ones(1, 1, 100, 10)
    attend = torch.nn.functional.scaled_dot_product_attention
    assert count_gflop(lambda: attend(words, words, words)) == 2 * 2 * 100 * 100 * 10 / 1e9
    sparse, dense = (network_gflop(load_checkpoint(), [page(words)]) for words in (100, 500))
    assert 0 < sparse < dense


def test_representatives_span_the_densities_from_the_densest_down():
    documents = [Document([page(words)]) for words in range(91)]
    assert [len(page.words) for page in representatives(documents, 3)] == [75, 45, 15]


@pytest.mark.parametrize("words", [20, 5000])
def test_a_poster_has_just_the_words_asked_for_and_all_on_the_page(words):
    poster = scaling._with_words(words, cycle([page(180)]))
    assert len(poster.words) == words
    assert all(w.box[2] <= poster.width and w.box[3] <= poster.height for w in poster.words)


def test_an_artefact_is_made_once_and_an_interrupted_one_is_not_kept(tmp_path, monkeypatch):
    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setattr(cache, "FOLDER", tmp_path)
    with pytest.raises(KeyboardInterrupt):
        cache.cached("graph", interrupted)
    assert cache.cached("graph", lambda path: path.write_text("whole")).read_text() == "whole"
    assert cache.cached("graph", interrupted).read_text() == "whole"
