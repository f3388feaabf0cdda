import io
from collections import Counter
from pathlib import Path

import pytest

from tokengrid.batch.objects.store import Stored
from tokengrid.batch.selection import Selection
from tokengrid.batch.shard import Shard
from tokengrid.errors import TokengridError


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def selected(names=(), files_from=None, shard="0/1"):
    with Selection(names, files_from, Shard.parse(shard)) as selection:
        assert list(selection.files()) == list(selection.files())
        return list(selection.files())


def test_shards_split_a_folder_and_a_list_alike_and_new_files_move_nothing():
    Path("in").mkdir()
    paths = [Path(f"in/{number}.pdf") for number in range(400)]
    for path in paths[::2]:
        path.touch()
    before = [set(selected(["in"], shard=f"{number}/4")) for number in range(4)]
    for path in paths:
        path.touch()
    Path("list").write_text("".join(f"./{path}\n" for path in paths))
    after = [selected(["in"], shard=f"{number}/4") for number in range(4)]
    assert Counter(path for shard in after for path in shard) == Counter(paths)
    for number, (earlier, later) in enumerate(zip(before, after, strict=True)):
        assert earlier < set(later) == set(selected([], "list", f"{number}/4"))
        assert 70 < len(later) < 130


def test_a_name_stays_in_the_shard_where_stored_results_have_it():
    assert [n for n in range(100) if Shard(n, 100).holds("s3://invoices/2024/ä.pdf")] == [49]


@pytest.mark.parametrize("text", ["4/4", "1", "-1/4", "0/0", "1/4/2", ""])
def test_a_wrong_shard_is_refused(text):
    with pytest.raises(TokengridError, match="I from 0 to N - 1"):
        Shard.parse(text)


def test_a_list_from_windows_or_a_pipe_is_read(monkeypatch):
    content = "ä b.pdf \r\n\r\ns3://bucket/c.pdf".encode("utf-8-sig")
    Path("list").write_bytes(content)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert (
        selected([], "list") == selected([], "-") == [Path("ä b.pdf"), Stored("s3://bucket/c.pdf")]
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.pdf\n".encode("utf-16"), "line 1: .* as UTF-8"),
        (b"a.pdf\0b.pdf\0", "one name a line"),
        (b"a.pdf\nhttps://example.com/b.pdf", "line 2: https:// is not supported"),
        (b"s3://bucket/\xe4.pdf", "not UTF-8"),
        (b"s3:///a.pdf", "a bucket's name"),
    ],
)
def test_a_faulty_list_is_refused_with_its_line(content, message):
    Path("list").write_bytes(content)
    with pytest.raises(TokengridError, match=message):
        selected([], "list")


@pytest.mark.parametrize(
    ("names", "files_from", "message"),
    [([], None, "name a file"), ([""], None, "does not exist"), ([], "absent", "read absent")],
)
def test_a_call_without_its_inputs_is_refused(names, files_from, message):
    with pytest.raises(TokengridError, match=message):
        selected(names, files_from)
