"""How far a rollout is, and what the autoscaler and the pods are doing."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from kubernetes.utils import parse_quantity

from tokengrid.deployment.cluster import Cluster, ForbiddenError
from tokengrid.deployment.manifests import API, BACKFILL, NAME, DeployError, Manifest, is_off

_POLL_S = 1


@dataclass(frozen=True)
class Rollout:
    """A Deployment's progress, judged as `kubectl rollout status` does."""

    summary: str
    is_complete: bool = False
    has_failed: bool = False


def rollout_of(deployment: Manifest) -> Rollout:
    """Counts that the controller wrote for an earlier generation say nothing about this one."""
    status, wanted = deployment.get("status", {}), deployment["spec"]["replicas"]
    if status.get("observedGeneration", 0) < deployment["metadata"]["generation"]:
        return Rollout("the cluster has not yet seen the change")
    updated, available = status.get("updatedReplicas", 0), status.get("availableReplicas", 0)
    old = status.get("replicas", 0) - updated
    summary = f"{wanted} wanted, {updated} up to date, {old} old, {available} available"
    if (refusal := _condition(deployment, "ReplicaFailure")).get("status") == "True":
        summary += f"; {refusal['message']}"
    if _condition(deployment, "Progressing").get("reason") == "ProgressDeadlineExceeded":
        return Rollout(f"{summary}; stuck past its deadline", has_failed=True)
    return Rollout(summary, is_complete=not old and available >= updated >= wanted)


def watch_rollouts(cluster: Cluster, timeout_s: float) -> Iterator[str]:
    """Each new state, until all are complete, one has failed or the time is used up."""
    deadline = time.monotonic() + timeout_s
    previous: dict[str, Rollout] = {}
    while True:
        rollouts = {name: rollout_of(found) for name, found in _deployments(cluster).items()}
        for name, rollout in rollouts.items():
            if rollout != previous.get(name):
                yield f"{name}: {rollout.summary}"
        if (
            all(rollout.is_complete for rollout in rollouts.values())
            or any(rollout.has_failed for rollout in rollouts.values())
            or time.monotonic() >= deadline
        ):
            return
        previous = rollouts
        time.sleep(_POLL_S)


def describe(cluster: Cluster) -> tuple[str, bool]:
    """The status view, and whether every rollout is complete."""
    deployments = _deployments(cluster)
    rows = [row for name, found in deployments.items() for row in _rows(cluster, name, found)]
    if API not in deployments:
        rows.append(("deployment", f"{API} is off; --api-image starts it"))
    # Someone who may deploy need not be allowed to see Jobs.
    with suppress(ForbiddenError):
        for job in cluster.labelled("batch/v1", "Job", BACKFILL):
            rows.append(("back-fill", f"{job['metadata']['name']}  {describe_job(job)}"))
    is_complete = all(rollout_of(found).is_complete for found in deployments.values())
    return "\n".join(f"{label:12}{text}" for label, text in rows), is_complete


def describe_job(job: Manifest) -> str:
    """How many shards are done, and which have given up."""
    status = job.get("status", {})
    done = f"{status.get('succeeded', 0)} of {job['spec']['completions']} shards done"
    failed = status.get("failedIndexes")
    return f"{done}, {status.get('active', 0)} started" + (f"; gave up: {failed}" if failed else "")


def describe_autoscaler(autoscaler: Manifest) -> str:
    """Its range, and its reading or why it has none."""
    spec = autoscaler["spec"]
    limits = f"{spec['minReplicas']} to {spec['maxReplicas']} pods"
    if (active := _condition(autoscaler, "ScalingActive")).get("status") != "True":
        return f"{limits}; not scaling: {active.get('message', 'no reading yet')}"
    readings = [
        f"{wanted['pods']['metric']['name']} {_number(seen['pods']['current'])}, "
        f"target {_number(wanted['pods']['target'])}"
        for wanted, seen in zip(
            spec["metrics"], autoscaler["status"]["currentMetrics"], strict=False
        )
        if "pods" in wanted and "pods" in seen
    ]
    return "; ".join([limits, *readings])


def describe_pod(pod: Manifest) -> str:
    """`ready`, or the first thing that keeps it from being so."""
    status = pod["status"]
    if "deletionTimestamp" in pod["metadata"]:
        return "draining"
    if _condition(pod, "Ready").get("status") == "True":
        return "ready"
    if (scheduled := _condition(pod, "PodScheduled")).get("status") != "True":
        return f"waiting for a node. {scheduled.get('message', '')}".strip()
    for container in status.get("initContainerStatuses", []) + status.get("containerStatuses", []):
        if not container["ready"]:
            state, details = next(iter(container["state"].items()))
            cause = details.get("reason", state)
            return f"not ready: {container['name']} {cause}. {details.get('message', '')}".strip()
    return "not ready"


def _rows(cluster: Cluster, name: str, deployment: Manifest) -> Iterator[tuple[str, str]]:
    rollout = rollout_of(deployment)
    autoscaler = cluster.get("autoscaling/v2", "HorizontalPodAutoscaler", name)
    yield "deployment", name
    yield "image", deployment["spec"]["template"]["spec"]["containers"][0]["image"]
    yield "rollout", f"{'complete' if rollout.is_complete else 'incomplete'}: {rollout.summary}"
    yield "autoscaler", describe_autoscaler(autoscaler) if autoscaler else "none"
    for pod in cluster.labelled("v1", "Pod", name):
        yield "pod", f"{pod['metadata']['name']}  {describe_pod(pod)}"


def _deployments(cluster: Cluster) -> dict[str, Manifest]:
    """Triton's, and the API's unless it is off."""
    server, api = (cluster.get("apps/v1", "Deployment", name) for name in (NAME, API))
    if not server:
        raise DeployError(f"Tokengrid is not deployed in the namespace {cluster.namespace}")
    return {NAME: server} | ({API: api} if api and not is_off(api) else {})


def _condition(manifest: Manifest, kind: str) -> dict[str, str]:
    conditions = manifest.get("status", {}).get("conditions") or []
    return next((condition for condition in conditions if condition["type"] == kind), {})


def _number(value: dict[str, str]) -> str:
    return f"{parse_quantity(value['averageValue']):.2f}"
