"""Real Prometheus with the shipped rules, and a stand-in for prometheus-adapter."""

import json
import re
import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

import yaml

from tests.k8s.control_plane import METRICS_API
from tests.k8s.programs import read, running, self_signed
from tests.serving.calls import http, wait_until
from tests.serving.processes import free_ports


def write_rules(folder, interval=None):
    """The PrometheusRule as the Operator writes it for Prometheus."""
    rules = read("monitoring/rules.yaml")["spec"]
    for group in rules["groups"]:
        group["interval"] = interval or group["interval"]
    path = folder / "rules.yaml"
    path.write_text(yaml.safe_dump(rules))
    return path


class Prometheus:
    def __init__(self, address):
        self._address = address

    def api(self, path, **parameters):
        status, text = http(self._address, f"/api/v1/{path}?{urlencode(parameters)}")
        assert status == 200, text
        return json.loads(text)["data"]

    def query(self, expression):
        """The labels and value of each series."""
        found = self.api("query", query=expression)["result"]
        return [(series["metric"], float(series["value"][1])) for series in found]


@contextmanager
def prometheus(folder, monitors, addresses, pods):
    """Scrapes each of `pods` that a PodMonitor selects, at the one address of its application."""
    jobs = []
    for monitor in monitors:
        spec = monitor["spec"]
        job = spec["selector"]["matchLabels"][spec["jobLabel"]]
        targets = [
            {"targets": [addresses[job]], "labels": {"namespace": m["namespace"], "pod": m["name"]}}
            for m in (pod["metadata"] for pod in pods)
            if spec["selector"]["matchLabels"].items() <= m["labels"].items()
        ]
        jobs.append({"job_name": job, "static_configs": targets})
    config = {
        "global": {"scrape_interval": "2s"},
        "rule_files": [str(write_rules(folder, interval="1s"))],
        "scrape_configs": jobs,
    }
    (folder / "prometheus.yaml").write_text(yaml.safe_dump(config))
    address, log = f"127.0.0.1:{free_ports(1)[0]}", folder / "prometheus.log"
    with running(
        "prometheus",
        f"--config.file={folder / 'prometheus.yaml'}",
        f"--storage.tsdb.path={folder / 'tsdb'}",
        f"--web.listen-address={address}",
        log=log,
    ):
        wait_until(lambda: "Server is ready" in log.read_text())
        yield Prometheus(address)


class Adapter(ThreadingHTTPServer):
    """The custom metrics API. It answers with the shipped rule, once it has a `prometheus`.

    Like the real one, it gives only those of the `pods` that the autoscaler selects.
    """

    prometheus = None
    pods = ()
    (rule,) = read("monitoring/adapter-values.yaml")["rules"]["custom"]

    def answer(self, path, parameters):
        if path == f"/apis/{METRICS_API}":
            name = f"pods/{self.rule['name']['as']}"
            resource = {
                "name": name,
                "namespaced": True,
                "kind": "MetricValueList",
                "verbs": ["get"],
            }
            return {"kind": "APIResourceList", "groupVersion": METRICS_API, "resources": [resource]}
        if asked := re.fullmatch(rf"/apis/{METRICS_API}/namespaces/(.+)/pods/[^/]+/(.+)", path):
            label, value = parameters["labelSelector"][0].split("=")
            pods = (pod["metadata"] for pod in self.pods)
            selected = {pod["name"] for pod in pods if pod["labels"].get(label) == value}
            values = self._values(*asked.groups()) if self.prometheus else []
            items = [item for item in values if item["describedObject"]["name"] in selected]
            return {"kind": "MetricValueList", "apiVersion": METRICS_API, "items": items}
        return None

    def _values(self, namespace, metric):
        label = {to["resource"]: name for name, to in self.rule["resources"]["overrides"].items()}
        for series in {found["__name__"] for found, _ in self._query(self.rule["seriesQuery"])}:
            if re.sub(self.rule["name"]["matches"], self.rule["name"]["as"], series) != metric:
                continue
            query = (
                self.rule["metricsQuery"]
                .replace("<<.Series>>", series)
                .replace("<<.LabelMatchers>>", f'{label["namespace"]}="{namespace}"')
                .replace("<<.GroupBy>>", label["pod"])
            )
            for labels, value in self._query(query):
                pod = {"kind": "Pod", "namespace": namespace, "name": labels[label["pod"]]}
                yield {
                    "describedObject": pod,
                    "metricName": metric,
                    "timestamp": datetime.now(UTC).isoformat(),
                    "value": f"{round(value * 1000)}m",
                }

    def _query(self, expression):
        return self.prometheus.query(expression)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        answer = self.server.answer(url.path, parse_qs(url.query))
        self.send_response(200 if answer else 404)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer or {}).encode())

    def log_message(self, *_):
        pass


@contextmanager
def adapter(folder):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*self_signed(folder, "adapter"))
    with Adapter(("127.0.0.1", 0), _Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
