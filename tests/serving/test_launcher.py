import shlex
import shutil
import socket
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

import tokengrid
from tests.serving.calls import connect, infer, invoice
from tests.serving.processes import Serve
from tokengrid.errors import PlatformError
from tokengrid.network.checkpoint import WEIGHTS, load_checkpoint
from tokengrid.serving.installation import install
from tokengrid.serving.launcher import Server, ServerError, Settings
from tokengrid.serving.repository import CHECKPOINT, write_repository


def start(**settings):
    with Server(Settings(**settings)):
        pass


def script(path, line):
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


def test_a_moved_repository_runs_on_another_triton(tmp_path, embedded):
    write_repository(load_checkpoint(), tmp_path / "first")
    repository = (tmp_path / "first").rename(tmp_path / "modèle à servir")
    (repository / "lost+found").mkdir()
    # Like the one in NVIDIA's image, this Triton knows where its backends and libraries are.
    wheel = install(tmp_path, None)
    libraries = f"LD_LIBRARY_PATH='{wheel.environment['LD_LIBRARY_PATH']}'"
    program = script(tmp_path / "triton", f'{libraries} exec {shlex.join(wheel.command)} "$@"')
    settings = Settings(repository=repository, tritonserver=program, triton_arguments=["--id=mine"])
    with Server(settings) as server, connect(server.grpc_address) as client:
        assert infer(client, [invoice(1)]) == embedded([invoice(1)])
        assert client.get_server_metadata().name == "mine"


def test_the_repository_in_the_tree_can_be_served(embedded):
    settings = Settings(repository=Path(__file__).parents[2] / "model_repository")
    with Server(settings) as server, connect(server.grpc_address) as client:
        assert infer(client, [invoice(1)]) == embedded([invoice(1)])


def test_steps_run_the_launchers_code_even_from_a_path_with_accents(tmp_path):
    copy = shutil.copytree(Path(tokengrid.__file__).parent, tmp_path / "José Núñez/tokengrid")
    (copy / "version.py").write_text('VERSION = "copied"\n')
    environment = {"PYTHONPATH": copy.parent}
    with Serve(environment=environment) as serve, connect(serve.grpc_address) as client:
        assert infer(client, [invoice(1)])[0]["producer"]["version"] == "copied"


def test_a_damaged_checkpoint_in_a_repository_stops_the_start(tmp_path, capfd):
    write_repository(load_checkpoint(), tmp_path)
    (tmp_path / CHECKPOINT / WEIGHTS).write_bytes(b"")
    with pytest.raises(ServerError, match="Triton exited"):
        start(repository=tmp_path)
    assert f"{WEIGHTS} is damaged" in capfd.readouterr().err


def test_a_triton_that_never_gets_ready_is_stopped(tmp_path):
    server = Server(
        Settings(tritonserver=script(tmp_path / "triton", "sleep 600"), startup_timeout_s=0.2)
    )
    with pytest.raises(ServerError, match=r"not ready after 0\.2 s"), server:
        pass
    assert server.process.exit_status() is not None


@pytest.mark.parametrize("service", ["grpc", "http", "metrics"])
def test_a_port_in_use_is_named(service):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ServerError, match=f"port {port}: .* in use.*--{service}-port"):
            start(**{f"{service}_port": port})


def test_a_state_folder_serves_one_server(server):
    with pytest.raises(ServerError, match="another server"):
        start(state_dir=server.state_dir)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"repository": Path("a"), "model": "b"}, "one or the other"),
        ({"tls_cert": Path("a")}, "its key"),
        ({"tls_client_ca": Path("a")}, "own certificate"),
    ],
)
def test_settings_that_do_not_fit_together_are_refused(settings, cause):
    with pytest.raises(ServerError, match=cause):
        Settings(**settings)


def test_a_temporary_folder_that_triton_cannot_use_is_named(tmp_path, monkeypatch):
    (tmp_path / "a b").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "a b"))
    with pytest.raises(ServerError, match="set TMPDIR"):
        start()
    assert not list((tmp_path / "a b").iterdir())


@pytest.mark.parametrize(
    ("module", "name", "value", "advice"),
    [
        (np, "__version__", "2.1.0", "numpy<2"),
        (sys, "version_info", (3, 13, 0), "Python 3.11 or 3.12"),
    ],
)
def test_an_unsupported_python_or_numpy_gets_advice(tmp_path, module, name, value, advice):
    with pytest.raises(PlatformError, match=advice), pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, name, value)
        install(tmp_path, None)


def test_a_missing_triton_is_named(tmp_path):
    with pytest.raises(PlatformError, match="absent is not a program"):
        start(tritonserver=tmp_path / "absent")
