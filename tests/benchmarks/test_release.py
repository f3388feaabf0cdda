import re
import shutil
import sys
from pathlib import Path

from benchmarks import cache, release

INVOICE = Path(__file__).parents[2] / "examples/invoice.pdf"


def test_copies_and_bad_files_are_left_out_and_each_stage_is_timed(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cache, "FOLDER", tmp_path / "cache")
    monkeypatch.setattr(release, "_WARM_UP", 1)
    folder = tmp_path / "real"
    folder.mkdir()
    shutil.copyfile(INVOICE, folder / "one.pdf")
    shutil.copyfile(INVOICE, folder / "copy.PDF")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4")
    release.main(Path(sys.executable), folder, generated=2, rounds=1, triton=False)
    report = capsys.readouterr().out
    assert f"{folder}: 1 files, 1 pages" in report
    assert "generated: 2 files, 2 pages" in report
    for stage in ("reading", "preprocess", "network", "decode"):
        rows = re.findall(rf"\| {stage}, CPU ms a page +\| +([\d.]+) \| +([\d.]+) ", report)
        assert len(rows) == 2
        assert all(float(ms) > 0 for row in rows for ms in row)
