"""Every system of the two papers learns, and gives its answer the way that it is run."""

from dataclasses import replace
from random import Random

import msgspec
import pytest

from tests.printed import values
from tests.serving.calls import connect, infer
from tests.training.systems import EXAMPLE, ITEMS, QUICK, SCHEMA, System, tiny, trained
from tokengrid.errors import CheckpointError
from tokengrid.extractor import Extractor
from tokengrid.images import ImageExtractor
from tokengrid.network.architecture import VARIANTS
from tokengrid.network.pytorch.half import to_half
from tokengrid.network.pytorch.storage import save_checkpoint
from tokengrid.serving.launcher import Server, Settings
from tokengrid.training.learning.loss import Objective
from tokengrid.training.pretraining.pictures import draw_pages
from tokengrid_export.exporter import export
from tokengrid_export.reference import ReferenceRuntime


def saved(architecture, path):
    system = trained(architecture)
    return save_checkpoint(path, system.network, system.tokenizer, architecture, SCHEMA)


@pytest.mark.parametrize("name", ["paper", *VARIANTS])
def test_each_variant_learns_the_tags_and_with_a_head_for_them_the_rows(name):
    assert not System(tiny(name)).knows_the_page()
    assert trained(tiny(name)).knows_the_page()


@pytest.mark.parametrize("objective", [Objective(dice=False), Objective(heatmap="mse")], ids=str)
def test_each_loss_teaches_the_tags_and_the_rows(objective):
    assert trained(tiny("paper"), replace(QUICK, objective=objective)).knows_the_page()


@pytest.mark.parametrize("name", [name for name in VARIANTS if not VARIANTS[name].image_scale])
def test_each_variant_that_a_gpu_may_serve_gives_the_same_tags_in_fp16(name):
    system = trained(tiny(name))
    half = to_half(system.network).cpu()
    runtime = ReferenceRuntime("test", half, system.architecture, len(SCHEMA.tags))
    tags = runtime.run(system.encoded.features).probabilities.argmax(1)
    assert tags.tolist() == system.samples[0].tags.tolist()


# An export takes seconds, so inputs and heads, which share no code, are paired.
@pytest.mark.parametrize(
    "architecture",
    [
        pytest.param(tiny("both-grids", item_head="anchors-1d"), id="both-grids, anchors-1d"),
        pytest.param(
            tiny("chargrid", item_head="anchors-2d"),
            id="chargrid, anchors-2d",
            marks=pytest.mark.cluster,
        ),
        pytest.param(tiny("u-net-characters"), id="u-net-characters", marks=pytest.mark.cluster),
    ],
)
def test_a_variant_that_needs_only_words_exports_and_answers_through_triton(architecture, tmp_path):
    export(saved(architecture, tmp_path / "model"), "cpu", tmp_path / "repository", 2, print)
    settings = Settings(repository=tmp_path / "repository", max_wait_s=60)
    with Server(settings) as server, connect(server.grpc_address) as client:
        [result] = infer(client, [msgspec.json.encode(EXAMPLE.document)])
    assert result["fields"]["total"]["value"] == "9.50"
    assert [{k: cell["value"] for k, cell in row.items()} for row in result["line_items"]] == ITEMS


@pytest.mark.parametrize("name", ["with-image", "u-net-average"])
def test_a_variant_that_needs_the_image_runs_embedded_and_says_so_elsewhere(name, tmp_path):
    checkpoint = saved(tiny(name), tmp_path / "model")
    result = ImageExtractor(checkpoint.path).extract(
        EXAMPLE.document, draw_pages(EXAMPLE, Random(0))
    )
    assert values(result.fields) == {"total": "9.50"}
    assert list(map(values, result.line_items)) == ITEMS
    with pytest.raises(CheckpointError, match="ImageExtractor"):
        Extractor(checkpoint.path, "cpu")
    with pytest.raises(CheckpointError, match="ImageExtractor"):
        export(checkpoint, "cpu", tmp_path / "repository", 1, print)
