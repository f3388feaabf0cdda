"""`train` and `evaluate` as users run them, along the walk in docs/training.md."""

import csv
import json
import re
import shlex
import subprocess
from contextlib import chdir
from datetime import date
from pathlib import Path

import msgspec
import pytest
import typer
from typer.testing import CliRunner

from tests.serving.processes import TOKENGRID, Serve
from tokengrid.cli import evaluate, train
from tokengrid.errors import TokengridError
from tokengrid.extractor import Extractor
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.review.changes import Confirm, SetField
from tokengrid.review.corrections import Corrections
from tokengrid.review.keys import key_of
from tokengrid.training.generator import generate
from tokengrid.training.generator.pdf import to_pdf

DOCS = (Path(__file__).parents[2] / "docs" / "training.md").read_text("utf-8")
SHEET, SCHEMA, COMMANDS = (
    re.search(f"```{language}\n(.*?)```", DOCS, re.DOTALL)[1] for language in ("csv", "toml", "sh")
)
DRY_RUN, TRAIN, EVALUATE, SERVE, EXTRACT = (
    shlex.split(line, comments=True)[2:] for line in COMMANDS.splitlines()
)


def book(folder, seeds):
    """PDFs, and a spreadsheet with the headings and the spelling of the one in the docs."""
    (folder / "documents").mkdir(parents=True)
    with (folder / "booked.csv").open("w", encoding="utf-8", newline="") as file:
        sheet = csv.writer(file, delimiter=";")
        sheet.writerow(SHEET.splitlines()[0].split(";"))
        for seed in seeds:
            example = generate(seed, "en")
            (folder / "documents" / f"{seed}.pdf").write_bytes(to_pdf(example))
            names = ("vendor_name", "invoice_number", "invoice_date", "buyer_name", "total")
            vendor, number, day, buyer, total = (example.fields.get(name, "-") for name in names)
            day = day if day == "-" else f"{date.fromisoformat(day):%d.%m.%Y}"
            header = [f"{seed}.pdf", vendor, number, day, buyer, total.replace(".", ",")]
            for item in example.line_items or [{}]:
                amount = item.get("amount", "-").replace(".", ",")
                sheet.writerow([*header, item.get("description", "-"), amount])


def call(command, *arguments):
    app = typer.Typer()
    app.command()(command.run)
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("walk")):
        book(Path("invoices"), range(30))
        book(Path("held-out"), range(30, 40))
        Path("schema.toml").write_text(SCHEMA)
        yield


@pytest.fixture(scope="module")
def log():
    """Trains, with a small budget in pages beside the one in minutes."""
    done = call(train, *TRAIN, "--pages", "480")
    assert done.exit_code == 0
    return done.stderr


def test_a_dry_run_gives_the_share_placed_and_writes_nothing():
    before = set(Path().iterdir())
    done = call(train, *DRY_RUN)
    shares = dict(re.findall(r"^(\S+) +\d+ +\d+ +([\d.]+)%", done.stdout, re.MULTILINE))
    assert len(shares) == 8
    assert float(shares["all"]) > 95
    assert (done.exit_code, set(Path().iterdir())) == (0, before)


def test_a_dry_run_passes_a_ledger_with_further_columns_and_totals():
    Path("ledger.csv").write_text("file,total,Account\n0.pdf,1,4400\nTotal,1,\n")
    done = call(train, "invoices", "--labels", "ledger.csv", "--dry-run")
    assert done.exit_code == 0
    assert "passing over the column 'Account'" in done.stderr
    assert "row 3 is left out as a row of totals" in done.stderr


def test_a_dry_run_fails_where_a_label_has_no_document():
    Path("stray.csv").write_text("file,total\n0.pdf,1\nlost.pdf,2\n")
    done = call(train, "invoices", "--labels", "stray.csv", "--dry-run")
    assert done.exit_code == 1
    assert "stray.csv, row 3: there is no document 'lost.pdf'" in done.stderr


def test_training_validates_on_other_vendors_and_leaves_a_checkpoint_with_its_curves(log):
    assert "3 documents of 3 vendors not trained on" in log
    assert f"Wrote model {load_checkpoint('my-model').hash}" in log
    with Path("my-model/history.csv").open() as file:
        reports = list(csv.DictReader(file))
    assert float(reports[-1]["loss"]) < float(reports[1]["loss"])
    assert "<svg" in Path("my-model/curves.svg").read_text()
    assert not Path("my-model.unfinished").exists()


def test_training_says_what_it_gained_and_lost(log):
    groups = json.loads(Path("my-model/effects.json").read_bytes())["groups"]
    assert list(groups) == ["trained on", "validation", "other layouts"]
    before, after = groups["trained on"]["fields_f1"]
    assert groups["trained on"]["mended"] > groups["trained on"]["broken"]
    assert f"{before:.3f} -> {after:.3f}" in log
    assert groups["other layouts"]["fields_f1"][0] > 0.7  # the old fields, under their new names


def test_a_checkpoint_is_never_overwritten(log):
    with pytest.raises(TokengridError, match="my-model exists already"):
        call(train, *TRAIN)


def test_the_model_has_learned_a_new_field_and_a_regression_fails_the_evaluation(log):
    assert call(evaluate, *EVALUATE).exit_code == 0
    report = json.loads(Path("scores.json").read_bytes())
    assert report["scores"]["customer"]["f1"] > 0.5
    assert report["scores"]["all fields"]["f1"] > 0.75
    assert report["paper"]["item_f1"] > 0.75
    assert call(evaluate, *EVALUATE, "--baseline", "scores.json").exit_code == 0

    report["scores"]["total"]["f1"] += 0.1
    Path("scores.json").write_text(json.dumps(report))
    done = call(evaluate, *EVALUATE, "--baseline", "scores.json")
    assert done.exit_code == 1
    assert "Regression against scores.json: total" in done.stdout
    assert json.loads(Path("scores.json").read_bytes()) == report
    with pytest.raises(TokengridError, match="other documents"):
        call(evaluate, "invoices", *EVALUATE[1:], "--baseline", "scores.json")


def test_the_served_model_answers_with_the_users_fields(log):
    with Serve(*SERVE) as serve:
        arguments = [serve.grpc_address if ":8001" in word else word for word in EXTRACT]
        done = subprocess.run([TOKENGRID, "extract", *arguments], capture_output=True, check=True)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert {result["producer"]["model"] for result in results} == {load_checkpoint("my-model").hash}
    names = {name for result in results for name in result["fields"]}
    assert names == {"supplier", "invoice_number", "issued", "customer", "total"}


def test_a_model_with_its_own_fields_goes_on_from_results_that_a_clerk_corrected(log):
    outcomes = list(Extractor("my-model").extract_files("held-out/documents"))
    Path("results.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(outcomes))
    result = next(one for one in outcomes if "issued" in one.fields)
    for change in (SetField("issued", None), Confirm(result)):
        Corrections(Path("results.jsonl")).add(key_of(result), lambda change=change: change)

    done = call(train, "results.jsonl", "--init", "my-model", "--out", "next", "--pages", "16")
    assert done.exit_code == 0
    assert re.search(r"Holding it to that model's answers on \d other documents", done.stderr)
    assert f"{result.source}, page" in done.stderr  # two steps cannot unlearn a date
    assert "still wrong: issued" in done.stderr
    before, after = load_checkpoint("my-model"), load_checkpoint("next")
    assert after.schema == before.schema
    assert after.calibration.slope == before.calibration.slope
    assert after.calibration.offset <= before.calibration.offset
    assert json.loads(Path("next/effects.json").read_bytes())["unlabelled"] > 0
