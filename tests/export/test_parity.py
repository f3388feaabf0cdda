from types import SimpleNamespace

import numpy as np
import pytest

from tokengrid.features.tensors import Prediction
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.runtimes.cpu import CpuRuntime
from tokengrid_export.parity import Agreement, Gate, ParityError, load_gate
from tokengrid_export.reference import sample_documents

CHECKPOINT = load_checkpoint()


@pytest.fixture(scope="module")
def runtime():
    return CpuRuntime(CHECKPOINT, 1)


@pytest.fixture(scope="module")
def gate(runtime):
    return Gate(CHECKPOINT, sample_documents(12), runtime)


def altered(runtime, tags=lambda tags: tags, rows=lambda rows: rows):
    def run(features):
        prediction = runtime.run(features)
        return Prediction(tags(prediction.probabilities), rows(prediction.heatmaps))

    return SimpleNamespace(name="altered", run=run)


def test_the_bar_is_995_in_a_thousand():
    assert Agreement(995, 1000).is_enough
    assert not Agreement(994, 1000).is_enough


def test_one_word_in_a_hundred_fails_and_the_message_says_by_how_much(gate, runtime):
    def mistag(tags):
        tags[::100] = np.roll(tags[::100], 1, axis=1)
        return tags

    with pytest.raises(ParityError, match=r"altered: [\d,]+ of [\d,]+ \(9[89]\.\d\d%\) word tags"):
        gate.check(altered(runtime, tags=mistag))


def test_merged_line_items_fail_though_every_tag_is_equal(gate, runtime):
    with pytest.raises(ParityError, match=r"\(100.00%\) word tags"):
        gate.check(altered(runtime, rows=np.ones_like))


def test_nan_fails_even_where_no_value_depends_on_it(gate, runtime):
    def last_cell(rows):
        rows[0, -1] = np.nan
        return rows

    with pytest.raises(ParityError, match="NaN"):
        gate.check(altered(runtime, rows=last_cell))


def test_a_stored_gate_expects_the_same(gate, runtime, tmp_path):
    (tmp_path / "samples").write_bytes(gate.to_bytes())
    parity = load_gate(CHECKPOINT, tmp_path / "samples").check(runtime)
    assert parity == gate.check(runtime)
    assert parity.largest_difference == 0
    assert parity.values.total > 30


def test_samples_that_are_cut_short_are_named(gate, tmp_path):
    (tmp_path / "samples").write_bytes(gate.to_bytes()[:-9])
    with pytest.raises(ParityError, match=r"samples.*export again"):
        load_gate(CHECKPOINT, tmp_path / "samples")


def test_outputs_of_other_documents_are_refused():
    outputs = Prediction(np.zeros((1, len(CHECKPOINT.schema.tags))), np.zeros((1, 512)))
    with pytest.raises(ParityError, match="do not fit"):
        Gate(CHECKPOINT, sample_documents(1), outputs)
