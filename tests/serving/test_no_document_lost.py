"""Two servers behind one client, and a mishap while 5,000 documents are in flight."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import msgspec
import psutil
import pytest

from tests.serving.calls import Scrape, invoice, wait_until
from tests.serving.processes import Serve
from tokengrid_client import Client

pytestmark = pytest.mark.cluster

DOCUMENTS = [invoice(number) for number in range(5000)]
BATCH = 16
BATCHES = [DOCUMENTS[start : start + BATCH] for start in range(0, len(DOCUMENTS), BATCH)]


@pytest.fixture(scope="module")
def check(embedded):
    expected = embedded(DOCUMENTS)

    def check_outcomes(outcomes):
        got = msgspec.json.decode(msgspec.json.encode(outcomes))
        wrong = [one for one, right in zip(got, expected, strict=True) if one != right]
        assert not wrong, f"{len(wrong)} are wrong, first {wrong[0]}"

    return check_outcomes


@contextmanager
def two_servers(*arguments):
    with Serve("--device=cpu", *arguments) as first, Serve("--device=cpu", *arguments) as second:
        yield first, second


def client_of(servers, **options):
    address = "ipv4:" + ",".join(server.grpc_address for server in servers)
    return Client(address, batch_pages=BATCH, **options)


def answered(server):
    return Scrape(server.metrics_address).total("tokengrid_documents_total")


def extract_during(mishap, servers):
    """The mishap begins once both servers are at work."""
    with ThreadPoolExecutor(1) as pool, client_of(servers, max_in_flight=16) as client:
        outcomes = pool.submit(client.extract, DOCUMENTS)
        wait_until(lambda: all(map(answered, servers)))
        assert not outcomes.done()
        mishap()
        return outcomes.result()


def test_a_rolling_restart_loses_no_document(check):
    restarted = []

    def documents():
        """Ever more slowly, so that the stream outlasts both restarts on any machine."""
        for number, batch in enumerate(BATCHES):
            yield from batch
            time.sleep(0 if len(restarted) == 2 else (number / len(BATCHES)) ** 3)
        assert len(restarted) == 2

    with two_servers() as servers, ThreadPoolExecutor(1) as pool, client_of(servers) as client:
        outcomes = pool.submit(lambda: list(client.extract_many(documents())))
        for server in servers:
            wait_until(lambda: all(map(answered, servers)))
            server.popen.terminate()
            assert server.popen.wait(60) == 0
            server.start()
            restarted.append(server)
        check(outcomes.result())


def test_kill_9_of_a_server_loses_no_document(check):
    with two_servers() as servers:

        def kill():
            triton = servers[0].triton()
            servers[0].popen.kill()
            with suppress(psutil.NoSuchProcess):
                triton.kill()

        check(extract_during(kill, servers))
        assert servers[0].fault()


def test_kill_9_of_a_step_loses_no_document(check):
    with two_servers() as servers:
        check(extract_during(lambda: servers[0].step("network").kill(), servers))
        wait_until(lambda: "ready again" in servers[0].log)


def test_five_times_the_sustainable_load_loses_no_document(check):
    with two_servers("--max-wait=0.05") as servers:
        with client_of(servers) as client:
            client.extract(DOCUMENTS[:200])  # warms the steps up
            began = time.monotonic()
            client.extract(DOCUMENTS[:1000])
            sustainable = 1000 / (time.monotonic() - began)
        with (
            ThreadPoolExecutor(len(BATCHES)) as pool,
            client_of(servers, max_in_flight=len(BATCHES)) as client,
        ):
            began, replies = time.monotonic(), []
            for number, batch in enumerate(BATCHES):
                time.sleep(max(0, began + number * BATCH / (5 * sustainable) - time.monotonic()))
                replies.append(pool.submit(client.extract, batch))
            check([outcome for reply in replies for outcome in reply.result()])
        scrapes = [Scrape(server.metrics_address) for server in servers]
        assert any(s.total("tokengrid_refused_requests_total", cause="overloaded") for s in scrapes)
        assert not any(server.fault() or "restarting" in server.log for server in servers)
