import pytest

from benchmarks.api_process import Api
from tests.readers.faults import FAULTS

# A worker waits on a marked file, or on every scan, for as long as a file of that name exists.
GATES = """
import pathlib, sys, time
def wait_at(gate):
    while pathlib.Path(__file__).with_name(gate).exists():
        time.sleep(0.01)
ungated = pypdfium2.PdfDocument.__init__
def gated(self, data):
    if data.endswith(b"gate"):
        wait_at("text")
    ungated(self, data)
pypdfium2.PdfDocument.__init__ = gated
class ScanGate:
    def find_spec(self, name, *_):
        if name == "tokengrid.readers.image":
            wait_at("scans")
sys.meta_path.insert(0, ScanGate())
"""


@pytest.fixture(scope="module")
def api(server, tmp_path_factory):
    """With the default limits, before real Triton."""
    temporary = tmp_path_factory.mktemp("tmpdir")
    arguments = (f"--server={server.grpc_address}", "--workers=1")
    with Api(*arguments, environment={"TMPDIR": str(temporary)}) as running:
        running.temporary = temporary
        yield running


@pytest.fixture(scope="module")
def gates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gates")
    (folder / "sitecustomize.py").write_text(FAULTS + GATES, "utf-8")
    return folder


@pytest.fixture
def close_gate(gates):
    """Closes the gate `text` or `scans`, and returns the function that opens it."""

    def close(name):
        (gates / name).touch()
        return (gates / name).unlink

    yield close
    for name in ("text", "scans"):
        (gates / name).unlink(missing_ok=True)


@pytest.fixture(scope="module")
def gated_api(server, gates):
    """Starts an API with one worker, which obeys the gates."""
    return lambda *arguments: Api(
        f"--server={server.grpc_address}",
        "--workers=1",
        *arguments,
        environment={"PYTHONPATH": str(gates)},
    )
