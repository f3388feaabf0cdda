import json
import os
import subprocess
import sys

from tests.readers.drawing import WORDS, encoded, scan

READ = """
import json, pathlib, sys
events = []
sys.addaudithook(lambda name, _: events.append(name))
from tokengrid.readers import read_file
page = read_file(pathlib.Path(sys.argv[1])).document.pages[0]
print(json.dumps({
    "words": sorted(word.text for word in page.words),
    "telemetry": [name for name in sys.modules if "telemetry" in name or ".ovc" in name],
    "contacts": [name for name in events if name.startswith(("socket.", "os.fork", "subprocess"))],
}))
"""


def read_in_a_new_process(tmp_path, **environment):
    (tmp_path / "scan.png").write_bytes(encoded(scan()))
    command = [sys.executable, "-c", READ, tmp_path / "scan.png"]
    return json.loads(subprocess.check_output(command, env=os.environ | environment))


def test_reading_a_scan_loads_no_telemetry_and_leaves_no_trace_at_home(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    report = read_in_a_new_process(tmp_path, HOME=str(home))
    assert report == {"words": WORDS, "telemetry": [], "contacts": []}
    assert list(home.iterdir()) == []


def test_a_cpu_with_only_avx2_reads_the_same_words(tmp_path):
    report = read_in_a_new_process(tmp_path, OV_CPU_MAX_ISA="AVX2", ONEDNN_MAX_CPU_ISA="AVX2")
    assert report["words"] == WORDS
