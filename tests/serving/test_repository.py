"""`python -m tests.serving.test_repository` writes `model_repository/` again."""

import shutil
from pathlib import Path

import pytest
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.serving import staging
from tokengrid.serving.config import STEPS, instance_counts
from tokengrid.serving.repository import CHECKPOINT, RepositoryError, write_models, write_repository
from tokengrid.serving.settings import Settings

IN_TREE = Path(__file__).parents[2] / "model_repository"


def contents(folder):
    files = (p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def read_config(repository, model):
    return text_format.Parse((repository / model / "config.pbtxt").read_text(), ModelConfig())


def write_without_weights(out):
    write_models(load_checkpoint(), out, DEFAULT, "cpu")


@pytest.fixture
def exported(tmp_path):
    write_repository(load_checkpoint(), tmp_path / "out")
    return tmp_path / "out"


def test_the_repository_in_the_tree_is_the_generated_one(tmp_path):
    write_without_weights(tmp_path)
    assert contents(IN_TREE) == contents(tmp_path), __doc__


def test_a_repository_holds_its_checkpoint_and_no_path_of_this_machine(exported):
    assert load_checkpoint(exported / CHECKPOINT).hash == load_checkpoint().hash
    for step in STEPS:
        assert read_config(exported, step).parameters["checkpoint"].string_value == CHECKPOINT


def test_an_earlier_export_is_replaced_even_from_its_own_checkpoint(exported):
    before = contents(exported)
    (exported / "decode/config.pbtxt").write_text("stale")
    write_repository(load_checkpoint(exported / CHECKPOINT), exported)
    assert contents(exported) == before
    assert list(exported.parent.iterdir()) == [exported]


def test_a_foreign_folder_is_left_as_it_is(tmp_path):
    (tmp_path / "network").mkdir()
    (tmp_path / "network/notes.txt").write_text("mine")
    with pytest.raises(RepositoryError, match="holds network"):
        write_repository(load_checkpoint(), tmp_path)
    assert contents(tmp_path) == {"network/notes.txt": b"mine"}


def test_a_model_added_to_an_export_is_not_deleted(exported):
    (exported / "my_model").mkdir()
    with pytest.raises(RepositoryError, match="holds my_model"):
        write_repository(load_checkpoint(), exported)


def test_a_file_in_the_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(RepositoryError, match="out: Not a directory"):
        write_repository(load_checkpoint(), tmp_path / "out")


@pytest.mark.parametrize("cores", [1, 6, 16])
def test_beside_a_gpu_the_cores_are_the_limit_and_no_steps_processes(cores):
    counts, page_ms = instance_counts("tensorrt", cores), {"preprocess": 0.2, "decode": 0.4}
    for step, step_ms in page_ms.items():
        assert counts[step] / step_ms >= cores / sum(page_ms.values())


def test_instance_counts_follow_the_cores_unless_a_config_sets_one(exported, tmp_path, monkeypatch):
    config = read_config(exported, "decode")
    config.instance_group[0].count = 7
    (exported / "decode/config.pbtxt").write_text(str(config))
    monkeypatch.setattr(staging, "usable_cores", lambda: 24)
    staging.stage_repository(Settings(repository=exported), tmp_path / "staged")
    counts = {s: read_config(tmp_path / "staged", s).instance_group[0].count for s in STEPS}
    assert counts == instance_counts("cpu", 24) | {"decode": 7}
    assert counts["preprocess"] > 1


def test_a_folder_that_is_no_repository_is_not_served(tmp_path):
    with pytest.raises(RepositoryError, match="tokengrid export"):
        staging.stage_repository(Settings(repository=tmp_path), tmp_path / "staged")


if __name__ == "__main__":
    shutil.rmtree(IN_TREE, ignore_errors=True)
    write_without_weights(IN_TREE)
