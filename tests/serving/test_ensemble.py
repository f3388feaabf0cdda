import json
from concurrent.futures import ThreadPoolExecutor

import grpc
import msgspec
import numpy as np
import pytest
from tritonclient.grpc.service_pb2 import ModelInferRequest
from tritonclient.grpc.service_pb2_grpc import GRPCInferenceServiceStub

from tests.serving.calls import Scrape, http, infer, invoice, page, refusal, spaced_invoice, tensor
from tokengrid import limits
from tokengrid.training.generator import generate


def document(*pages):
    return json.dumps({"pages": pages}).encode()


def with_word(text, box):
    return document({"width": 595, "height": 842, "words": [{"text": text, "box": box}]})


BAD = {
    "nothing": (b"", "invalid_json"),
    "cut short": (invoice(1)[:-5], "invalid_json"),
    "a PDF": (b"%PDF-1.7\n\xe2\xe3\xcf\xd3", "invalid_json"),
    "NaN": (with_word("a", [0, 0, float("nan"), 9]), "invalid_json"),
    "a list": (b"[]", "invalid_document"),
    "no pages": (document(), "invalid_document"),
    "an inverted box": (with_word("a", [90, 90, 10, 10]), "invalid_document"),
    "a page of size zero": (document(page("a") | {"width": 0}), "invalid_document"),
    "a long word": (
        with_word("a" * (limits.MAX_WORD_CHARACTERS + 1), [0, 0, 9, 9]),
        "limit_exceeded",
    ),
    "too many words": (document(page(*"a" * (limits.MAX_PAGE_WORDS + 1))), "limit_exceeded"),
    "too many split words": (spaced_invoice(13), "limit_exceeded"),
    "too many pages": (document(*[page()] * (limits.MAX_REQUEST_PAGES + 1)), "limit_exceeded"),
}


@pytest.fixture(scope="module")
def generated():
    return [msgspec.json.encode(generate(seed).document) for seed in range(24)]


def test_a_stock_client_gets_the_embedded_results(stock_client, embedded, generated):
    results = infer(stock_client, generated)
    assert results == embedded(generated)
    assert any(result["fields"] and result["line_items"] for result in results)


def test_requests_that_share_a_batch_each_get_their_own_results(
    server, stock_client, embedded, generated
):
    requests = [[*generated[n : n + n % 3], invoice(n), b"bad"] for n in range(24)]
    before = Scrape(server.metrics_address).total("tokengrid_batch_pages_count")
    with ThreadPoolExecutor(len(requests)) as pool:
        replies = list(pool.map(lambda payloads: infer(stock_client, payloads), requests))
    assert replies == [embedded(payloads) for payloads in requests]
    runs = Scrape(server.metrics_address).total("tokengrid_batch_pages_count") - before
    assert runs < len(requests)


def test_http_gives_the_same_results(server, embedded):
    given = {"name": "DOCUMENTS", "datatype": "BYTES", "shape": [1], "data": [invoice(7).decode()]}
    status, text = http(
        server.http_address, "/v2/models/tokengrid/infer", json.dumps({"inputs": [given]})
    )
    [output] = json.loads(text)["outputs"]
    assert (status, output["name"], output["shape"]) == (200, "RESULTS", [1])
    assert [json.loads(result) for result in output["data"]] == embedded([invoice(7)])


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"%PDF-1.7", 500),
        (invoice(1), 500),
        (b'{"inputs":[{"name":"DOCUMENTS","datatype":"BYTES","shape":[1],"data":[{}]}]}', 500),
        (b'{"inputs":[{"name":"TEXT","datatype":"BYTES","shape":[1],"data":[""]}]}', 400),
        (b"", 400),
    ],
    ids=["a file", "a bare document", "an object for a string", "another name", "nothing"],
)
def test_http_answers_a_malformed_call_as_the_docs_say(server, body, status):
    answer, text = http(server.http_address, "/v2/models/tokengrid/infer", body)
    assert (answer, list(json.loads(text))) == (status, ["error"])


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_document_fails_alone(stock_client, embedded, kind):
    payload, code = BAD[kind]
    first, failure, last = infer(stock_client, [invoice(1), payload, invoice(2)])
    assert failure["error"]["code"] == code
    assert [first, last] == embedded([invoice(1), invoice(2)])


@pytest.mark.parametrize(
    "payloads",
    [
        pytest.param([], id="no documents"),
        pytest.param([b"bad"], id="one bad document"),
        pytest.param([b"", b"{}", b"\0"], id="all bad"),
        pytest.param([document(page()), document(page(), page())], id="all blank"),
        pytest.param([invoice(number) for number in range(256)], id="256 documents"),
        pytest.param([invoice(1, pages=500)], id="500 pages"),
        pytest.param([document(page())] * limits.MAX_REQUEST_DOCUMENTS, id="most documents"),
        pytest.param([document(*[page()] * (limits.MAX_REQUEST_PAGES // 4))] * 4, id="most pages"),
    ],
)
def test_a_request_of_any_allowed_size_is_answered(stock_client, embedded, payloads):
    assert infer(stock_client, payloads) == embedded(payloads)


@pytest.mark.parametrize(
    ("unit", "payload", "count"),
    [
        ("documents", lambda: b"{}", limits.MAX_REQUEST_DOCUMENTS + 1),
        ("bytes", lambda: b" " * (limits.MAX_REQUEST_BYTES // 2 + 1), 2),
        ("pages", lambda: invoice(1, pages=limits.MAX_REQUEST_PAGES // 4 + 1), 4),
        ("words", lambda: spaced_invoice(12), 9),
    ],
)
def test_a_request_past_a_limit_is_refused(stock_client, unit, payload, count):
    status, message = refusal(lambda: infer(stock_client, [payload()] * count))
    assert status == "INVALID_ARGUMENT"
    assert f"{unit}; the limit is" in message


@pytest.mark.parametrize(
    "given",
    [
        tensor("TEXT", np.array([invoice(1)], object)),
        tensor("DOCUMENTS", np.array([[invoice(1)]], object)),
        tensor("DOCUMENTS", np.zeros(3, np.float32)),
    ],
    ids=["name", "shape", "type"],
)
def test_a_wrong_tensor_is_refused(stock_client, given):
    assert refusal(lambda: stock_client.infer("tokengrid", [given]))[0] == "INVALID_ARGUMENT"


@pytest.mark.parametrize("content", [b"\xff\xff\xff\x7fab", b"\x01\0", b"\0\0\0\0" * 2, b""])
def test_a_tensor_with_wrong_lengths_spoils_no_other_request(server, content):
    def request(content):
        message = ModelInferRequest(model_name="tokengrid", raw_input_contents=[content])
        message.inputs.add(name="DOCUMENTS", datatype="BYTES", shape=[1])
        return message

    with grpc.insecure_channel(server.grpc_address, [("grpc.enable_http_proxy", 0)]) as channel:
        send = GRPCInferenceServiceStub(channel).ModelInfer.future
        calls = [send(request(given), 60) for given in [b"\x02\0\0\0{}", content] * 40]
        assert [call.code().name for call in calls] == ["OK", "INVALID_ARGUMENT"] * 40
