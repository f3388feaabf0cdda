"""`tokengrid extract` as an Indexed Job, with a pod for each shard."""

from collections.abc import Sequence
from dataclasses import dataclass

import yaml

from tokengrid.deployment.apply import mounted
from tokengrid.deployment.cluster import Cluster
from tokengrid.deployment.manifests import (
    API,
    NAME,
    DeployError,
    Manifest,
    build,
    check_name,
    shipped_folder,
)


@dataclass(frozen=True)
class Backfill:
    """`arguments` are for `extract`. A `service_account` stands in for the storage's keys."""

    name: str
    arguments: Sequence[str]
    shards: int
    parallelism: int
    service_account: str | None = None

    def render(self, image: str, namespace: str, components: Sequence[str]) -> str:
        """Plain YAML."""
        check_name(self.name, "name for a Job")
        text = build(shipped_folder() / "backfill", {API: image}, namespace, components)
        manifests = list(yaml.safe_load_all(text))
        job = _job(manifests)
        job["metadata"]["name"] = self.name
        job["spec"].update(completions=self.shards, parallelism=min(self.parallelism, self.shards))
        pod = job["spec"]["template"]["spec"]
        container = pod["containers"][0]
        container["args"] += [
            f"--shard=$(JOB_COMPLETION_INDEX)/{self.shards}",
            # The kubelet expands $(NAME), and makes one dollar sign of two.
            *(argument.replace("$", "$$") for argument in self.arguments),
        ]
        if self.service_account is not None:
            pod["serviceAccountName"] = self.service_account
            container["envFrom"][0]["secretRef"]["optional"] = True
        return str(yaml.safe_dump_all(manifests))


def check_backfill(cluster: Cluster, manifests: Sequence[Manifest]) -> None:
    """Raise `DeployError` if the Job would not start, or its pods could not reach Triton."""
    job = _job(manifests)
    name = job["metadata"]["name"]
    if cluster.get("batch/v1", "Job", name):
        raise DeployError(
            f"the Job {name} exists. Give another --name, or run it again, from where it stopped, "
            f"after: kubectl -n {cluster.namespace} delete job {name}"
        )
    server = cluster.get("apps/v1", "Deployment", NAME)
    if not server:
        raise DeployError(f"no Triton runs in {cluster.namespace}: first, `tokengrid deploy apply`")
    wants_tls = ("Secret", f"{NAME}-tls") in mounted([server])
    if wants_tls != (("Secret", f"{API}-tls") in mounted([job])):
        advice = "wants mutual TLS: give" if wants_tls else "has no TLS: leave out"
        raise DeployError(f"this Triton {advice} --with mtls")


def _job(manifests: Sequence[Manifest]) -> Manifest:
    return next(manifest for manifest in manifests if manifest["kind"] == "Job")
