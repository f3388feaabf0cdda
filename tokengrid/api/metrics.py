"""The API's Prometheus metrics. No label holds anything that a caller sent."""

from functools import partial
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from tokengrid.api.admission import Admission, Lane
from tokengrid.api.answers import STATUS, Cause
from tokengrid.api.readiness import Readiness
from tokengrid.errors import ErrorCode
from tokengrid.readers import Reading
from tokengrid.result import Failure, Outcome

CALLER_LEFT = 499  # as nginx counts it

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300)


class Metrics:
    """The series `tokengrid_api_*`. Each starts at zero, so that `rate` sees its first event."""

    def __init__(self, admission: Admission, readiness: Readiness, workers: int) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        here: dict[str, Any] = {"namespace": "tokengrid_api", "registry": self.registry}

        def counter(name: str, help: str, *labels: str) -> Counter:
            return Counter(name, help, labels, **here)

        def gauge(name: str, help: str, *labels: str) -> Gauge:
            return Gauge(name, help, labels, **here)

        requests = counter("requests", "Calls of /v1/extract", "status")
        statuses = {200, CALLER_LEFT, *STATUS.values()}
        self._requests = {status: requests.labels(status) for status in statuses}
        refused = counter("refused_requests", "Calls that were refused as a whole", "cause")
        self._refused = {cause: refused.labels(cause) for cause in Cause}
        seconds = Histogram(
            "request_seconds", "From a call's head to its 200", ["lane"], buckets=_SECONDS, **here
        )
        self._seconds = {lane: seconds.labels(lane) for lane in set(Lane) - {Lane.UPLOAD}}
        pages = counter("pages", "Pages read", "read")
        self._text_pages, self._ocr_pages = pages.labels("text"), pages.labels("ocr")
        self._results = counter("results", "Invoices that got a result")
        self._needs_review = counter("needs_review", "Results that need review")
        errors = counter("file_errors", "Files that were answered with an error", "cause")
        self._errors = {code: errors.labels(code) for code in ErrorCode}
        self.busy_seconds = counter("busy_seconds", "Its rate is the share of workers at work")

        waiting = gauge("queue_requests", "Requests that wait or are at work", "lane")
        places = gauge("queue_limit", "The requests at which a lane refuses more", "lane")
        for lane in Lane:
            waiting.labels(lane).set_function(partial(admission.requests.__getitem__, lane))
            places.labels(lane).set(admission.places[lane])
        gauge("held_bytes", "Uploads in memory").set_function(admission.bytes.total)
        gauge("held_bytes_limit", "The most of them").set(admission.max_bytes)
        gauge("ready", "1 while the model answers").set_function(lambda: readiness.ready)
        gauge("workers", "Processes that read text; as many read scans").set(workers)

    def count_pages(self, reading: Reading) -> None:
        """A file was read."""
        self._ocr_pages.inc(reading.ocr_pages)
        self._text_pages.inc(len(reading.document.pages) - reading.ocr_pages)

    def count_answer(self, outcomes: list[Outcome], lane: Lane, seconds: float) -> None:
        """A call got its outcomes."""
        self._requests[200].inc()
        self._seconds[lane].observe(seconds)
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                self._errors[outcome.error.code].inc()
            else:
                self._results.inc()
                self._needs_review.inc(outcome.needs_review)

    def count_refusal(self, cause: Cause) -> None:
        """A call was refused as a whole."""
        self._requests[STATUS[cause]].inc()
        self._refused[cause].inc()

    def count_departure(self) -> None:
        """A caller hung up before its answer."""
        self._requests[CALLER_LEFT].inc()
