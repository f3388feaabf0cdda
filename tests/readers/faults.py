"""Files on which a worker crashes, hangs or swells."""

from tests.readers.drawing import invoice, pdf

# Python runs this in each worker as it starts. It gives PDFium a fault on marked files.
FAULTS = """
import ctypes, os, pypdfium2
opened = pypdfium2.PdfDocument.__init__
def faulty(self, data):
    if data.endswith(b"crash"):
        os.abort()
    if data.endswith(b"hang"):
        ctypes.PyDLL(None).sleep(600)
    if data.endswith(b"stall"):
        ctypes.CDLL(None).sleep(600)
    if data.endswith(b"swell"):
        kept = b"x" * 2**28
        ctypes.PyDLL(None).sleep(600)
    if data.endswith(b"raise"):
        raise ValueError("Müller")
    print("noise", flush=True)
    opened(self, data)
pypdfium2.PdfDocument.__init__ = faulty
"""


def faulty_files(tmp_path, monkeypatch):
    """Gives files by the name of their fault, for workers that start from now on."""
    (tmp_path / "sitecustomize.py").write_text(FAULTS, "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    for name in ("good", "crash", "hang", "stall", "swell", "raise"):
        (tmp_path / name).write_bytes(pdf(invoice) + name.encode())
    (tmp_path / "empty").touch()
    return lambda *names: [tmp_path / name for name in names]


def workers_of(process):
    return [child for child in process.children() if "tokengrid.readers.worker" in child.cmdline()]
