"""A real S3 server on loopback, and a proxy before it that counts requests and can fail them."""

import http.client
import json
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from os import devnull

from tests.k8s.programs import running
from tests.serving.calls import wait_until
from tests.serving.processes import free_ports


def environment(port, key, secret):
    """All that a client would otherwise look for in files, or at a cloud's own addresses."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{port}",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": key,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": devnull,
        "AWS_SHARED_CREDENTIALS_FILE": devnull,
        "AWS_MAX_ATTEMPTS": "2",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


@contextmanager
def seaweed(folder):
    """Gives the port, the key and the secret."""
    key, secret = secrets.token_hex(8), secrets.token_hex(16)
    identity = {
        "name": "tests",
        "credentials": [{"accessKey": key, "secretKey": secret}],
        "actions": ["Admin", "Read", "List", "Write"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{s}.port{k}" for s in ("master", "volume", "filer", "s3") for k in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    flags = ports | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 1000,
        "volume.minFreeSpace": 0,
        "filer.localSocket": folder / "filer.sock",
        "s3": "true",
        "s3.config": folder / "s3.json",
        "s3.localSocket": folder / "s3.sock",
        "s3.port.iceberg": 0,
    }
    arguments = (f"-{flag}={value}" for flag, value in flags.items())
    with running("weed", "server", *arguments, log=folder / "log") as process:

        def is_ready():
            assert process.poll() is None, (folder / "log").read_text()
            return "Start Seaweed S3 API Server" in (folder / "log").read_text()

        wait_until(is_ready)
        yield ports["s3.port"], key, secret


class Proxy(ThreadingHTTPServer):
    """`fault(method, path)` gives a status to answer with, or the name of a `_Relay`'s misdeed."""

    request_queue_size = 128

    def __init__(self, upstream_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream_port = upstream_port
        self.reset()

    def reset(self):
        self.requests = []
        self.fault = lambda method, path: None

    def downloads(self):
        """The last names of the inputs that were asked for."""
        asked = (path for method, path in self.requests if method == "GET")
        return sorted(path.rpartition("/")[2] for path in asked if "/in/" in path)

    def handle_error(self, *_):
        """A killed client leaves broken connections."""


class _Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path))
        fault = self.server.fault(self.command, self.path)
        if isinstance(fault, int):
            return self.answer(fault, {"Content-Length": "0"}, b"")
        if fault == "always say yes":
            return self.answer(200, {"Content-Length": "0"}, b"")
        upstream = http.client.HTTPConnection("127.0.0.1", self.server.upstream_port)
        upstream.request(self.command, self.path, body, dict(self.headers))
        response = upstream.getresponse()
        content, headers = response.read(), dict(response.headers)
        upstream.close()
        if headers.pop("Transfer-Encoding", None):
            headers["Content-Length"] = str(len(content))
        self.close_connection = fault in ("lose the answer", "cut it short")
        if fault != "lose the answer":
            self.answer(response.status, headers, content[: 10 if fault else None])
        return None

    do_GET = do_HEAD = do_PUT = relay  # noqa: N815

    def answer(self, status, headers, content):
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)


@contextmanager
def proxy(upstream_port):
    with Proxy(upstream_port) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
