import ssl
import subprocess
from contextlib import closing
from http.client import HTTPSConnection
from urllib.parse import urlsplit

import pytest

from benchmarks.api_process import Api
from tests.api.calls import EXTRACT, PDF, answer_on, begun, call, metric, post
from tokengrid.api.access import KEYS_VARIABLE, load_keys
from tokengrid.api.server import Api as Listener
from tokengrid.api.settings import ApiError, Settings
from tokengrid.readers import File
from tokengrid_client.connection import ConnectError
from tokengrid_client.load import ApiLoadGenerator, ApiTarget

IN_FILE, IN_VARIABLE = "a-key-from-the-file", "a-key-from-the-environment"


@pytest.fixture(scope="module")
def keyed(server, tmp_path_factory):
    keys = tmp_path_factory.mktemp("keys") / "keys"
    keys.write_bytes(f"\ufeff# accounts-payable-department\r\n{IN_FILE}\r\n".encode())
    arguments = f"--server={server.grpc_address} --workers=1 --metrics-port=0 --keys-file={keys}"
    with Api(*arguments.split(), environment={KEYS_VARIABLE: IN_VARIABLE}) as api:
        yield api


def test_each_key_opens_in_either_header_under_any_host_name(keyed):
    assert post(keyed, headers={"X-Api-Key": IN_FILE, "Host": "invoices.example"}).status == 200
    assert post(keyed, headers={"Authorization": f"bearer {IN_VARIABLE}"}).status == 200


@pytest.mark.parametrize(
    "header",
    [
        "",
        f"X-Api-Key: {IN_FILE[:-1]}\r\n",
        "X-Api-Key: accounts-payable-department\r\n",
        "X-Api-Key: schlüssel\r\n",
        "Authorization: Bearer\r\n",
        f"Authorization: Basic {IN_FILE}\r\n",
    ],
)
def test_without_a_right_key_the_body_is_not_even_awaited(keyed, header):
    with begun(keyed, b"", size=999, more=header) as connection:
        answer = answer_on(connection)
    assert (*answer.refusal, answer.headers["WWW-Authenticate"]) == (401, "unauthorized", "Bearer")


def test_probes_and_metrics_need_no_key_and_the_metrics_port_takes_them_off_the_main_one(keyed):
    for path in ("/healthz", "/readyz", "/openapi.json", "/docs"):
        assert call(keyed, "GET", path).status == 200
    assert urlsplit(keyed.metrics_url).port != keyed.port
    assert metric(keyed, "ready") == 1
    assert call(keyed, "GET", "/metrics").status == 404


def test_no_key_reaches_the_log_or_a_worker(keyed):
    [worker] = keyed.workers()
    assert "a-key-from" not in keyed.log + str(worker.environ())


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "site.example", "Origin": "http://site.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost.site.example"},
    ],
)
def test_without_keys_the_call_of_another_sites_page_is_refused(api, headers):
    assert post(api, headers=headers).refusal == (403, "forbidden")


def test_a_rebound_name_reads_no_metrics_and_a_link_opens_the_docs(api):
    assert call(api, "GET", "/metrics", headers={"Host": "site.example"}).status == 403
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document", "Host": "[::1]:8080"}
    assert call(api, "GET", "/docs", headers=link).status == 200


def test_off_loopback_it_needs_keys_or_plain_words():
    # Nothing is bound until the block is entered.
    with pytest.raises(ApiError, match="--allow-unauthenticated"):
        Listener(Settings(host="0.0.0.0"))
    Listener(Settings(host="0.0.0.0", keys=(IN_FILE,)))
    Listener(Settings(host="0.0.0.0", allow_unauthenticated=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "holds no key"), (" ,\n", "holds no key"), (f"{IN_FILE},tiny", "key 2")],
)
def test_an_empty_secret_or_a_weak_key_stops_the_start(monkeypatch, text, cause):
    monkeypatch.setenv(KEYS_VARIABLE, text)
    with pytest.raises(ApiError, match=cause) as raised:
        load_keys(None)
    assert "tiny" not in str(raised.value)


def test_https_answers_a_caller_that_trusts_the_certificate(server, tmp_path):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=api "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key -out cert"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    cert, key = tmp_path / "cert", tmp_path / "key"
    with pytest.raises(ApiError, match="as a PEM certificate"):
        Listener(Settings(https_cert=key, https_key=cert))
    arguments = f"--server={server.grpc_address} --workers=1 --https-cert={cert} --https-key={key}"
    with Api(*arguments.split()) as api:
        trust = ssl.create_default_context(cafile=cert)
        with closing(HTTPSConnection("127.0.0.1", api.port, context=trust)) as connection:
            connection.request("POST", EXTRACT, PDF)
            assert b"INV-2041" in connection.getresponse().read()
        with pytest.raises(ConnectionError):
            post(api)
        assert ApiLoadGenerator(ApiTarget(api.url, ca=cert), [File(PDF)]).files.pages == 1
        with pytest.raises(ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
            ApiLoadGenerator(ApiTarget(api.url), [File(PDF)])
