"""Runs the tool on loopback, and opens a browser on it."""

import gc
import html
import secrets
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn

from tokengrid.listening import listen, url_of
from tokengrid.review.app import build_app
from tokengrid.review.desk import Desk
from tokengrid.review.pages import Pages


def serve(results: Path, port: int, browser: bool, announce: Callable[[str], object]) -> None:
    """Answer until a signal comes. `announce` gets the address, with its token."""
    with ExitStack() as stack:
        listener = stack.enter_context(listen("127.0.0.1", port))
        desk = _load(results)
        pages = stack.enter_context(closing(Pages(results)))
        token = secrets.token_urlsafe(32)
        url = f"{url_of(listener)}/?token={token}"
        config = uvicorn.Config(
            build_app(desk, pages, token),
            interface="asgi3",
            lifespan="off",
            ws="none",
            access_log=False,  # It would show the token.
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        announce(url)
        if browser:
            door = stack.enter_context(_door(url))
            # A browser in the terminal does not return until it is closed.
            Thread(target=webbrowser.open, args=[door], daemon=True).start()
        uvicorn.Server(config).run([listener])


def _load(results: Path) -> Desk:
    """Results hold no cycles, so the collector would only walk them again and again."""
    gc.disable()
    try:
        return Desk(results)
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _door(url: str) -> Iterator[str]:
    """The address of a private file that leads to `url`. Anyone can read a browser's arguments."""
    with TemporaryDirectory(prefix="tokengrid-review-") as folder:
        door = Path(folder, "open.html")
        target = html.escape(url)
        door.write_text(
            f'<!DOCTYPE html><meta http-equiv="refresh" content="0;url={target}">'
            f'<a href="{target}">Open the review</a>'
        )
        yield door.as_uri()
