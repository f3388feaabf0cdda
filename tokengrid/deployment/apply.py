"""Applies manifests, once the cluster has what they need and has accepted every one."""

from collections.abc import Iterator, Sequence

from tokengrid.deployment.cluster import Cluster, ForbiddenError
from tokengrid.deployment.manifests import API, NAME, DeployError, Manifest, is_off, shipped_folder

_OPERATOR_API = "monitoring.coreos.com/v1"
_METRICS_GROUP = "custom.metrics.k8s.io"
_DO_WITHOUT = "or deploy --with no-prometheus"
_WORKLOADS = ("Deployment", "Job")
_CONTENTS = {
    f"{API}-keys": '--from-literal=keys="$(openssl rand -hex 24)"',
    f"{NAME}-storage": "--from-env-file=FILE, with the AWS_* variables",
}


def check(cluster: Cluster, manifests: Sequence[Manifest], *, force: bool) -> None:
    """Raise `DeployError` unless all of them can be applied. It changes nothing."""
    if missing := list(_missing_prerequisites(cluster, manifests)):
        raise DeployError("\n  - ".join(["nothing was changed, as the cluster lacks:", *missing]))
    for manifest in manifests:
        if manifest["kind"] == "Deployment" and not force:
            _refuse_losses(cluster, manifest)
    for manifest in manifests:
        cluster.apply(manifest, dry_run=True, force=force)


def apply(cluster: Cluster, manifests: Sequence[Manifest], *, force: bool) -> None:
    """Deployments and Jobs go last, so that no pod runs before its NetworkPolicy exists."""
    for manifest in sorted(manifests, key=lambda manifest: manifest["kind"] in _WORKLOADS):
        cluster.apply(manifest, dry_run=False, force=force)


def mounted(manifests: Sequence[Manifest]) -> set[tuple[str, str]]:
    """The kind and name of each Secret and claim without which their pods cannot start."""
    return {
        need
        for manifest in manifests
        if manifest["kind"] in _WORKLOADS and not is_off(manifest)
        for need in _needs(manifest["spec"]["template"]["spec"])
    }


def _needs(pod: Manifest) -> Iterator[tuple[str, str]]:
    for volume in pod.get("volumes", []):
        if secret := volume.get("secret"):
            yield "Secret", secret["secretName"]
        if claim := volume.get("persistentVolumeClaim"):
            yield "PersistentVolumeClaim", claim["claimName"]
    for source in pod["containers"][0].get("envFrom", []):
        if (secret := source.get("secretRef")) and not secret.get("optional"):
            yield "Secret", secret["name"]


def _refuse_losses(cluster: Cluster, wanted: Manifest) -> None:
    """A forgotten option would stop the API, turn off TLS, or bring back the shipped model."""
    running = cluster.get("apps/v1", "Deployment", wanted["metadata"]["name"])
    if not running or is_off(running):
        return
    if wanted["metadata"]["name"] == API and is_off(wanted):
        raise DeployError(
            "the API is running, and this would stop it. Give --api-image, or --force"
        )
    if not is_off(wanted) and (dropped := mounted([running]) - mounted([wanted])):
        raise DeployError(
            f"the running pods mount {' and '.join(' '.join(pair) for pair in sorted(dropped))}, "
            "and the new ones would not. Repeat the earlier --with and --model-folder, "
            "or use --force"
        )


def _missing_prerequisites(cluster: Cluster, manifests: Sequence[Manifest]) -> Iterator[str]:
    if _is_missing(cluster, "Namespace", cluster.namespace):
        yield f"the namespace: kubectl create namespace {cluster.namespace}"
    kinds = {(manifest["apiVersion"], manifest["kind"]) for manifest in manifests}
    for api_version, kind in sorted(kinds):
        if not cluster.knows(api_version, kind):
            advice = f": install the Prometheus Operator's CRDs, {_DO_WITHOUT}"
            yield f"the kind {kind}" + (advice if api_version == _OPERATOR_API else "")
    if any(map(_scales_on_custom_metric, manifests)) and not cluster.serves(_METRICS_GROUP):
        values = shipped_folder() / "monitoring/adapter-values.yaml"
        yield f"the API {_METRICS_GROUP}: install prometheus-adapter with {values}, {_DO_WITHOUT}"
    for kind, name in sorted(mounted(manifests)):
        is_included = any((m["kind"], m["metadata"]["name"]) == (kind, name) for m in manifests)
        if not is_included and _is_missing(cluster, kind, name):
            command = f"kubectl -n {cluster.namespace} create secret generic {name}"
            advice = f": {command} {_CONTENTS[name]}" if name in _CONTENTS else ""
            yield f"the {kind} {name}, which the pods need{advice}"


def _is_missing(cluster: Cluster, kind: str, name: str) -> bool:
    """Someone who may deploy often may not read namespaces or secrets."""
    try:
        return cluster.get("v1", kind, name) is None
    except ForbiddenError:
        return False


def _scales_on_custom_metric(manifest: Manifest) -> bool:
    return manifest["kind"] == "HorizontalPodAutoscaler" and any(
        metric["type"] == "Pods" for metric in manifest["spec"].get("metrics", [])
    )
