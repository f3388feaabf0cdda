import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from setuptools.errors import CompileError

from tokengrid.compiled import SWITCH

ROOT = Path(__file__).parents[1]
# Leaves the checkout off the path, and makes the packages of the extras unimportable.
SCRIPT = """
import sys
sys.path[:] = [sys.argv.pop(1), *(p for p in sys.path if "site-packages" in p or "/lib/" in p)]
sys.modules.update(dict.fromkeys(["torch", "grpc", "tritonclient", "onnx", "PIL", "babel"]))
import tokengrid.cli
assert tokengrid.cli.__file__.startswith(sys.path[0])
tokengrid.cli.main()
"""


# `make test-install` builds and runs the compiled wheel.
def build(folder):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    return wheel


def test_with_no_compiler_and_only_its_hard_dependencies_the_wheel_reads_a_pdf(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("CC", str(tmp_path / "absent"))
    wheel = build(tmp_path)
    assert wheel.endswith("-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if "/extensions/" in name]
        archive.extractall(tmp_path / "site")
    command = [sys.executable, "-c", SCRIPT, tmp_path / "site", "extract"]
    output = subprocess.check_output([*command, ROOT / "examples/invoice.pdf"], cwd=tmp_path)
    assert json.loads(output)["fields"]["total"]["value"] == "3836.40"


def test_a_compiler_that_works_but_fails_on_the_package_stops_the_build(tmp_path, monkeypatch):
    compiler = tmp_path / "cc"
    compiler.write_text('#!/bin/sh\ncase "$*" in *probe.[co]*) exec cc "$@";; esac\nexit 1\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("CC", str(compiler))
    monkeypatch.delenv(SWITCH, raising=False)
    with pytest.raises(CompileError):
        build(tmp_path)
    assert not list(tmp_path.glob("*.whl"))
