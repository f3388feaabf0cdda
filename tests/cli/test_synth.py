import json
import sys

import pytest

from tokengrid.cli import main
from tokengrid.document import parse_document
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.generator import generate
from tokengrid.training.generator.pdf import to_pdf


@pytest.fixture
def synth(monkeypatch, capsys):
    def run(out, *options):
        monkeypatch.setattr(sys, "argv", ["tokengrid", "synth", "--out", str(out), *options])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr().err

    return run


def test_pdfs_are_written_with_a_label_each(synth, tmp_path):
    assert synth(tmp_path, "--count", "2", "--seed", "7", "--language", "en")[0] == 0
    assert sorted(path.name for path in tmp_path.glob("*/*")) == [
        f"invoice-00000{seed}.{suffix}" for seed in (7, 8) for suffix in ("json", "pdf")
    ]
    example = generate(8, "en")
    assert (tmp_path / "documents/invoice-000008.pdf").read_bytes() == to_pdf(example)
    label = json.loads((tmp_path / "labels/invoice-000008.json").read_bytes())
    assert label["format_version"] == 1
    assert list(label["fields"]) == list(DEFAULT_SCHEMA.fields)
    given = [
        {name: values[0] for name, values in table.items() if values}
        for table in (label["fields"], *label["line_items"])
    ]
    assert given == [example.fields, *example.line_items]


def test_json_documents_are_valid_input(synth, tmp_path):
    assert synth(tmp_path, "--count", "1", "--format", "json")[0] == 0
    written = (tmp_path / "documents/invoice-000000.json").read_bytes()
    assert parse_document(written) == generate(0).document


def test_an_unknown_language_is_refused_before_anything_is_written(synth, tmp_path):
    code, message = synth(tmp_path, "--count", "1", "--language", "xx")
    assert (code, list(tmp_path.iterdir())) == (2, [])
    assert "no such language: xx; choose from" in message


def test_a_folder_that_already_has_labels_is_left_alone(synth, tmp_path):
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels/invoice-000000.json").write_text("mine")
    code, message = synth(tmp_path, "--count", "1")
    assert (code, (tmp_path / "labels/invoice-000000.json").read_text()) == (2, "mine")
    assert "labels is not empty" in message


def test_a_path_that_cannot_be_a_folder_is_named(synth, tmp_path):
    (tmp_path / "file").touch()
    code, message = synth(tmp_path / "file", "--count", "1")
    assert code == 2
    assert f"cannot write to {tmp_path / 'file'}" in message
