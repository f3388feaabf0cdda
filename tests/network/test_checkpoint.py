import json
import shutil

import pytest

from tokengrid.errors import CheckpointError
from tokengrid.network.checkpoint import MANIFEST, WEIGHTS, load_checkpoint
from tokengrid.schema import DEFAULT_SCHEMA


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(load_checkpoint().path, tmp_path / "modèle")


def test_the_shipped_model_has_the_default_schema_and_is_under_25_mb():
    checkpoint = load_checkpoint()
    assert checkpoint.schema == DEFAULT_SCHEMA
    assert sum(file.stat().st_size for file in checkpoint.path.iterdir()) < 25e6


def test_a_copy_has_the_same_hash(copy):
    assert load_checkpoint(copy).hash == load_checkpoint().hash


def test_damaged_weights_are_named(copy):
    (copy / WEIGHTS).write_bytes((copy / WEIGHTS).read_bytes()[:-1])
    with pytest.raises(CheckpointError, match=f"{WEIGHTS} is damaged"):
        load_checkpoint(copy)


def test_a_later_format_asks_for_an_upgrade(copy):
    (copy / MANIFEST).write_text(json.dumps({"format_version": 3}))
    with pytest.raises(CheckpointError, match=r"format version 3.*upgrade"):
        load_checkpoint(copy)


def test_a_folder_that_is_no_checkpoint_is_named(tmp_path):
    with pytest.raises(CheckpointError, match="is no checkpoint"):
        load_checkpoint(tmp_path)
