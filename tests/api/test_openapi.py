"""The OpenAPI document against what the API does, and the docs page in a browser."""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest
from playwright.sync_api import sync_playwright

from benchmarks.einvoice_files import ubl
from tests.api.calls import EXTRACT, PDF, call, metric, part, post_form
from tests.serving.calls import wait_until
from tests.writers.chromium import CHROMIUM

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


def test_schemathesis_finds_no_5xx_and_no_answer_outside_the_document(api, tmp_path):
    calls_before = metric(api, "requests_total")
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{api.url}/openapi.json"),
        *("--seed=1", "--max-examples=60", "--phases=coverage,fuzzing", f"--checks={CHECKS}"),
        *("--generation-database=none", "--suppress-health-check=all", "--max-redirects=0"),
    ]
    # Without proxy variables, so that it can only reach this API.
    done = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert metric(api, "requests_total") > calls_before + 60


def test_real_results_and_failures_fit_the_document(api):
    components = json.loads(call(api, "GET", "/openapi.json").body)["components"]
    schema = {"$ref": "#/components/schemas/Answer", "components": components}
    results = post_form(api, part(PDF), part(ubl()), part(b"")).results
    jsonschema_rs.validate(schema, {"results": results})
    del results[0]["fields"]
    assert not jsonschema_rs.is_valid(schema, {"results": results})


@pytest.fixture(scope="module")
def browser():
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=offline)


def test_the_docs_page_posts_a_file_and_asks_no_other_address(api, browser):
    page, asked = browser.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(api.url)
    page.get_by_text("Read invoices from files").click()
    upload = {"name": "a.pdf", "mimeType": "application/pdf", "buffer": PDF}
    page.locator("input[type=file]").set_input_files(upload)
    page.get_by_role("button", name="Execute").click()
    page.locator(".live-responses-table", has_text="INV-2041").wait_for()
    assert all(url.startswith((api.url, "data:", "blob:")) for url in asked)


def test_a_page_of_another_origin_gets_no_work_done(api, server, browser):
    page = browser.new_page()
    page.goto(f"http://{server.metrics_address}/metrics")
    refused = metric(api, "refused_requests_total", cause="forbidden")
    send = "url => fetch(url, {method: 'POST', mode: 'no-cors', body: '%PDF-'}).catch(() => {})"
    page.evaluate(send, api.url + EXTRACT)
    wait_until(lambda: metric(api, "refused_requests_total", cause="forbidden") == refused + 1)
