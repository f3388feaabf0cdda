"""The docs page: Swagger UI, from files on this machine."""

from importlib.metadata import distribution
from pathlib import Path

from starlette.responses import FileResponse

_OWN = Path(__file__).with_name("page")
_SWAGGER_FILES = ("swagger-ui-bundle.js", "swagger-ui.css", "favicon-32x32.png")
# The browser itself then keeps the page from every other address, and out of other pages' frames.
_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "frame-ancestors 'none'"
)


def page_files() -> dict[str, Path]:
    """The file behind each of the page's URL paths."""
    swagger = Path(str(distribution("swagger-ui-py").locate_file("swagger_ui/static")))
    return {
        "/docs": _OWN / "index.html",
        "/docs/start.js": _OWN / "start.js",
        **{f"/docs/{name}": swagger / name for name in _SWAGGER_FILES},
    }


def page_response(file: Path) -> FileResponse:
    """One of those files."""
    return FileResponse(file, headers={"Content-Security-Policy": _POLICY})
