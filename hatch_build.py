"""Compiles the modules that `tokengrid/compiled.py` names, where this machine can build C."""

import os
import runpy
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension
from setuptools.errors import BaseError, CCompilerError

ROOT = Path(__file__).parent
# Run by its path, since the package cannot be imported before it is installed.
COMPILED = runpy.run_path(str(ROOT / "tokengrid" / "compiled.py"))

# More optimisation and debugging symbols each double the build's time. A fused multiply-add
# would round otherwise than Python does.
_C_FLAGS = [] if os.name == "nt" else ["-O1", "-g0", "-ffp-contract=off"]
# Indices are still checked against their bounds: the kernels read what strangers send.
_DIRECTIVES = {"language_level": 3, "infer_types": True, "auto_pickle": False}
# Reading other libraries' types would take minutes, and their next release could fail the build.
_MYPY_SETTINGS = """
[mypy]
follow_imports = skip
ignore_missing_imports = True
[mypy-msgspec.*,tokengrid.*]
follow_imports = silent
[mypy-numpy.*,tokenizers.*,tokengrid.extractor]
follow_imports = skip
follow_imports_for_stubs = True
"""


class CompilingHook(BuildHookInterface[Any]):
    """Adds the extensions to a wheel, or to the checkout for an editable install."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Any failure stops the install, once a trivial extension has been built."""
        self._scratch = TemporaryDirectory()
        scratch, folder = Path(self._scratch.name), COMPILED["extensions_folder"]()
        is_editable = version == "editable"
        if os.environ.get(COMPILED["SWITCH"]) or (is_editable and folder.is_dir()):
            return
        if is_editable:
            shutil.rmtree(folder.parent, ignore_errors=True)
        if not _can_compile(scratch):
            self.app.display_warning("No C compiler or no Python.h: Tokengrid will be slower.")
            return
        built = _compile(scratch)
        if is_editable:
            shutil.copytree(built, folder)
        else:
            build_data["force_include"][str(built)] = folder.relative_to(ROOT).as_posix()
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Remove the C files."""
        self._scratch.cleanup()


def _can_compile(scratch: Path) -> bool:
    source = scratch / "probe.c"
    source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n")
    try:
        _build(Extension("probe", [str(source)]), scratch)
    except (BaseError, CCompilerError):
        return False
    return True


def _compile(scratch: Path) -> Path:
    """Build in a copy, as both translators write beside their input. Gives the results' folder."""
    ignored = shutil.ignore_patterns("__pycache__", "extensions", "model")
    shutil.copytree(ROOT / "tokengrid", scratch / "tokengrid", ignore=ignored)
    built = scratch / "extensions"
    built.mkdir()
    with chdir(scratch), ThreadPoolExecutor(os.cpu_count()) as pool:
        # The rules are one long job, which runs while the kernels are translated and built.
        jobs = {
            extension.name: pool.submit(_build, extension, scratch)
            for translate in (_rules, _kernels)
            for extension in translate()
        }
        for name, job in jobs.items():
            job.result().rename(built / f"{name}{EXTENSION_SUFFIXES[0]}")
    return built


def _rules() -> list[Extension]:
    from mypyc.build import mypycify

    Path("mypy.ini").write_text(_MYPY_SETTINGS)
    arguments = ["--config-file=mypy.ini", *_relative(COMPILED["rule_sources"]())]
    return mypycify(arguments, group_name="tokengrid.rules")


def _kernels() -> list[Extension]:
    from Cython.Build import cythonize

    sources = _relative(COMPILED["kernel_sources"]())
    extensions: list[Extension] = cythonize(sources, compiler_directives=_DIRECTIVES, quiet=True)
    return extensions


def _relative(paths: list[Path]) -> list[str]:
    return [str(path.relative_to(ROOT)) for path in paths]


def _build(extension: Extension, scratch: Path) -> Path:
    # The next compiler's new warning is no reason to fail.
    flags = [flag for flag in extension.extra_compile_args if flag not in ("-Werror", "/WX")]
    extension.extra_compile_args = [*flags, *_C_FLAGS]
    command = Distribution({"ext_modules": [extension]}).get_command_obj("build_ext")
    command.build_lib, command.build_temp = str(scratch / "lib"), str(scratch / "objects")
    command.ensure_finalized()
    command.run()
    return Path(command.get_ext_fullpath(extension.name))
