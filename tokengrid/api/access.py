"""Who may call: whoever has a key. Without keys, any program, but no other site's web page."""

import hashlib
import hmac
import os
import re
from collections.abc import Sequence
from pathlib import Path

from starlette.datastructures import Headers
from starlette.requests import Request

from tokengrid.api.answers import Cause, RefusedError
from tokengrid.api.settings import ApiError
from tokengrid.loopback import is_from_another_site, names_loopback

KEYS_VARIABLE = "TOKENGRID_API_KEYS"

_SHORTEST_KEY = 16


def load_keys(file: Path | None) -> tuple[str, ...]:
    """The keys in the file and in the environment. A source without any is a mistake."""
    sources = {}
    if KEYS_VARIABLE in os.environ:
        sources[KEYS_VARIABLE] = os.environ[KEYS_VARIABLE]
    if file:
        try:
            sources[str(file)] = file.read_text("utf-8-sig")
        except OSError as error:
            raise ApiError(f"cannot read the keys in {file}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise ApiError(f"cannot read the keys in {file}: save it as UTF-8") from None
    return tuple(key for source, text in sources.items() for key in _keys_in(text, source))


def _keys_in(text: str, source: str) -> list[str]:
    # The long words of a comment must not become keys.
    keys = re.sub(r"(?m)(^|\s)#.*", " ", text).replace(",", " ").split()
    if not keys:
        raise ApiError(f"{source} holds no key")
    for number, key in enumerate(keys, 1):
        if len(key) < _SHORTEST_KEY or not (key.isascii() and key.isprintable()):
            raise ApiError(
                f"key {number} in {source} must have {_SHORTEST_KEY} or more ASCII characters; "
                "make one with `openssl rand -hex 24`"
            )
    return keys


class Access:
    """Checks that raise `RefusedError`. With `any_host`, the API answers under any name."""

    def __init__(self, keys: Sequence[str], any_host: bool) -> None:
        # Digests are all of one length, so a comparison does not tell that of a key.
        self._digests = [_digest(key) for key in keys]
        self._any_host = any_host

    def check_key(self, headers: Headers) -> None:
        """Where there are keys, the call must have one."""
        if not self._digests:
            return
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = headers.get("x-api-key") or (token.strip() if scheme.lower() == "bearer" else "")
        if not given:
            message = "send a key as `X-Api-Key: KEY` or `Authorization: Bearer KEY`"
            raise RefusedError(Cause.UNAUTHORIZED, message)
        digest = _digest(given)
        if not sum(hmac.compare_digest(digest, known) for known in self._digests):
            raise RefusedError(Cause.UNAUTHORIZED, "this key is not known")

    def check_site(self, request: Request) -> None:
        """A page can make a browser call this address, though never with a key that it lacks."""
        if self._digests:
            return
        if not (self._any_host or names_loopback(request.headers)):
            raise RefusedError(
                Cause.FORBIDDEN,
                "without keys, the Host must be localhost or a loopback address. "
                "To use another name, start the API with keys",
            )
        if is_from_another_site(request.method, request.headers):
            raise RefusedError(Cause.FORBIDDEN, "a web page of another origin cannot use this API")


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
