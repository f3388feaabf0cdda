"""The command as users run it."""

import json
import os
import pty
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import msgspec
import openpyxl
import pytest
import typer
from reportlab.pdfgen.canvas import Canvas
from typer.testing import CliRunner

from benchmarks.containers import zipped
from tokengrid import Extractor
from tokengrid.cli.extract import run
from tokengrid.errors import TokengridError

SAMPLE = Path(__file__).parents[2] / "examples" / "document.json"
COMMAND = [str(Path(sys.executable).with_name("tokengrid")), "extract"]


@pytest.fixture(autouse=True)
def inbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/1.pdf").touch()
    pdf = Canvas("in/2.pdf")
    for line, text in enumerate(["Invoice no: HP-2041", "Date: 2025-04-03", "Total GBP 198.00"]):
        pdf.drawString(56, 780 - 20 * line, text)
    pdf.save()
    Path("in/3.txt").write_text("no invoice")
    shutil.copy(SAMPLE, "in/4.json")


@pytest.fixture
def many():
    Path("many").mkdir()
    for number in range(300):
        shutil.copy(SAMPLE, f"many/{number:03}.json")
    return [f"many/{number:03}.json" for number in range(300)]


def extract(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, **options)


def parse(text):
    return [json.loads(line) for line in text.splitlines()]


def test_a_folder_gives_a_line_for_each_file_in_order_without_torch_or_grpc():
    done = extract("in", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    lines = parse(done.stdout)
    assert [(line["source"], line.get("error", {}).get("code")) for line in lines] == [
        ("in/1.pdf", "empty_file"),
        ("in/2.pdf", None),
        ("in/3.txt", "unsupported_format"),
        ("in/4.json", None),
    ]
    assert done.returncode == 1
    *imports, summary = done.stderr.splitlines()
    assert lines[1]["producer"]["runtime"] in summary
    assert "2 failed" in summary
    imported = {line.split("|")[-1].strip() for line in imports}
    assert imported & {"numpy", "torch", "grpc", "fsspec"} == {"numpy"}


def test_a_server_gives_the_same_values_as_the_embedded_model(server):
    def values(done):
        return [
            (line["source"], {name: f["value"] for name, f in line.get("fields", {}).items()})
            for line in parse(done.stdout)
        ]

    served = values(extract("in", "--server", server.grpc_address))
    assert served == values(extract("in"))
    assert served[3][1]


def test_hints_fill_in_what_a_document_does_not_say():
    bare = json.loads(SAMPLE.read_text())
    del bare["hints"]
    Path("bare.json").write_text(json.dumps(bare))
    done = extract("bare.json", "in/4.json", "--date-order", "MDY")
    dates = [line["fields"]["invoice_date"]["value"] for line in parse(done.stdout)]
    assert (dates, done.returncode) == (["2025-03-04", "2025-04-03"], 0)


def test_output_inside_the_folder_is_not_read_and_saved_words_give_the_same_result():
    extract("in", "--out", "in/z.jsonl", "--save-documents", "in/words")
    lines = parse(Path("in/z.jsonl").read_text())
    assert len(lines) == 4
    again = parse(extract("in/words").stdout)
    assert [line["source"] for line in again] == ["in/words/2.json", "in/words/4.json"]
    assert again[0]["fields"] == lines[1]["fields"]


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_a_table():
    shown = on_terminal("in/4.json")
    assert "confidence" in shown
    assert "format_version" not in shown


def test_a_terminal_gets_a_progress_bar_while_a_file_is_written():
    assert "4/4" in on_terminal("in", "--out", "out.jsonl")


def test_a_closed_pipe_ends_the_run_in_silence(many):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "many"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_leaves_a_valid_workbook_that_resume_completes(many, stop):
    def rows():
        return [row[0].value for row in openpyxl.load_workbook("o.xlsx").worksheets[0].rows][1:]

    journal = Path("o.xlsx.partial.jsonl")
    command = [*COMMAND, "many", "--out", "o.xlsx"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (journal.exists() and journal.stat().st_size):
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.005)
        process.send_signal(stop)
        [message] = process.stderr.readlines()
    assert (process.returncode, message.split()[0]) == (130, "Interrupted.")
    assert 0 < len(rows()) < len(many)
    assert extract("many", "--out", "o.xlsx", "--resume").returncode == 0
    assert rows() == many


def test_resuming_adds_new_files_but_not_with_another_hint():
    Path("in/5.zip").write_bytes(zipped([(f"{n}.json", SAMPLE.read_bytes()) for n in range(2)]))
    extract("in", "--out", "o.jsonl", "--save-documents", "words")
    assert len(list(Path("words").glob("5-*.json"))) == 1
    shutil.copy(SAMPLE, "in/6.json")
    refused = extract("in", "--out", "o.jsonl", "--resume", "--currency", "CAD")
    assert (refused.returncode, "no --currency" in refused.stderr) == (2, True)
    assert "Read 1 document" in extract("in", "--out", "o.jsonl", "--resume").stderr
    expected = [msgspec.json.encode(outcome) for outcome in Extractor().extract_files("in")]
    assert Path("o.jsonl").read_bytes().splitlines() == expected


def test_a_server_that_is_not_there_is_a_wrong_call_and_leaves_the_output_alone():
    Path("o.jsonl").write_text("precious")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        options = ["--server", address, "--connect-timeout", "0.3", "--overwrite"]
        done = extract("in", "--out", "o.jsonl", *options)
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: no Tokengrid server answers at {address}")
    assert Path("o.jsonl").read_text() == "precious"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--resume", "needs --out"),
        ("--format xlsx", "give --out"),
        ("--currency dollars", "three-letter"),
        ("--tls", "need --server"),
        ("--server 127.0.0.1:0 --model m", "its own model"),
        ("--server 127.0.0.1:0 --header token", "NAME: VALUE"),
        ("in/2.pdf --out in/2.pdf --overwrite", "is an input"),
        ("--out in/2.pdf --overwrite", "is an input"),
        ("--save-documents in", "is an input"),
        ("--out nowhere/o.jsonl", "cannot write nowhere/o.jsonl"),
    ],
)
def test_a_wrong_call_names_its_cause(arguments, cause):
    app = typer.Typer()
    app.command()(run)
    with pytest.raises(TokengridError, match=cause):
        CliRunner().invoke(app, ["in", *arguments.split()], catch_exceptions=False)


def test_a_missing_path_is_a_wrong_call():
    done = extract("in", "missing.pdf")
    assert (done.returncode, done.stdout) == (2, "")
    assert "missing.pdf" in done.stderr


def test_shards_on_disk_are_converted_together_and_bad_files_can_be_allowed():
    Path("out").mkdir()
    for number in range(2):
        options = [f"--shard={number}/2", f"--out=out/{number}.jsonl", "--allow-bad-files"]
        assert extract("in", *options).returncode == 0
    whole = subprocess.run([COMMAND[0], "convert", "out"], capture_output=True, text=True).stdout
    assert sorted(line["source"] for line in parse(whole)) == sorted(map(str, Path("in").iterdir()))
