"""What a call gets, from the real command before real Triton."""

import json
import os
import subprocess

import psutil
import pytest

from benchmarks.api_process import TOKENGRID, Api
from benchmarks.containers import mail, zipped
from benchmarks.einvoice_files import ubl
from tests.api.calls import (
    EXTRACT,
    FORM,
    PDF,
    SCAN,
    answer_on,
    await_queue,
    begun,
    call,
    metric,
    part,
    post,
    post_form,
)
from tests.readers.drawing import pdf
from tokengrid_client.load.corpus import generated_files


def ambiguous(canvas):
    lines = ["INVOICE", "Invoice number: INV-2041", "Invoice date: 03/04/2025", "Total due: $84.50"]
    for row, line in enumerate(lines):
        canvas.drawString(60, 760 - 30 * row, line)


AMBIGUOUS = pdf(ambiguous, size=(595, 842))


def comparable(outcomes):
    """The last digit of a confidence depends on the other pages of its batch."""
    confidences = []

    def take_confidence(entries):
        confidences.append(entries.pop("confidence", 0))
        return entries

    return json.loads(json.dumps(outcomes), object_hook=take_confidence), confidences


def test_curl_gets_what_extract_gives_for_every_kind_of_file(api, tmp_path):
    files = {file.source: file.read() for file in generated_files(4)} | {
        "scan.png": SCAN,
        "empty.pdf": b"",
        "cut.pdf": PDF[:200],
        "e-invoice.xml": ubl(),
        "mail.eml": bytes(mail([("a.pdf", PDF), ("b.pdf", AMBIGUOUS)])),
        "large.zip": zipped((f"{number}.pdf", PDF) for number in range(20)),
        "Müller <b>.pdf": PDF,
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)

    def printed(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True).stdout

    fields = [f"-Ffile=@{name}" for name in files]
    answer = printed("curl", "-q", "--noproxy", "*", *fields, api.url + EXTRACT)
    lines = printed(TOKENGRID, "extract", "--device=cpu", *files).splitlines()
    got, confidences = comparable(json.loads(answer)["results"])
    expected, expected_confidences = comparable(list(map(json.loads, lines)))
    assert got == expected
    assert confidences == pytest.approx(expected_confidences, abs=0.002)
    assert len(got) == 31
    assert [entry["source"] for entry in got if "error" in entry] == ["empty.pdf", "cut.pdf"]


def test_without_a_server_it_runs_the_model_itself(api):
    with Api("--workers=1", "--device=cpu") as embedded:
        assert comparable(post(embedded).results)[0] == comparable(post(api).results)[0]
        assert call(embedded, "GET", "/readyz").status == 200


def test_a_raw_body_is_one_file_also_in_chunks_and_under_curls_default_type(api):
    expected = post_form(api, part(PDF, filename="é.pdf".encode())).results
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert post(api, PDF, "?name=%C3%A9.pdf", headers).results == expected
    assert post(api, iter([PDF[:99], PDF[99:]]), "?name=%C3%A9.pdf").results == expected


def test_a_call_that_offers_an_upgrade_to_http2_keeps_its_body(api):
    as_java_sends = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c"}
    assert post(api, headers=as_java_sends).results == post(api).results


def test_hints_decide_from_the_query_and_from_the_form_even_after_the_file(api):
    def read(answer):
        fields = answer.results[0]["fields"]
        return fields["invoice_date"]["value"], fields["currency"]["value"]

    assert read(post(api, AMBIGUOUS, "?date_order=DMY&currency=cad")) == ("2025-04-03", "CAD")
    fields = [part(b"MDY", b"date_order", None), part(b"AUD", b"currency", None)]
    assert read(post_form(api, part(AMBIGUOUS), *fields)) == ("2025-03-04", "AUD")
    assert post(api, SCAN, "?ocr=never").results[0]["error"]["code"] == "ocr_unavailable"


