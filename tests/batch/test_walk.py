from pathlib import Path

import pytest

from tokengrid.batch.walk import walk


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["in/c", "in/a", "in/b/z", "in/b/y", "in/.hidden", "in/.git/x", "in/Thumbs.db"]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def walked(*paths, own=()):
    return [str(path) for path in walk(map(Path, paths), own)]


def test_folders_are_walked_by_name_without_hidden_files(tree):
    assert walked("in") == ["in/a", "in/b/y", "in/b/z", "in/c"]


def test_named_files_keep_their_order_even_if_hidden_or_repeated(tree):
    assert walked("in/c", "in/.hidden", "in/c") == ["in/c", "in/.hidden", "in/c"]


def test_own_output_is_skipped_by_any_name_or_descriptor(tree):
    with Path("in/c").open() as redirected:
        assert walked("in", own=[Path("in/b").resolve(), redirected.fileno()]) == ["in/a"]


def test_links_are_followed_but_not_in_circles_and_a_broken_one_is_reported(tree):
    Path("links").mkdir()
    Path("links/broken").symlink_to("nowhere")
    Path("links/circle").symlink_to(".")
    Path("links/folder").symlink_to("../in/b")
    assert walked("links") == ["links/broken", "links/folder/y", "links/folder/z"]


def test_what_a_link_leads_to_is_given_once_and_by_its_real_name(tree):
    Path("in/0-folder").symlink_to("b")
    Path("in/0-file").symlink_to("c")
    assert walked("in") == ["in/a", "in/b/y", "in/b/z", "in/c"]
    Path("links").mkdir()
    for name in ("one", "two"):
        Path("links", name).symlink_to("../in/b")
    assert walked("links") == ["links/one/y", "links/one/z"]
    assert walked("in/b", "links") == ["in/b/y", "in/b/z"]
