"""A listening socket, or an error that says which option to change."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from tokengrid.errors import TokengridError


class ListenError(TokengridError):
    """The host is not known, or the port is taken."""


def resolve(host: str) -> str:
    """A numeric address: IPv4, where the name has both."""
    try:
        *_, (address, *_) = min(socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise ListenError(f"cannot listen on {host!r}: {error}") from None
    return str(address)


def listen(address: str, port: int) -> socket.socket:
    """At a numeric address. The port 0 is any free one."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    with naming_port(address, port, "--port"):
        return socket.create_server((address, port), family=family)


def url_of(listener: socket.socket, scheme: str = "http") -> str:
    """Such as `http://127.0.0.1:8080`."""
    address, port, *_ = listener.getsockname()
    return f"{scheme}://[{address}]:{port}" if ":" in address else f"{scheme}://{address}:{port}"


@contextmanager
def naming_port(address: str, port: int, option: str) -> Iterator[None]:
    """Around a call that binds."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        message = f"cannot listen on {address} port {port}: {cause}. Choose another {option}"
        raise ListenError(message) from None
