import codecs
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from tests.writers.outcomes import DOUBTFUL, FAILED, INVOICE, write
from tokengrid.cli.convert import run
from tokengrid.errors import TokengridError
from tokengrid.writers import Format, output_paths

OUTCOMES = [INVOICE, FAILED, DOUBTFUL]


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(Format.JSONL, Path("r.jsonl"), OUTCOMES)


def convert(*arguments):
    app = typer.Typer()
    app.command()(run)
    return CliRunner().invoke(app, ["r.jsonl", *arguments], catch_exceptions=False)


def contents(format, out):
    return [path.read_bytes() for path in output_paths(format, out)]


@pytest.mark.parametrize("format", [Format.CSV, Format.HTML])
def test_saved_results_give_what_a_run_would_have_written(format, results):
    results.write_bytes(codecs.BOM_UTF8 + results.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert convert("--out", f"o.{format}").exit_code == 0
    direct = write(format, Path("direct"), OUTCOMES)
    assert contents(format, Path(f"o.{format}")) == contents(format, direct)


def test_without_a_path_a_table_is_printed():
    assert "Müller & Söhne" in convert("--format", "table").stdout


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda lines: lines[:-9], "line 3 is cut off"),
        (lambda lines: lines + b"notes\n", "line 4 is not a Tokengrid result"),
        (lambda lines: lines.replace(b"0.9", b"null"), r"line 1 .*confidence"),
        (lambda lines: lines.decode().encode("utf-16"), "save it as UTF-8"),
        (lambda lines: lines.replace(b'"format_version":', b'"format_version":9'), "later release"),
    ],
)
def test_a_bad_line_is_named_and_the_earlier_output_stays(edit, cause, results):
    results.write_bytes(edit(results.read_bytes()))
    Path("o.xlsx").write_text("earlier")
    with pytest.raises(TokengridError, match=cause):
        convert("--out", "o.xlsx", "--overwrite")
    assert Path("o.xlsx").read_text() == "earlier"


def test_neither_the_results_nor_another_file_is_replaced_unasked():
    Path("o.taxes.csv").write_text("precious")
    with pytest.raises(TokengridError, match=r"o\.taxes\.csv exists"):
        convert("--out", "o.csv")
    with pytest.raises(TokengridError, match="is an input"):
        convert("--out", "r.jsonl", "--format", "csv", "--overwrite")
