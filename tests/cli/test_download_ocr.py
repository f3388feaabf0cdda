import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from types import SimpleNamespace

import pytest

from tokengrid.cli import download_ocr
from tokengrid.readers.ocr.download import DownloadError
from tokengrid.readers.ocr.models import FOLDER_VARIABLE, HubFile

CONTENT = b"a model"
FILE = HubFile("tiny", "abc", "inference.onnx", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A server on loopback that redirects to its store, as the real hub does."""
    monkeypatch.setattr(download_ocr, "TINY_FILES", [FILE])
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "models"))
    (tmp_path / "stored").write_bytes(CONTENT)
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if self.path != "/PaddlePaddle/tiny/resolve/abc/inference.onnx":
                return super().do_GET()
            self.send_response(302)
            self.send_header("Location", "/stored")
            return self.end_headers()

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield SimpleNamespace(
            run=partial(download_ocr.run, hub=f"http://127.0.0.1:{server.server_port}/"),
            asked=asked,
            stored=tmp_path / "stored",
            saved=tmp_path / "models" / "tiny" / "inference.onnx",
        )
        server.shutdown()


def test_a_file_is_fetched_once(hub):
    hub.run()
    hub.run()
    assert hub.saved.read_bytes() == CONTENT
    assert len(hub.asked) == 2


def test_a_damaged_copy_is_replaced(hub):
    hub.run()
    hub.saved.write_bytes(CONTENT[:3])
    hub.run()
    assert hub.saved.read_bytes() == CONTENT


@pytest.mark.parametrize("served", [b"a modem", CONTENT[:-1], CONTENT * 1000])
def test_other_bytes_are_refused_and_not_saved(hub, served):
    hub.stored.write_bytes(served)
    with pytest.raises(DownloadError, match=f"is not the file with SHA-256 {FILE.sha256}"):
        hub.run()
    assert not hub.saved.exists()


def test_a_refusal_names_the_address_and_the_status(hub):
    hub.stored.unlink()
    with pytest.raises(DownloadError, match=r"cannot download http://127.*onnx: status 404"):
        hub.run()


def test_a_folder_that_cannot_be_written_is_named(hub):
    with pytest.raises(DownloadError, match=r"cannot write .*stored.*: Not a directory"):
        hub.run(to=hub.stored)


def test_another_folder_comes_with_the_variable_to_set(hub, tmp_path, capsys):
    hub.run(to=tmp_path / "other")
    assert f"set {FOLDER_VARIABLE}={tmp_path / 'other'}" in capsys.readouterr().out
