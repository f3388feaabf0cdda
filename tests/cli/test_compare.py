"""`compare` between the shipped model and the same network with another manifest."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import typer
from msgspec.structs import replace
from typer.testing import CliRunner

from tests.printed import CHECKPOINT
from tokengrid.cli import compare
from tokengrid.errors import TokengridError
from tokengrid.network.checkpoint import Calibration, write_manifest
from tokengrid.readers import Pool
from tokengrid.training.generator import generate
from tokengrid.training.generator.pdf import to_pdf


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    """Six invoices in PDFs, one in a ZIP, and a file that is none."""
    folder = tmp_path_factory.mktemp("inbox")
    for seed in range(6):
        (folder / f"{seed}.pdf").write_bytes(to_pdf(generate(seed, "en")))
    with zipfile.ZipFile(folder / "post.zip", "w") as archive:
        archive.write(folder / "0.pdf", "a.pdf")
    (folder / "notes.txt").write_text("no invoice")
    return str(folder)


def variant(folder, schema=CHECKPOINT.schema, calibration=CHECKPOINT.calibration):
    shutil.copytree(CHECKPOINT.path, folder)
    write_manifest(folder, CHECKPOINT.architecture, schema, calibration)
    return str(folder)


def call(*arguments):
    app = typer.Typer()
    app.command()(compare.run)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_model_equals_itself_and_each_file_is_read_once(inbox, monkeypatch):
    submit, jobs = Pool.submit, []
    monkeypatch.setattr(
        Pool, "submit", lambda *given, **how: jobs.append(1) or submit(*given, **how)
    )
    done = call("default", "default", inbox, "--ocr", "never")
    assert done.exit_code == 0
    assert "7  unchanged" in done.stdout
    assert "notes.txt" in done.stderr
    assert len(jobs) == 9  # eight files, and the member of one


def test_a_booked_value_that_changes_unseen_comes_first_and_fails_the_gate(inbox, tmp_path):
    swap = {"vendor_name": "buyer_name", "buyer_name": "vendor_name"}
    fields = {swap.get(name, name): kind for name, kind in CHECKPOINT.schema.fields.items()}
    cocksure = Calibration(1, 20)
    new = variant(tmp_path / "new", replace(CHECKPOINT.schema, fields=fields), cocksure)
    done = call("default", new, inbox, "--out", tmp_path / "changes.json")
    report = json.loads((tmp_path / "changes.json").read_bytes())
    assert done.exit_code == 1
    assert done.stdout.startswith("unreviewed: ")
    assert "unreviewed" in report["exceeded"]
    assert report["changes"][0]["differences"][0]["field"] == "vendor_name"
    assert report["fields"]["vendor_name"] >= report["counts"]["unreviewed"] > 0


def test_more_review_fails_the_gate_only_beyond_its_limit(inbox, tmp_path):
    timid = variant(tmp_path / "timid", calibration=Calibration(1, -20))
    done = call("default", timid, inbox)
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "Beyond the limits: held")
    assert call("default", timid, inbox, "--max-held", "100%").exit_code == 0
    assert "Beyond the limits: released" in call(timid, "default", inbox).stdout


def test_a_wrong_call_or_nothing_to_compare_is_an_error_and_not_a_pass(inbox):
    for arguments, cause in (
        ([Path(inbox, "notes.txt")], "nothing was compared"),
        ([inbox, "--max-held", "0.5"], "--max-held takes a number of invoices or a share"),
        ([inbox, "--out", Path(inbox, "0.pdf")], "exists"),
        ([inbox, "--out", Path(inbox, "0.pdf"), "--overwrite"], "is an input"),
    ):
        with pytest.raises(TokengridError, match=cause):
            call("default", "default", *arguments)


def test_it_needs_no_torch():
    check = "import sys, tokengrid.cli.compare; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
