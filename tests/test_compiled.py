import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tokengrid import compiled

ROOT = Path(__file__).parents[1]
# Prints where two modules came from, and the results for a PDF and for generated invoices.
SCRIPT = """
import msgspec
from tokengrid import Extractor
from tokengrid.decoding import spans
from tokengrid.features import layout
from tokengrid.training.generator import generate
print(spans.__file__.endswith(".py"), layout.__file__.endswith(".py"))
extractor = Extractor(threads=1)
results = extractor.extract([generate(seed).document for seed in range(30)])
print(msgspec.json.encode(results + extractor.extract_file("examples/invoice.pdf")))
"""

needs_extensions = pytest.mark.skipif(not compiled.is_compiled(), reason="nothing is compiled")


def python(code, folder=ROOT, **environment):
    command, environment = [sys.executable, "-c", code], os.environ | environment
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True
    )


@needs_extensions
def test_the_sources_give_the_results_that_their_extensions_do():
    fast_files, fast = python(SCRIPT, PYTHONMALLOC="debug").stdout.splitlines()
    slow_files, slow = python(SCRIPT, **{compiled.SWITCH: "1"}).stdout.splitlines()
    assert (fast_files, slow_files) == ("False False", "True True")
    assert fast == slow
    assert '"error"' not in fast


@needs_extensions
@pytest.mark.parametrize("module", ["decoding.weights", "features.layout"])
def test_an_edited_source_runs_in_place_of_its_stale_extension_with_a_warning(tmp_path, module):
    copy = tmp_path / "tokengrid"
    shutil.copytree(compiled.PACKAGE, copy, ignore=shutil.ignore_patterns("model"))
    code = f"import tokengrid.{module} as module; print(module.__file__)"
    assert python(code, tmp_path).stdout.startswith(str(copy / "extensions"))

    source = copy / f"{module.replace('.', '/')}.py"
    source.write_text(source.read_text() + "EDITED = True\n")
    run = python(code, tmp_path)
    assert run.stdout.strip() == str(source)
    assert "runs uncompiled" in run.stderr


def test_the_version_says_whether_the_install_is_compiled():
    code = "import sys, tokengrid.cli; sys.argv[1:] = ['--version']; tokengrid.cli.main()"
    assert (python(code).stderr == "compiled\n") == compiled.is_compiled()
    assert python(code, **{compiled.SWITCH: "1"}).stderr.startswith("not compiled")
