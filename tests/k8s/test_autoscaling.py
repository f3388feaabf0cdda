"""Triton and the API -> Prometheus -> the rules -> the adapter's query -> the autoscalers."""

import json
import math
import re
from urllib.parse import urlsplit

import pytest

from benchmarks.api_process import Api
from tests.k8s.load import saturating, saturating_api
from tests.k8s.monitoring import prometheus
from tests.k8s.programs import K8S
from tests.serving.calls import wait_until

pytestmark = pytest.mark.cluster

DASHBOARD = json.loads((K8S / "monitoring/dashboard.json").read_text())


@pytest.fixture(scope="module")
def namespace(cluster):
    """The `cpu` overlay with the API. Only the waits before scaling down are shortened."""
    name = cluster.new_namespace()
    cluster.add_secret(name, "tokengrid-api-keys")
    cluster.deploy("apply", "cpu", "--image=a:1", "--api-image=b:1", "-n", name, "--wait=0")
    policies = [{"type": "Percent", "value": 25, "periodSeconds": 1}]
    down = {"stabilizationWindowSeconds": 1, "policies": policies}
    for application in ("tokengrid", "tokengrid-api"):
        cluster.patch(name, f"hpa/{application}", {"spec": {"behavior": {"scaleDown": down}}})
    return name


@pytest.fixture(scope="module")
def api(server):
    with Api(f"--server={server.grpc_address}", "--workers=1", "--metrics-port=0") as running:
        yield running


@pytest.fixture(scope="module")
def monitor(cluster, namespace, metrics_adapter, server, api, tmp_path_factory):
    """One real Triton and one real API each stand for two pods. Later pods stay Pending."""
    wait_until(lambda: len(cluster.get(namespace, "pods")["items"]) == 4)
    pods = cluster.get(namespace, "pods")["items"]
    for pod in pods:
        cluster.report_ready(namespace, pod)
    monitors = cluster.get(namespace, "podmonitors")["items"]
    addresses = {
        "tokengrid": server.metrics_address,
        "tokengrid-api": urlsplit(api.metrics_url).netloc,
    }
    with prometheus(tmp_path_factory.mktemp("prometheus"), monitors, addresses, pods) as running:
        metrics_adapter.prometheus, metrics_adapter.pods = running, pods
        yield running
        metrics_adapter.prometheus = None


def test_each_deployment_scales_up_with_its_own_load_and_down_at_its_end(
    cluster, namespace, monitor, server, api
):
    def replicas(name):
        return cluster.get(namespace, f"deployment/{name}")["spec"]["replicas"]

    def wait_for_all(kind, until):
        for name in ("tokengrid", "tokengrid-api"):
            cluster.wait(namespace, f"{kind}/{name}", until)

    grown = "jsonpath={.status.unavailableReplicas}"
    wait_for_all("hpa", "condition=ScalingActive")
    wait_for_all("deployment", "jsonpath={.status.availableReplicas}=2")
    assert (replicas("tokengrid"), replicas("tokengrid-api")) == (2, 2)
    with saturating_api(api.url):
        cluster.wait(namespace, "deployment/tokengrid-api", grown)
        assert replicas("tokengrid-api") > replicas("tokengrid") == 2
    with saturating(server.grpc_address):
        cluster.wait(namespace, "deployment/tokengrid", grown)
    assert replicas("tokengrid") > 2
    view = cluster.deploy("status", "-n", namespace, check=False).stdout
    assert len(re.findall(r"2 to 20 pods; tokengrid_busy \d\.\d\d, target 0\.\d\d", view)) == 2
    wait_for_all("deployment", "jsonpath={.spec.replicas}=2")


def test_every_dashboard_query_draws_a_number_and_every_rule_is_healthy(
    namespace, monitor, server, api
):
    def draws(target):
        query = target["expr"].replace("$namespace", namespace).replace("$__rate_interval", "2m")
        legend = set(re.findall(r"{{(\w+)}}", target["legendFormat"]))
        found = monitor.query(query)
        return any(math.isfinite(value) and legend <= set(labels) for labels, value in found)

    targets = [target for panel in DASHBOARD["panels"] for target in panel["targets"]]
    with saturating(server.grpc_address), saturating_api(api.url):
        for target in targets:
            wait_until(lambda target=target: draws(target))

    variable = DASHBOARD["templating"]["list"][1]["query"]
    series, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable).groups()
    assert monitor.api(f"label/{label}/values", **{"match[]": series}) == [namespace]

    rules = [rule for group in monitor.api("rules")["groups"] for rule in group["rules"]]
    wait_until(lambda: all(monitor.query(r["name"]) for r in rules if r["type"] == "recording"))
    assert {rule["health"] for rule in rules} == {"ok"}
    # Unit tests make up their series, and would not notice one that the server has renamed.
    for name in set(re.findall(r"(?<![:\w])tokengrid_\w+", str([r["query"] for r in rules]))):
        assert monitor.query(name), name
    assert monitor.query('up{job="tokengrid"}')
    assert monitor.query('up{job="tokengrid-api"}')
