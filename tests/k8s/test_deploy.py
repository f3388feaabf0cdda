"""`tokengrid deploy` against a real control plane."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from tests.k8s.control_plane import control_plane
from tests.k8s.programs import by_kind
from tests.serving.calls import wait_until

pytestmark = pytest.mark.cluster


def apply(cluster, namespace, *options, image="example.com:5000/tokengrid:1"):
    arguments = ("apply", "cpu", "--image", image, "-n", namespace, "--wait=0", *options)
    return cluster.deploy(*arguments, check=False)


def images(cluster, namespace):
    deployment = cluster.get(namespace, "deployment/tokengrid")
    return [c["image"] for c in deployment["spec"]["template"]["spec"]["containers"]]


def test_a_dry_run_names_the_context_and_changes_nothing(cluster, namespace):
    done = apply(cluster, namespace, "--dry-run")
    assert done.returncode == 0, done.stderr
    assert "context admin (https://127.0.0.1:" in done.stdout
    assert not cluster.get(namespace, "deployments,services,configmaps,hpa")["items"]


def test_it_waits_for_the_rollout_and_an_update_keeps_the_autoscalers_count(cluster, namespace):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(apply, cluster, namespace, "--wait=100")
        while not wait([waiting], timeout=0.5).done:
            for pod in cluster.get(namespace, "pods")["items"]:
                cluster.report_ready(namespace, pod)
    assert waiting.result().returncode == 0, waiting.result().stdout + waiting.result().stderr
    assert "rollout     complete" in waiting.result().stdout
    assert "tokengrid-api is off" in waiting.result().stdout
    assert not cluster.pods(namespace, "tokengrid-api")

    cluster.kubectl("scale", "-n", namespace, "deployment/tokengrid", "--replicas=5")
    stuck = apply(cluster, namespace, "--wait=1", image="tokengrid:2")
    assert stuck.returncode == 1, stuck.stderr
    assert "5 wanted" in stuck.stdout
    assert "waiting for a node" in stuck.stdout
    assert images(cluster, namespace) == ["tokengrid:2"]


def test_a_forgotten_component_or_anothers_edit_is_overwritten_only_by_force(cluster, namespace):
    cluster.add_secret(namespace, "tokengrid-tls")
    assert apply(cluster, namespace, "--with=mtls").returncode == 0
    assert "mount Secret tokengrid-tls" in apply(cluster, namespace).stderr

    cluster.patch(namespace, "hpa/tokengrid", {"spec": {"maxReplicas": 3}})
    refused = apply(cluster, namespace, "--with=mtls", image="tokengrid:2")
    assert ".spec.maxReplicas" in refused.stderr
    assert images(cluster, namespace) != ["tokengrid:2"]

    assert apply(cluster, namespace, "--force", image="tokengrid:2").returncode == 0
    assert images(cluster, namespace) == ["tokengrid:2"]


def test_the_api_starts_only_with_its_keys_and_is_not_stopped_by_a_forgotten_option(
    cluster, namespace
):
    assert apply(cluster, namespace).returncode == 0
    assert (
        "secret generic tokengrid-api-keys" in apply(cluster, namespace, "--api-image=b:1").stderr
    )
    cluster.add_secret(namespace, "tokengrid-api-keys")
    for pod in cluster.pods(namespace):
        cluster.report_ready(namespace, pod)
    waiting = apply(cluster, namespace, "--api-image=b:1", "--wait=1")
    assert waiting.returncode == 1, waiting.stderr
    assert "tokengrid-api: " in waiting.stdout
    wait_until(lambda: len(cluster.pods(namespace, "tokengrid-api")) == 2)

    assert "this would stop it" in apply(cluster, namespace).stderr
    assert apply(cluster, namespace, "--force").returncode == 0
    wait_until(lambda: not cluster.pods(namespace, "tokengrid-api"))


def test_a_user_without_rights_is_told_so(cluster, namespace):
    refused = apply(cluster, namespace, "--context=nobody")
    assert refused.returncode == 2
    assert 'User "nobody" cannot get resource "deployments"' in refused.stderr


def test_a_bare_cluster_is_told_all_that_it_lacks_and_can_do_without_prometheus(tmp_path):
    with control_plane(tmp_path) as bare:
        refused = apply(bare, "absent", "--with=mtls", "--model-folder=v2")
        assert refused.returncode == 2
        for lack in (
            "kubectl create namespace absent",
            "PodMonitor",
            "PrometheusRule",
            "prometheus-adapter",
            "Secret tokengrid-tls",
            "PersistentVolumeClaim tokengrid-models",
        ):
            assert lack in refused.stderr
        assert "not deployed" in bare.deploy("status", "-n", "default", check=False).stderr
        assert apply(bare, "default", "--with=no-prometheus").returncode == 0
        assert bare.get("default", "deployment/tokengrid")["spec"]["replicas"] == 2


@pytest.mark.parametrize("image", ["a.example:5000/b/c:1e3", f"c:1@sha256:{'0' * 64}"])
def test_render_prints_yaml_with_the_image_and_namespace_everywhere(cluster, image):
    kinds = by_kind(cluster.deploy("render", "gpu", "--image", image, "-n", "123").stdout)
    spec = kinds["Deployment"]["spec"]["template"]["spec"]
    assert {c["image"] for c in spec["initContainers"] + spec["containers"]} == {image}
    assert {manifest["metadata"]["namespace"] for manifest in kinds.values()} == {"123"}
