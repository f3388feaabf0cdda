"""What release 0.1.0 wrote, in `0.1.0/`, opens whole. Of its checkpoint, weights are not kept."""

import json
import re
import shutil
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from tokengrid import Extractor, Hints
from tokengrid.batch.journal import read_outcomes
from tokengrid.decoding.review import recheck
from tokengrid.network.checkpoint import MANIFEST, load_checkpoint
from tokengrid.network.pytorch import build_network
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.evaluation.report import read_evaluation
from tokengrid.training.example import read_examples
from tokengrid.training.labels.folder import read_folder
from tokengrid.training.labels.schema_file import SchemaFile

STORED = Path(__file__).with_name("0.1.0")


def holds(opened, stored):
    """Whether all that was stored is still there. Keys may have been added."""
    if isinstance(stored, dict):
        return all(key in opened and holds(opened[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(opened) == len(stored) and all(map(holds, opened, stored))
    return opened == stored


@pytest.mark.parametrize(
    ("name", "read"), [("results.jsonl", read_outcomes), ("corpus.jsonl", read_examples)]
)
def test_lines_keep_every_value(name, read):
    stored = [json.loads(line) for line in (STORED / name).read_bytes().splitlines()]
    assert holds(msgspec.to_builtins(list(read(STORED / name))), stored)


def test_an_evaluation_report_keeps_every_value():
    path = STORED / "report.json"
    assert holds(msgspec.to_builtins(read_evaluation(path)), json.loads(path.read_bytes()))


def test_a_saved_document_is_extracted():
    [result] = Extractor().extract_file(STORED / "document.json")
    assert result.fields["total"].value == "3836.40"


def test_a_label_is_read(tmp_path):
    for folder, name in (("labels", "label.json"), ("documents", "document.json")):
        (tmp_path / folder).mkdir()
        shutil.copy(STORED / name, tmp_path / folder / "a.json")
    [(_, label)] = read_folder(tmp_path, SchemaFile(DEFAULT_SCHEMA), None, Hints()).labelled
    assert (label.fields["total"], label.fields["due_date"]) == (["75.33"], [])
    assert label.line_items[0]["unit_price"] == ["9.30"]


def test_a_checkpoint_with_its_own_schema_has_its_network_and_is_reviewed(tmp_path):
    shipped = load_checkpoint().path
    folder = shutil.copytree(shipped, tmp_path / "model")
    manifest = (STORED / MANIFEST).read_text()
    for name, digest in json.loads((shipped / MANIFEST).read_bytes())["sha256"].items():
        manifest = re.sub(f'(?<="{name}": ")\\w+', digest, manifest)
    (folder / MANIFEST).write_text(manifest)
    checkpoint = load_checkpoint(folder)

    shapes = json.loads((STORED / "weight_shapes.json").read_bytes())
    tags = len(checkpoint.schema.tags)
    network = build_network(checkpoint.architecture, shapes["pieces.weight"][0], tags)
    assert {name: list(one.shape) for name, one in network.state_dict().items()} == shapes
    *_, result = read_outcomes(STORED / "results.jsonl")
    reasons = recheck(replace(result, schema=checkpoint.schema, fields={})).review_reasons
    assert {"missing:supplier", "missing:issued", "missing:total"} < set(reasons)
