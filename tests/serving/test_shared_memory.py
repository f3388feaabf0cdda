import os
import stat
from pathlib import Path

from tests.serving.calls import connect, infer, invoice
from tokengrid.serving.launcher import Server, Settings
from tokengrid.serving.process import TritonProcess


def test_shared_memory_is_private_from_its_creation_and_has_no_name_once_in_use(monkeypatch):
    modes = []
    hide = TritonProcess.hide_shared_memory

    def note_modes_and_hide(process):
        files = Path("/dev/shm").glob(f"{process.shm_prefix}*")
        modes.extend(stat.S_IMODE(file.stat().st_mode) for file in files)
        hide(process)

    monkeypatch.setattr(TritonProcess, "hide_shared_memory", note_modes_and_hide)
    with Server(Settings(device="cpu")) as server, connect(server.grpc_address) as client:
        # Large enough for the memory to grow, which it must do without its name.
        assert len(infer(client, [invoice(1, pages=1000)])[0]["pages"]) == 1000
        assert not list(Path("/dev/shm").glob(f"{server.process.shm_prefix}*"))
    assert set(modes) == {0o600}


def test_the_launchers_own_process_can_still_change_modes(server, tmp_path):
    with (tmp_path / "file").open("w") as file:
        os.fchmod(file.fileno(), 0o604)
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == 0o604
