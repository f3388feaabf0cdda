"""Calls of the API, down to single bytes on the wire."""

import json
import socket
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.readers.drawing import encoded, invoice, pdf, scan
from tests.serving.calls import Scrape, wait_until

EXTRACT = "/v1/extract"
FORM = {"Content-Type": "multipart/form-data; boundary=edge"}
PDF = pdf(invoice)
SCAN = encoded(scan())


class Answer(NamedTuple):
    status: int
    headers: object
    body: bytes

    @property
    def results(self):
        assert self.status == 200, self.body
        return json.loads(self.body)["results"]

    @property
    def error(self):
        return json.loads(self.body)["error"]

    @property
    def refusal(self):
        return self.status, self.error["code"]


def _answer(response):
    return Answer(response.status, response.headers, response.read())


def call(api, method, path, body=None, headers=None):
    with closing(HTTPConnection("127.0.0.1", api.port, timeout=120)) as connection:
        connection.request(method, path, body, headers or {})
        return _answer(connection.getresponse())


def post(api, body=PDF, query="", headers=None):
    return call(api, "POST", EXTRACT + query, body, headers)


def part(content, name=b"file", filename=b"a.pdf"):
    named = b"" if filename is None else b'; filename="%b"' % filename
    head = b'--edge\r\nContent-Disposition: form-data; name="%b"%b' % (name, named)
    return b"%b\r\n\r\n%b\r\n" % (head, content)


def post_form(api, *parts, query=""):
    return post(api, b"".join(parts) + b"--edge--\r\n", query, FORM)


@contextmanager
def begun(api, body, size=None, more=""):
    """The socket of a call that has sent this much of a body of `size` bytes."""
    with socket.create_connection(("127.0.0.1", api.port), timeout=120) as connection:
        head = f"POST {EXTRACT} HTTP/1.1\r\nHost: localhost\r\n{more}"
        connection.sendall(f"{head}Content-Length: {size or len(body)}\r\n\r\n".encode() + body)
        yield connection


def answer_on(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return _answer(response)


def metric(api, name, **labels):
    return Scrape(urlsplit(api.metrics_url).netloc).total(f"tokengrid_api_{name}", **labels)


def await_queue(api, **requests):
    for lane, count in requests.items():
        wait_until(lambda: metric(api, "queue_requests", lane=lane) == count)  # noqa: B023
