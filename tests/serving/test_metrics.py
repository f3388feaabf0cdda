import re
from pathlib import Path

import pytest

from tests.serving.calls import Scrape, infer, invoice, refusal
from tokengrid import limits
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.resources import usable_cores
from tokengrid.serving.config import STEPS, instance_counts


@pytest.fixture(scope="module")
def traffic(server, stock_client):
    """The results of known requests, and a function for how much they raised a metric."""
    before = Scrape(server.metrics_address)
    results = infer(stock_client, [invoice(1, pages=3), b"{", b"{}", b"[]", invoice(2)])
    results += infer(stock_client, [invoice(3)])
    refusal(lambda: infer(stock_client, [b""] * (limits.MAX_REQUEST_DOCUMENTS + 1)))
    after = Scrape(server.metrics_address)

    def rise(name, **labels):
        labels["model"] = load_checkpoint().hash
        name = f"tokengrid_{name}"
        return after.total(name, **labels) - before.total(name, **labels)

    return results, rise


def test_documents_pages_and_errors_are_counted(traffic):
    results, rise = traffic
    assert rise("documents_total") == 6
    assert rise("pages_total") == 5
    assert rise("needs_review_total") == sum(r.get("needs_review", False) for r in results)
    assert rise("document_errors_total", cause="invalid_json") == 1
    assert rise("document_errors_total", cause="invalid_document") == 2
    assert rise("refused_requests_total") == 1
    assert rise("refused_requests_total", cause="limit_exceeded") == 1
    assert (rise("batch_pages_count"), rise("batch_pages_sum")) == (2, 5)


def test_the_time_from_arrival_includes_the_queues_and_the_steps(traffic):
    _, rise = traffic
    assert rise("request_seconds_count") == 2
    assert rise("step_seconds_count", step="admit") == 3
    for step in list(STEPS)[1:]:
        assert rise("step_seconds_count", step=step) == rise("queue_seconds_count", step=step) == 2
    between = sum(rise("step_seconds_sum", step=step) for step in ("preprocess", "network"))
    assert rise("request_seconds_sum") > between + rise("queue_seconds_sum") > 0


def test_the_instances_of_a_step_add_up_in_one_series(server):
    scrape = Scrape(server.metrics_address)
    counts = {step: scrape.total("tokengrid_step_instances", step=step) for step in STEPS}
    assert counts == instance_counts("cpu", usable_cores())


def test_the_docs_list_every_metric_with_its_type(server):
    docs = (Path(__file__).parents[2] / "docs/serving.md").read_text()
    published = re.findall(r"# TYPE (tokengrid_\w+) (\w+)", Scrape(server.metrics_address).text)
    assert sorted(published) == sorted(re.findall(r"\| `(tokengrid_\w+)` \| (\w+) \|", docs))
