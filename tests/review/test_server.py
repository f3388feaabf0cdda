import http.client
import json
import shutil
import signal
import stat
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from msgspec.structs import replace

from benchmarks.containers import zipped
from benchmarks.review_process import COMMAND, Tool
from tests.review.invoices import digest, invoice, on_paper, save


@pytest.fixture(scope="module")
def tool(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("served"))
        plain = on_paper(invoice())
        Path("a.zip").write_bytes(zipped([("b.pdf", Path("a.pdf").read_bytes())]))
        member = replace(plain, source="a.zip", part="b.pdf", sha256=digest("a.zip"))
        save(plain, replace(member, page_range=(2, 2)), replace(plain, sha256=None))
        running = Tool(Path("r.jsonl"))
    with running:
        yield running


def call(tool, path, body=None, **headers):
    """The status, body and headers. A header that is None is left out."""
    address = urlsplit(tool.url)
    headers = {"X-Token": address.query.removeprefix("token=")} | headers
    connection = http.client.HTTPConnection(address.netloc)
    try:
        sent = {name: value for name, value in headers.items() if value is not None}
        connection.request("GET" if body is None else "POST", path, body, sent)
        response = connection.getresponse()
        return response.status, response.read(), response.headers
    finally:
        connection.close()


@pytest.mark.parametrize("token", [None, "", "guess", "é"])
def test_without_the_token_only_the_health_check_answers(tool, token):
    paths = ["/", "/?token=guess", "/api/invoices", "/api/invoices/0/pages/1/picture"]
    assert {call(tool, path, **{"X-Token": token})[0] for path in paths} == {403}
    assert call(tool, "/api/exports", '{"format": "csv"}', **{"X-Token": token})[0] == 403
    assert call(tool, "/healthz", **{"X-Token": token})[0] == 200


@pytest.mark.parametrize(
    "headers",
    [{"Host": "site.example"}, {"Origin": "http://127.0.0.1:1"}, {"Sec-Fetch-Site": "same-site"}],
)
def test_another_page_is_refused_even_with_the_token(tool, headers):
    assert call(tool, "/api/invoices", **headers)[0] == 403


def test_the_page_sets_no_cookie_is_not_cached_and_may_load_nothing_from_elsewhere(tool):
    status, _, headers = call(tool, f"/?{urlsplit(tool.url).query}")
    assert (status, headers["Set-Cookie"], headers["Cache-Control"]) == (200, None, "no-store")
    assert "default-src 'none'; script-src 'self';" in headers["Content-Security-Policy"]


def test_only_the_pages_that_the_results_name_by_hash_are_served(tool):
    _, words, _ = call(tool, "/api/invoices/1/pages/2/words")
    assert [word["text"] for word in json.loads(words)] == ["DE136695976"]
    assert call(tool, "/api/invoices/1/pages/2/picture")[1][8:12] == b"WEBP"
    assert call(tool, "/api/invoices/2/pages/1/picture")[0] == 422
    absent = ["/api/invoices/1/pages/1/picture", "/api/invoices/3", "/api/exports/0"]
    assert {call(tool, path)[0] for path in [*absent, "/static/../app.py"]} == {404}


@pytest.mark.parametrize(
    ("action", "status"),
    [
        ({"type": "document_type", "document_type": "poem"}, 400),
        ({"type": "remove_row", "table": "line_items", "row": -1}, 400),
        ({"type": "remove_row", "table": "line_items", "row": 2}, 422),
        ({"type": "enter", "place": {"name": "colour"}, "text": "red", "was": ""}, 422),
        ({"type": "enter", "place": {"name": "total"}, "text": "\ud800", "was": ""}, 400),
        ({"type": "enter", "place": {"name": "total"}, "text": "1" * 150_000, "was": ""}, 413),
    ],
)
def test_a_call_that_makes_no_sense_changes_nothing(tool, action, status):
    assert call(tool, "/api/invoices/0", json.dumps({"revision": 0, "action": action}))[0] == status
    assert json.loads(call(tool, "/api/invoices/0")[1])["revision"] == 0


def test_a_port_that_is_taken_is_named(tool):
    command = [COMMAND, "review", save(invoice()), "--port", str(urlsplit(tool.url).port)]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 2
    assert "Choose another --port" in ended.stderr


def test_the_browser_gets_a_private_file_in_place_of_the_token(tmp_path):
    program = tmp_path / "browser"
    program.write_text(f'#!{shutil.which("sh")}\necho "$@" > part && mv part arguments\n')
    program.chmod(0o700)
    with Tool(save(invoice()), browser=program) as tool:
        assert call(tool, "/healthz")[0] == 200
        while not Path("arguments").exists():
            assert tool.process.poll() is None
            time.sleep(0.02)
        arguments = Path("arguments").read_text().strip()
        door = Path(urlsplit(arguments).path)
        assert "token=" not in arguments
        assert tool.url in door.read_text()
        assert stat.S_IMODE(door.parent.stat().st_mode) == 0o700
        tool.process.send_signal(signal.SIGINT)
        assert tool.process.wait() == 130
    assert not door.parent.exists()
