import pytest
import yaml

from tests.k8s.programs import K8S, PATH, build, by_kind, run
from tests.serving.calls import wait_until
from tokengrid.deployment.manifests import render
from tokengrid.version import VERSION

pytestmark = pytest.mark.cluster

STRICT = ("apply", "--server-side", "--validate=strict", "-f", "-")
API = "tokengrid-api"


def pod_spec(text, name="tokengrid"):
    return by_kind(text, name)["Deployment"]["spec"]["template"]["spec"]


def try_pod(cluster, namespace, spec):
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": spec}
    arguments = (*STRICT, "-n", namespace, "--dry-run=server")
    return cluster.kubectl(*arguments, stdin=yaml.safe_dump(pod), check=False)


@pytest.mark.parametrize("overlay", ["cpu", "gpu"])
def test_an_overlay_is_valid_and_its_pods_are_admitted_as_restricted(cluster, namespace, overlay):
    cluster.kubectl(*STRICT, "-n", namespace, "--warnings-as-errors", stdin=build(overlay))
    wait_until(lambda: len(cluster.get(namespace, "pods")["items"]) == 2)
    # With Kustomize alone and no word of the API, it has no pod to fail or to stand open.
    cluster.wait(namespace, f"hpa/{API}", "condition=ScalingActive=False")
    assert not cluster.pods(namespace, API)


def test_the_components_together_are_valid_and_restricted(cluster, namespace, monkeypatch):
    monkeypatch.setenv("PATH", PATH)
    components = ["mtls", "plan-cache", "no-prometheus"]
    text = render("gpu", "a:1", namespace, components, "v7", api_image="b:1", ingress_host="c.test")
    cluster.kubectl(*STRICT, "--dry-run=server", stdin=text)
    assert try_pod(cluster, namespace, pod_spec(text)).returncode == 0
    assert set(by_kind(text)) == {"Deployment", "Service", "NetworkPolicy", "PodDisruptionBudget"}
    assert try_pod(cluster, namespace, pod_spec(text, API)).returncode == 0
    api = by_kind(text, API)
    assert set(api) == {*by_kind(text), "Ingress"}
    ingress = api["Ingress"]
    assert ingress["spec"]["tls"][0]["hosts"] == [ingress["spec"]["rules"][0]["host"]] == ["c.test"]
    assert "HTTPS" in ingress["metadata"]["annotations"].values()
    models = pod_spec(text)["initContainers"][0]["volumeMounts"][0]
    assert (models["mountPath"], models["subPath"]) == ("/models", "v7")


@pytest.mark.parametrize(
    ("components", "replicas"),
    [
        (["api"], None),
        (["no-prometheus"], 0),
        (["api", "no-prometheus"], 2),
        (["no-prometheus", "api", "api/."], 2),
    ],
)
def test_only_its_component_starts_the_api_in_whatever_order(components, replicas, monkeypatch):
    monkeypatch.setenv("PATH", PATH)
    folders = [f"{K8S}/components/{name}" for name in components]
    text = render("cpu", "a:1", "n", folders)
    assert by_kind(text, API)["Deployment"]["spec"].get("replicas") == replicas


def test_this_cluster_does_refuse_a_misspelt_field_and_a_root_pod(cluster, namespace):
    misspelt = build("cpu").replace("minReadySeconds", "minReadySecond")
    refused = cluster.kubectl(*STRICT, "-n", namespace, stdin=misspelt, check=False)
    assert "minReadySecond" in refused.stderr
    spec = pod_spec(build("cpu"))
    del spec["securityContext"]["runAsNonRoot"]
    assert 'violates PodSecurity "restricted' in try_pod(cluster, namespace, spec).stderr


@pytest.mark.parametrize("name", ["tokengrid", API])
@pytest.mark.parametrize("overlay", ["cpu", "gpu"])
def test_every_container_has_this_release_fixed_resources_and_a_read_only_root(overlay, name):
    spec = pod_spec(build(overlay), name)
    for container in spec.get("initContainers", []) + spec["containers"]:
        assert container["image"] == f"{name}:{VERSION}"
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert container["resources"]["requests"] == container["resources"]["limits"]


def test_the_apis_pods_are_the_same_beside_gpus():
    assert by_kind(build("gpu"), API) == by_kind(build("cpu"), API)


def test_a_gpu_pod_is_added_later_than_a_cpu_pod():
    def target(overlay):
        [metric] = by_kind(build(overlay))["HorizontalPodAutoscaler"]["spec"]["metrics"]
        return metric["pods"]["target"]["averageValue"]

    assert (target("cpu"), target("gpu")) == ("300m", "600m")


def test_the_plan_is_built_after_the_model_is_copied_by_a_command_that_exists(tmp_path):
    copy, engine = pod_spec(build("gpu"))["initContainers"]
    assert copy["env"] == [{"name": "TARGET", "value": "tensorrt"}]
    command = [word.replace("/", f"{tmp_path}/") for word in engine["command"]]
    # Its own error about the empty folder or the GPU, and not the parser's about an option.
    assert run(*command, check=False).stderr.startswith("error: ")


@pytest.mark.parametrize("name", ["tokengrid", API])
def test_every_selector_finds_only_its_own_pods_and_every_named_port_is_theirs(name):
    kinds = by_kind(build("cpu"), name)
    template = kinds["Deployment"]["spec"]["template"]
    policy, monitor = kinds["NetworkPolicy"]["spec"], kinds["PodMonitor"]["spec"]
    selectors = [
        kinds["Service"]["spec"]["selector"],
        kinds["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"],
        policy["podSelector"]["matchLabels"],
        monitor["selector"]["matchLabels"],
    ]
    assert all(selector == template["metadata"]["labels"] for selector in selectors)
    assert template["metadata"]["labels"] == {"app.kubernetes.io/name": name}
    named = {port["targetPort"] for port in kinds["Service"]["spec"]["ports"]}
    named |= {endpoint["port"] for endpoint in monitor["podMetricsEndpoints"]}
    assert named == {port["port"] for rule in policy["ingress"] for port in rule["ports"]}
    assert named == {port["name"] for port in template["spec"]["containers"][0]["ports"]}