@pytest.mark.parametrize(
    ("query", "parts", "cause"),
    [
        ("?dateorder=DMY", [part(PDF)], "unknown parameter 'dateorder'"),
        ("?url=a.pdf", [part(PDF)], "unknown parameter 'url'"),
        ("?date_order=dym", [part(PDF)], "date_order has a wrong value"),
        ("?currency=CAD%0A", [part(PDF)], "currency has a wrong value"),
        ("?ocr=", [part(PDF)], "auto, always or never"),
        ("?ocr=auto", [part(PDF), part(b"never", b"ocr", None)], "ocr is given twice"),
        ("?name=a.pdf", [part(PDF)], "name is for a raw body"),
        ("", [part(PDF, b"files")], "unknown parameter 'files'"),
        ("", [part(b"a.pdf", filename=None)], "file=@PATH"),
        ("", [part(PDF), part(b"x" * 5000, b"name", None)], "name has a wrong value"),
        ("", [], "there is no file"),
    ],
)
def test_a_bad_call_is_a_400_that_names_the_cause(api, query, parts, cause):
    answer = post_form(api, *parts, query=query)
    assert (*answer.refusal, answer.error["retryable"]) == (400, "bad_request", False)
    assert cause in answer.error["message"]


def test_a_broken_form_or_body_is_refused_whole(api):
    assert "malformed" in post(api, part(PDF) + part(PDF)[:-99], headers=FORM).error["message"]
    assert "boundary" in post(api, headers={"Content-Type": "multipart/form-data"}).error["message"]
    assert "no file" in post(api, b"").error["message"]
    assert post(api, headers={"Content-Encoding": "gzip"}).refusal == (415, "unsupported_encoding")
    assert post_form(api, *[part(b"")] * 1001).refusal == (413, "too_large")


def test_a_wrong_path_or_method_is_json_too(api):
    assert call(api, "POST", EXTRACT + "/", PDF).refusal == (404, "not_found")
    answer = call(api, "GET", EXTRACT)
    assert (*answer.refusal, answer.headers["Allow"]) == (405, "method_not_allowed", "POST")


def test_a_name_is_text_in_the_answer_and_in_no_log_or_metric(api):
    names = [b"../secret\x1b[2J<script>.pdf", b"secret-M\xfcller.pdf"]
    results = post_form(api, *(part(PDF, filename=name) for name in names)).results
    assert [result["source"] for result in results] == [names[0].decode(), r"secret-M\xfcller.pdf"]
    post(api, b"%PDF-secret", "?name=secret.pdf")
    post(api, PDF, "?secret=secret")
    call(api, "GET", "/secret.pdf")
    assert len(api.log.splitlines()) == 3
    assert b"secret" not in call(api, "GET", "/metrics").body


def test_an_upload_never_touches_the_disk(api):
    form = part(PDF + os.urandom(2**23)) + b"--edge--"
    with begun(api, form[:-4], len(form), f"Content-Type: {FORM['Content-Type']}\r\n") as upload:
        await_queue(api, upload=1)
        while metric(api, "held_bytes") < len(form) - 4:
            pass
        opened = [file.path for file in psutil.Process(api.pid).open_files()]
        unlinked = [fd.path for fd in os.scandir(f"/proc/{api.pid}/fd") if _is_unlinked(fd)]
        upload.sendall(form[-4:])
        assert len(answer_on(upload).results) == 1
    assert {os.path.split(path)[1] for path in opened} <= {"log"}
    assert not unlinked
    assert not list(api.temporary.iterdir())


def _is_unlinked(descriptor):
    return os.path.realpath(descriptor).endswith("(deleted)")


def test_the_metrics_count_pages_by_how_they_were_read_and_errors_by_cause(api):
    series = [
        ("pages_total", {"read": "text"}),
        ("pages_total", {"read": "ocr"}),
        ("file_errors_total", {"cause": "empty_file"}),
        ("refused_requests_total", {"cause": "bad_request"}),
        ("request_seconds_count", {"lane": "scan"}),
        ("requests_total", {"status": "200"}),
    ]

    def counts():
        return [metric(api, name, **labels) for name, labels in series]

    before = counts()
    post_form(api, part(pdf(ambiguous, ambiguous, size=(595, 842))), part(SCAN), part(b""))
    post(api)
    post(api, query="?ocr=sometimes")
    assert [now - then for now, then in zip(counts(), before, strict=True)] == [3, 1, 1, 1, 1, 2]
    assert metric(api, "held_bytes") == metric(api, "queue_requests") == 0
