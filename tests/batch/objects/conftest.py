import json
import secrets

import pytest

from tests.batch.objects.seaweed import environment, proxy, seaweed
from tests.k8s.programs import ROOT
from tests.serving.calls import wait_until

DOCUMENT = (ROOT / "examples/document.json").read_bytes()


@pytest.fixture(scope="package")
def storage(tmp_path_factory):
    """Tokengrid reaches SeaweedFS through the proxy. The tests' own client goes directly."""
    from s3fs import S3FileSystem

    with (
        seaweed(tmp_path_factory.mktemp("s3")) as (port, key, secret),
        proxy(port) as relay,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in environment(relay.server_port, key, secret).items():
            patch.setenv(name, value)
        direct = S3FileSystem(
            endpoint_url=f"http://127.0.0.1:{port}",
            key=key,
            secret=secret,
            use_listings_cache=False,
        )
        direct.mkdir("invoices")
        wait_until(lambda: takes_objects(direct))
        yield direct, relay


def takes_objects(files):
    """SeaweedFS answers before a bucket has its volumes, and fails the first writes meanwhile."""
    try:
        files.pipe({f"invoices/first/{number}": DOCUMENT for number in range(32)}, batch_size=16)
    except OSError:
        return False
    return True


@pytest.fixture
def wire(storage):
    storage[1].reset()
    return storage[1]


class Bucket:
    """A folder of its own for each test, with `in/` and `out/`."""

    def __init__(self, files):
        self.files = files
        self.url = f"s3://invoices/{secrets.token_hex(4)}"
        self.inbox, self.out = f"{self.url}/in", f"{self.url}/out"

    def add(self, *names, content=DOCUMENT):
        urls = [f"{self.inbox}/{name}" for name in names]
        self.files.pipe(dict.fromkeys(urls, content), batch_size=16)
        return urls

    def parts(self):
        return [name for name in self.files.find(self.out) if name.endswith(".jsonl")]

    def lines(self):
        """As any other program would read the results."""
        content = b"".join(map(self.files.cat_file, self.parts()))
        return [json.loads(line) for line in content.splitlines()]

    def codes(self):
        """The name and error of every line."""
        return sorted(
            (line["source"].removeprefix(f"{self.inbox}/"), line.get("error", {}).get("code"))
            for line in self.lines()
        )


@pytest.fixture
def bucket(storage, wire):
    return Bucket(storage[0])
