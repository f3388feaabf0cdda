"""`tokengrid review`: check and correct results in a browser."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from tokengrid.cli.exits import quiet_exits
from tokengrid.review import corrections_path
from tokengrid.review.server import serve


def run(
    results: Annotated[
        Path, Argument(help="JSON Lines from `tokengrid extract`.", exists=True, dir_okay=False)
    ],
    port: Annotated[
        int, Option(min=0, max=65535, help="The port on 127.0.0.1.", show_default="a free one")
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Check and correct results in a browser.

    Run it in the folder where the results were made, so that it finds their files.
    """

    def announce(url: str) -> None:
        echo(url)
        echo(f"Changes are saved in {corrections_path(results)}. Ctrl-C stops the tool.", err=True)

    with quiet_exits(None):
        serve(results, port, not no_browser, announce)
