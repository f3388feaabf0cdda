"""`extract` and `convert` on real object storage."""

import csv
import json
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from benchmarks.containers import zipped
from tests.batch.objects.conftest import DOCUMENT
from tests.serving.calls import wait_until
from tokengrid import Extractor
from tokengrid.batch.objects import downloads
from tokengrid.batch.shard import Shard
from tokengrid.cli import convert, extract
from tokengrid.errors import TokengridError

pytestmark = pytest.mark.cluster

COMMAND = [str(Path(sys.executable).with_name("tokengrid")), "extract"]


def call(*arguments, command=extract):
    app = typer.Typer()
    app.command()(command.run)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def backfill(bucket, *options):
    return call(bucket.inbox, "--out", bucket.out, "--resume", *options)


def failing(method, name, faults):
    """Gives these faults, one each, to such requests. Later ones pass."""
    faults = iter(faults)
    return lambda asked, path: next(faults, None) if asked == method and name in path else None


def test_four_shards_one_of_them_killed_and_rerun_give_each_of_1000_files_one_outcome(
    bucket, wire, tmp_path
):
    urls = bucket.add(*(f"{number // 100}/{number:03}.json" for number in range(990)))
    urls += bucket.add(*(f"bad-{number}.pdf" for number in range(10)), content=b"%PDF-1.7 torn")
    own = [url for url in sorted(urls) if Shard(2, 4).holds(url)]

    def start(number):
        options = ["--out", bucket.out, "--resume", "--allow-bad-files", f"--shard={number}/4"]
        return subprocess.Popen([*COMMAND, bucket.inbox, *options])

    # A slow file makes a part fall due, and one that never comes keeps the shard from ending.
    def hold_up(method, path):
        if path.endswith(own[100].removeprefix("s3:/")):
            time.sleep(1)
        elif path.endswith(own[200].removeprefix("s3:/")):
            victim.wait()

    wire.fault = hold_up
    victim = start(2)
    try:
        wait_until(lambda: bucket.lines())
    finally:
        victim.kill()
    assert victim.wait() == -signal.SIGKILL
    stored = {line["source"].rpartition("/")[2] for line in bucket.lines()}
    assert len(stored) <= 200 < len(own)
    assert "4 of the 4 shards" in call(bucket.out, command=convert).stderr

    wire.reset()
    assert [shard.wait() for shard in list(map(start, range(4)))] == [0] * 4
    assert Counter(line["source"] for line in bucket.lines()) == Counter(urls)
    assert Counter(code for _, code in bucket.codes()) == {None: 990, "corrupt_file": 10}
    assert wire.downloads() == sorted({url.rpartition("/")[2] for url in urls} - stored)

    assert not call(bucket.out, "--out", tmp_path / "all.csv", command=convert).stderr
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as sheet:
        assert Counter(row["source"] for row in csv.DictReader(sheet)) == Counter(urls)


def test_a_folder_gives_its_objects_but_not_hidden_ones_a_neighbours_or_the_output(bucket):
    names = ["a b+c%20#?*[1].json", "sub/rechnung-ä.json"]
    urls = bucket.add(*names, ".hidden/x.json", "Thumbs.db")[:2]
    bucket.files.pipe(f"{bucket.inbox}-old/x.json", DOCUMENT)
    bucket.files.pipe(f"{bucket.inbox}/sub/", b"")
    found = list(Extractor().extract_files([bucket.inbox, urls[0], f"{bucket.url}/absent"]))
    assert [result.source for result in found] == [*urls, urls[0], f"{bucket.url}/absent"]
    assert found[0].fields == Extractor().extract_file(DOCUMENT)[0].fields
    assert found[-1].error.code == "unreadable_file"

    bucket.out = bucket.inbox
    assert [backfill(bucket, urls[0]).exit_code for _ in range(2)] == [0, 0]
    assert bucket.codes() == [(name, None) for name in names]


def test_resuming_downloads_only_what_is_new_or_changed_and_leaves_no_old_outcome(bucket, wire):
    bucket.add("same.json", "changed.json")
    bucket.add("empty.pdf", content=b"")
    bucket.add("two.zip", content=zipped({"a.json": DOCUMENT, "b.json": DOCUMENT}.items()))
    assert backfill(bucket).exit_code == 1
    bucket.add("new.json")
    bucket.add("changed.json", content=b"{")
    wire.reset()
    assert "4 kept from before" in backfill(bucket).stderr
    assert wire.downloads() == ["changed.json", "new.json"]
    assert bucket.codes() == [
        ("changed.json", "invalid_json"),
        ("empty.pdf", "empty_file"),
        ("new.json", None),
        ("same.json", None),
        ("two.zip", None),
        ("two.zip", None),
    ]


def test_a_file_on_disk_resumes_from_objects_without_downloading_them(bucket, wire, tmp_path):
    bucket.add("a.json", "b.json")
    arguments = (bucket.inbox, "--out", tmp_path / "out.jsonl", "--resume")
    call(*arguments)
    bucket.add("a.json", content=DOCUMENT + b"\n")
    wire.reset()
    assert call(*arguments).exit_code == 0
    assert wire.downloads() == ["a.json"]
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert [json.loads(line)["source"][-6:] for line in lines] == ["a.json", "b.json"]


