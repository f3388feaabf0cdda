"""Which modules are compiled to C on installing, and how their extensions come to be imported.

The extensions do not lie beside their sources, but in a folder that is named after a digest of
them. So one that is stale is never found, and the sources run in its place.
"""

import os
import sys
import warnings
import zlib
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

PACKAGE = Path(__file__).parent
EXTENSIONS = PACKAGE / "extensions"
# Set to anything, it makes an install compile nothing, and a run use the sources.
SWITCH = "TOKENGRID_UNCOMPILED"

# Loops over characters, words and PDFium's objects, in Cython's pure Python mode.
_KERNELS = (
    "features/geometry.py",
    "features/layout.py",
    "features/lexicon.py",
    "features/traits.py",
    "readers/pdf/calls.py",
    "readers/pdf/spacing.py",
)
# Ordinary typed Python, for mypyc.
_RULES = ("decoding", "values")


def kernel_sources() -> list[Path]:
    """What Cython compiles."""
    return [PACKAGE / name for name in _KERNELS]


def rule_sources() -> list[Path]:
    """What mypyc compiles. A module that finds a file beside itself has to stay where it is."""
    paths = sorted(path for folder in _RULES for path in (PACKAGE / folder).rglob("*.py"))
    return [path for path in paths if path.name not in ("__init__.py", "cldr.py")]


def extensions_folder() -> Path:
    """Where the extensions belong that are built from the sources as they are now."""
    digest = 0
    for path in kernel_sources() + rule_sources():
        digest = zlib.crc32(path.read_bytes(), digest)
    return EXTENSIONS / f"{sys.implementation.cache_tag}-{digest:08x}"


def is_compiled() -> bool:
    """Whether this process runs the extensions."""
    return any(isinstance(finder, _Finder) for finder in sys.meta_path)


def prefer_extensions() -> None:
    """From now on, import a module's extension in place of its source, if they were built."""
    if os.environ.get(SWITCH) or not EXTENSIONS.is_dir():
        return
    folder = extensions_folder()
    if folder.is_dir():
        sys.meta_path.insert(0, _Finder(folder))
    else:
        warnings.warn(
            "Tokengrid runs uncompiled, and slower, since its sources have changed; "
            "install it again, or run `make install` in a checkout",
            stacklevel=2,
        )


class _Finder:
    """Finds the extensions in one folder, each named after its module in full."""

    def __init__(self, folder: Path) -> None:
        files = folder.glob(f"*{EXTENSION_SUFFIXES[0]}")
        self._files = {file.name.removesuffix(EXTENSION_SUFFIXES[0]): file for file in files}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return spec_from_file_location(name, self._files[name]) if name in self._files else None
