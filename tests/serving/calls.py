"""Documents, and calls to a server through the stock Triton client."""

import json
import time
from http.client import HTTPConnection

import numpy as np
import pytest
import tritonclient.grpc as triton
from prometheus_client.parser import text_string_to_metric_families

_CHANNEL = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]


def page(*texts):
    """Two words a line."""
    words = []
    for index, text in enumerate(texts):
        x, y = 50 + 200 * (index % 2), 20 + 14 * (index // 2)
        words.append({"text": text, "box": [x, y, x + 80, y + 10]})
    return {"width": 595, "height": 842, "words": words}


def invoice(number, pages=1):
    """A small document whose id, and some of whose words, are its own."""
    sheet = page("Invoice", f"INV-{number}", "Date", "2024-03-15", "Total", f"{number}.50")
    return json.dumps({"id": str(number), "pages": [sheet] * pages}).encode()


def long_invoice(number, pages, words=200):
    """Pages as dense as real ones, which keep the network busy."""
    sheet = page(*(f"item{index}" for index in range(words)))
    return json.dumps({"id": str(number), "pages": [sheet] * pages}).encode()


def spaced_invoice(pages):
    """20,000 words a page once its texts are split, in 42 kB."""
    return json.dumps({"pages": [page(*["a " * 500] * 40)] * pages}).encode()


def connect(address, **options):
    return triton.InferenceServerClient(address, channel_args=_CHANNEL, **options)


def tensor(name, array):
    kind = triton.np_to_triton_dtype(array.dtype)
    return triton.InferInput(name, list(array.shape), kind).set_data_from_numpy(array)


def documents_tensor(payloads):
    return tensor("DOCUMENTS", np.array(payloads, object))


def infer(client, payloads, timeout_s=120):
    """The ensemble's results, as dictionaries."""
    reply = client.infer("tokengrid", [documents_tensor(payloads)], client_timeout=timeout_s)
    return [json.loads(result) for result in reply.as_numpy("RESULTS")]


def http(address, path, body=None):
    """The status and text of a GET, or of a POST if there is a body."""
    connection = HTTPConnection(address, timeout=60)
    try:
        connection.request("GET" if body is None else "POST", path, body)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


class Scrape:
    """A server's metrics at one moment."""

    def __init__(self, address):
        self.text = http(address, "/metrics")[1]
        self.families = list(text_string_to_metric_families(self.text))

    def total(self, name, **labels):
        return sum(
            sample.value
            for family in self.families
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


def admitted(server):
    return Scrape(server.metrics_address).total("tokengrid_step_seconds_count", step="admit")


def wait_until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.05)
    return value


def refusal(call):
    """The name of the gRPC status with which a call fails, and its message."""
    with pytest.raises(triton.InferenceServerException) as raised:
        call()
    return raised.value.status().removeprefix("StatusCode."), raised.value.message()
