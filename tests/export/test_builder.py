import pytest
import tensorrt_rtx

from tests.export.models import checkpoint_of, exported
from tokengrid.network.architecture import PRESETS
from tokengrid.serving.engine import FP16_GRAPH
from tokengrid_export.builder import EngineError, build_plan

pytestmark = pytest.mark.filterwarnings("ignore:.*no-ops in TensorRT-RTX")


def graph_of(preset):
    return (exported(preset, "tensorrt")[0] / FP16_GRAPH).read_bytes()


@pytest.mark.parametrize("preset", PRESETS)
def test_tensorrt_builds_the_graph_even_from_a_damaged_timing_cache(preset):
    graph = graph_of(preset)
    plan, timings = build_plan(tensorrt_rtx, graph, checkpoint_of(preset).architecture, b"?" * 200)
    assert len(plan) > len(graph) / 2  # it holds the weights
    assert b"????" not in timings


def test_a_graph_that_is_cut_short_is_refused():
    with pytest.raises(EngineError, match="cannot parse"):
        build_plan(tensorrt_rtx, graph_of("paper")[:5000], PRESETS["paper"], b"")


def test_profiles_that_do_not_fit_the_graph_are_refused():
    with pytest.raises(EngineError, match="could not build"):
        build_plan(tensorrt_rtx, graph_of("paper"), PRESETS["paper"], b"")