def test_a_list_in_storage_may_mix_objects_and_paths_and_finished_ones_cost_no_request(
    bucket, wire, tmp_path
):
    (tmp_path / "local.json").write_bytes(DOCUMENT)
    names = [*bucket.add("a.json"), str(tmp_path / "local.json"), f"{bucket.inbox}/gone.json"]
    bucket.files.pipe(f"{bucket.url}/list", "\r\n".join(names + names[:1]).encode("utf-8-sig"))
    arguments = ("--files-from", f"{bucket.url}/list", "--out", bucket.out, "--resume")
    assert call(*arguments, "--allow-bad-files").exit_code == 0
    wire.reset()
    assert call(*arguments).exit_code == 1
    assert not [path for _, path in wire.requests if path.endswith("a.json")]
    assert bucket.codes() == [(names[1], None), ("a.json", None), ("gone.json", "unreadable_file")]


@pytest.mark.parametrize(
    ("method", "name", "fault"),
    [
        ("GET", "a.json", 500),
        ("GET", "a.json", "cut it short"),
        ("GET", "list-type", 503),
        ("PUT", "000002.jsonl", "lose the answer"),
    ],
)
def test_a_passing_error_is_retried_and_repeats_nothing(bucket, wire, method, name, fault):
    bucket.add("a.json")
    faults = iter([fault])
    wire.fault = failing(method, name, faults)
    assert backfill(bucket).exit_code == 0
    assert not list(faults)
    assert bucket.codes() == [("a.json", None)]


def test_a_lasting_error_is_a_retryable_failure_which_the_next_run_replaces(bucket, wire):
    bucket.add("a.json", "b.json")
    wire.fault = failing("GET", "a.json", [500] * 100)
    assert backfill(bucket, "--allow-bad-files").exit_code == 1
    assert bucket.codes() == [("a.json", "unavailable"), ("b.json", None)]
    wire.reset()
    assert backfill(bucket, "--allow-bad-files").exit_code == 0
    assert bucket.codes() == [("a.json", None), ("b.json", None)]


def test_keys_for_a_folders_content_alone_are_enough(bucket, wire):
    bucket.add("a.json")
    wire.fault = lambda method, path: 403 if path.endswith("/in") else None
    assert backfill(bucket).exit_code == 0
    assert bucket.codes() == [("a.json", None)]


def test_keys_that_may_list_but_not_read_stop_the_run(bucket, wire):
    bucket.add(*(f"{number}.pdf" for number in range(60)))
    wire.fault = failing("GET", ".pdf", [403] * 60)
    with pytest.raises(TokengridError, match="50 objects in a row"):
        backfill(bucket, "--allow-bad-files")


def test_a_large_object_is_refused_unread_and_others_wait_for_room(bucket, wire, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_FILE_BYTES", len(DOCUMENT))
    monkeypatch.setattr(downloads, "_BYTES_AHEAD", 3 * len(DOCUMENT))
    bucket.add(*(f"{number}.json" for number in range(9)))
    bucket.add("large.json", content=DOCUMENT + b" ")
    outcomes = Extractor().extract_files(bucket.inbox)
    next(outcomes)
    assert len(wire.downloads()) <= 3
    assert list(outcomes)[-1].error.code == "limit_exceeded"
    assert "large.json" not in wire.downloads()


def test_of_two_live_runs_of_a_shard_the_older_stops_and_adds_nothing(bucket, wire):
    bucket.add("a.json", "b.json")
    release = threading.Event()

    def hold_up(method, path):
        if path.endswith("/in/b.json"):
            release.wait()

    wire.fault = hold_up
    older = subprocess.Popen(
        [*COMMAND, bucket.inbox, "--out", bucket.out], stderr=subprocess.PIPE, text=True
    )
    try:
        wait_until(lambda: "b.json" in wire.downloads())
        wire.reset()
        assert backfill(bucket).exit_code == 0
    finally:
        release.set()
    assert "another run has taken over" in older.communicate()[1]
    assert bucket.codes() == [("a.json", None), ("b.json", None)]


def test_an_interrupted_run_stores_its_finished_files_and_no_half_of_one(bucket, monkeypatch):
    bucket.add("a.json")
    bucket.add("b.zip", content=zipped({"1.json": DOCUMENT, "2.json": DOCUMENT}.items()))

    def interrupt(tally, outcome):
        if outcome.part:
            raise KeyboardInterrupt

    monkeypatch.setattr(extract.Tally, "add", interrupt)
    assert backfill(bucket).exit_code == 130
    assert bucket.codes() == [("a.json", None)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "has results: give --resume"),
        (["--overwrite"], "name a new folder"),
        (["--resume", "--format=xlsx"], "tokengrid convert"),
        (["--resume", "--shard=0/2"], "begun with --shard I/1"),
        (["--resume", "--ocr=never"], "begun with --ocr auto"),
        (["--resume", "s3://invoices/misspelt"], "does not exist"),
        (["--resume", "s3://misspelt/in"], "no such bucket"),
    ],
)
def test_a_call_that_would_mix_or_lose_results_changes_nothing(bucket, options, message):
    bucket.add("a.json")
    backfill(bucket)
    before = bucket.parts()
    with pytest.raises(TokengridError, match=message):
        call(bucket.inbox, "--out", bucket.out, *options)
    assert bucket.parts() == before


def test_storage_that_ignores_conditions_is_refused(bucket, wire):
    bucket.add("a.json")
    wire.fault = failing("PUT", ".run", ["always say yes"] * 2)
    with pytest.raises(TokengridError, match="ignores If-None-Match"):
        backfill(bucket)
