"""Keeps Triton or the API at work, however fast or busy the machine is."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import urllib3

from tests.k8s.programs import ROOT
from tests.serving.calls import connect, infer, long_invoice

_CLIENTS = 6


def saturating(address):
    """Every instance of the network step."""
    documents = [long_invoice(0, pages=8)]

    def send(stop):
        with connect(address) as client:
            while not stop.is_set():
                infer(client, documents)

    return _sending(send)


def saturating_api(url):
    """Every reader. A text PDF that is sent to OCR costs the API much, and Triton little."""
    pdf = (ROOT / "examples/invoice.pdf").read_bytes()

    def send(stop):
        with urllib3.PoolManager(retries=False) as http:
            while not stop.is_set():
                answer = http.request("POST", f"{url}/v1/extract?ocr=always", body=pdf)
                assert answer.status == 200, answer.data

    return _sending(send, clients=2)


@contextmanager
def _sending(send, clients=_CLIENTS):
    stop = threading.Event()
    with ThreadPoolExecutor(clients) as pool:
        senders = [pool.submit(send, stop) for _ in range(clients)]
        try:
            yield
        finally:
            stop.set()
    for sender in senders:
        sender.result()
