"""Self-hosted invoice extraction.

from tokengrid import Extractor

for outcome in Extractor().extract_files("inbox"):
    ...
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tokengrid.compiled import prefer_extensions

prefer_extensions()

__all__ = ["Document", "Extractor", "Failure", "Hints", "Result"]

if TYPE_CHECKING:
    from tokengrid.document import Document, Hints
    from tokengrid.extractor import Extractor
    from tokengrid.result import Failure, Result
else:
    _MODULES = {
        "Document": "document",
        "Extractor": "extractor",
        "Failure": "result",
        "Hints": "document",
        "Result": "result",
    }

    # On first use, since every worker and server step imports this package too.
    def __getattr__(name: str) -> type:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
