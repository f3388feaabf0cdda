"""Any web page can make the user's browser call a local server. These checks tell when one has."""

import ipaddress
import re
from collections.abc import Mapping

_HOST = re.compile(r"(?:\[(?P<ipv6>[^]]+)\]|(?P<name>[^:]+))(?::[0-9]*)?")


def is_loopback(host: str) -> bool:
    """Whether this name or address means the machine itself, whatever DNS says."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def names_loopback(headers: Mapping[str, str]) -> bool:
    """Whether the Host is one. A site that points its own name here is of the same origin."""
    found = _HOST.fullmatch(headers.get("host", ""))
    return found is not None and is_loopback(found["ipv6"] or found["name"])


def is_from_another_site(method: str, headers: Mapping[str, str]) -> bool:
    """Following a link does not count, as the page that holds it sees nothing of the answer."""
    if method == "GET" and headers.get("sec-fetch-dest") == "document":
        return False
    if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return True
    host = headers.get("host")
    return headers.get("origin") not in (None, f"http://{host}", f"https://{host}")
