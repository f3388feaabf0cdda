import json
import shutil
import statistics
from collections import Counter
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from benchmarks.api_process import Api
from tests.api.calls import PDF, SCAN
from tests.client.load.figures import measured
from tokengrid.cli.bench import run
from tokengrid.errors import TokengridError
from tokengrid_client.load.corpus import Corpus, generated_documents
from tokengrid_client.load.report import Report, render

SAMPLE = Path(__file__).parents[2] / "examples" / "document.json"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bench(command):
    app = typer.Typer()
    app.command()(run)
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def test_a_folder_gives_tables_json_and_a_plot_and_a_bad_file_is_left_out(server):
    Path("in").mkdir()
    Path("in/empty.pdf").touch()
    shutil.copy(SAMPLE, "in")
    done = bench(
        f"in --server {server.grpc_address} --metrics http://{server.metrics_address}/metrics "
        "--concurrency 2 --rate 40 --seconds 0.2 --warm-up 0 --p99 60000 --processes 1 "
        "--json out.json --plot out.svg"
    )
    assert done.exit_code == 0
    assert "empty.pdf" in done.stderr
    for text in ("2 in flight", "40 pages/s offered", "preprocess", "p99 within 60000 ms"):
        assert text in done.stdout
    report = json.loads(Path("out.json").read_text())
    closed, opened = report["measurements"]
    assert (report["format_version"], report["corpus"]["documents"]) == (1, 1)
    assert closed["pages"] == closed["server"]["pages"] > 0
    assert report["highest_holding"] == opened
    assert "Open loop" in Path("out.svg").read_text()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("--json kept.json", "kept.json exists"),
        ("--json missing/out.json", "cannot write missing/out.json"),
        ("--plot out.txt", "ends in .png"),
        ("--tls", "need --server"),
        ("--scans 0.3", "give --api"),
        ("--api localhost:8080 kept.json", "is no URL"),
        ("--api http://localhost:8080 --tls", "with an https:// URL"),
        ("kept.json", "none of these files can be read"),
    ],
)
def test_a_wrong_call_is_refused_before_any_load(command, cause):
    Path("kept.json").write_text("mine")
    with pytest.raises(TokengridError, match=cause):
        bench(command)
    assert Path("kept.json").read_text() == "mine"


@pytest.mark.parametrize("option", ["--seconds nan", "--rate nan", "--rate inf", "--concurrency 0"])
def test_an_impossible_number_is_a_wrong_call(option):
    assert bench(option).exit_code == 2


def test_the_report_names_errors_and_a_generator_that_may_be_the_limit():
    level = measured(90, 20, cpu_s=0.9, failed_requests=Counter(unavailable=7))
    report = Report(
        server="",
        corpus=Corpus(1, 1, 1, 1),
        documents_per_request=1,
        processes=1,
        p99_limit_ms=50,
        highest_holding=None,
        measurements=[level],
    )
    for text in ("7 unavailable", "Raise --processes", "No level held a p99 of 50 ms"):
        assert text in render(report)


def test_generated_pages_are_distinct_and_as_dense_as_real_ones():
    pages = [page for document in generated_documents(30) for page in document.pages]
    assert len({tuple(page.words) for page in pages}) == len(pages) == 30
    assert statistics.median_low(len(page.words) for page in pages) in range(165, 181)


def test_an_api_is_sent_files_and_its_text_and_scan_latencies_stand_apart(server, monkeypatch):
    Path("in").mkdir()
    for name, content in {"a.pdf": PDF, "b.png": SCAN, "empty.pdf": b""}.items():
        Path("in", name).write_bytes(content)
    key = "a-key-for-the-load-test"
    arguments = (f"--server={server.grpc_address}", "--workers=1")
    with Api(*arguments, environment={"TOKENGRID_API_KEYS": key}) as api:
        command = f"in --api {api.url} --rate 8 --seconds 0.5 --warm-up 0 --processes 1 --p99 60000"
        with pytest.raises(TokengridError, match="answers 401"):
            bench(command)
        monkeypatch.setenv("TOKENGRID_API_KEY", key)
        done = bench(f"{command} --json out.json")
    assert "empty.pdf" in done.stderr
    assert "p99 of text files within 60000 ms" in done.stdout
    report = json.loads(Path("out.json").read_text())
    [level] = report["measurements"]
    assert report["corpus"] == {"files": 2, "pages": 2, "scans": 1}
    assert level["pages"] == 4
    assert {kind: of["requests"] for kind, of in level["by_kind"].items()} == {"text": 2, "scan": 2}
