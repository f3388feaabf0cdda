"""Start real Triton and the HTTP API, post an invoice PDF, and print what comes back.

Usage: python examples/demo.py [INVOICE.pdf ...]
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import msgspec

from tokengrid.errors import TokengridError
from tokengrid.readers import File
from tokengrid.result import Outcome, parse_outcome
from tokengrid.serving.launcher import Server
from tokengrid.writers import Format, open_writer

LISTENING = "Listening on http://"


def main(paths: list[Path]) -> None:
    files = [File.at(path).loaded() for path in paths]
    print("Starting Triton and the API ...")
    with Server() as server, running_api(server.grpc_address) as address:
        print(f"Model {server.model_hash} is served at {server.grpc_address} ({server.runtime}).")
        print(f"POST http://{address}/v1/extract")
        began = time.perf_counter()
        outcomes = [outcome for file in files for outcome in post(address, file)]
        elapsed_ms = (time.perf_counter() - began) * 1000
    with open_writer(Format.TABLE, None) as writer:
        for outcome in outcomes:
            writer.write(outcome)
    print(f"From file to result took {elapsed_ms:.0f} ms. Both servers have stopped.")


@contextmanager
def running_api(triton: str) -> Iterator[str]:
    """The address of `tokengrid api`, on a free port."""
    tokengrid = Path(sys.executable).with_name("tokengrid")
    command = [tokengrid, "api", "--server", triton, "--port", "0", "--workers", "1"]
    # The demo's own API needs none of the keys that this shell may hold for another.
    command = ["env", "-u", "TOKENGRID_API_KEYS", *command]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as api:
        try:
            for line in api.stderr:
                if line.startswith(LISTENING):
                    yield line.removeprefix(LISTENING).strip()
                    return
                print(line, end="", file=sys.stderr)
            raise TokengridError("the API did not start")
        finally:
            api.terminate()
            api.communicate()


def post(address: str, file: File) -> list[Outcome]:
    """As `curl --data-binary @FILE` does."""
    with closing(HTTPConnection(address)) as connection:
        connection.request("POST", "/v1/extract?" + urlencode({"name": file.source}), file.read())
        answer = msgspec.json.decode(connection.getresponse().read())
    if "error" in answer:
        raise TokengridError(f"{file.source}: {answer['error']['message']}")
    return [parse_outcome(msgspec.json.encode(entry)) for entry in answer["results"]]


if __name__ == "__main__":
    try:
        main([Path(name) for name in sys.argv[1:] or [Path(__file__).with_name("invoice.pdf")]])
    except TokengridError as error:
        raise SystemExit(f"error: {error}") from None
