"""One namespace of one cluster, through the `kubernetes` client."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from kubernetes import config
from kubernetes.dynamic import DynamicClient, exceptions
from urllib3.exceptions import HTTPError

from tokengrid.deployment.manifests import NAME, DeployError, Manifest, check_name

_TIMEOUT_S = 30


class ForbiddenError(DeployError):
    """The kubeconfig's user may not do this."""


class Cluster:
    """Reads and applies objects as plain dictionaries. Make one with `connect`."""

    def __init__(self, client: DynamicClient, namespace: str) -> None:
        self._client = client
        self.namespace = namespace

    def knows(self, api_version: str, kind: str) -> bool:
        """Whether the cluster has this kind of object."""
        return bool(self._client.resources.search(api_version=api_version, kind=kind))

    def serves(self, group: str) -> bool:
        """Whether an API group is registered."""
        with _explained("list the cluster's APIs"):
            return any(api.name == group for api in self._client.request("get", "/apis").groups)

    def get(self, api_version: str, kind: str, name: str) -> Manifest | None:
        """The object, if it exists."""
        resource = self._client.resources.get(api_version=api_version, kind=kind)
        with _explained(f"read {kind} {name}"):
            try:
                return dict(resource.get(name=name, namespace=self.namespace).to_dict())
            except exceptions.NotFoundError:
                return None

    def labelled(self, api_version: str, kind: str, name: str) -> list[Manifest]:
        """The objects of this kind that belong to the application of this name."""
        resource = self._client.resources.get(api_version=api_version, kind=kind)
        selector = f"app.kubernetes.io/name={name}"
        with _explained(f"list each {kind}"):
            found = resource.get(namespace=self.namespace, label_selector=selector)
        return list(found.to_dict()["items"])

    def apply(self, manifest: Manifest, *, dry_run: bool, force: bool) -> None:
        """Server-side apply. With `force`, take over fields that someone else has changed."""
        kind, name = manifest["kind"], manifest["metadata"]["name"]
        resource = self._client.resources.get(api_version=manifest["apiVersion"], kind=kind)
        with _explained(f"apply {kind} {name}"):
            resource.server_side_apply(
                body=manifest,
                field_manager=NAME,
                force_conflicts=force,
                dry_run="All" if dry_run else None,
                query_params=[("fieldValidation", "Strict")],
            )


@contextmanager
def connect(
    kubeconfig: Path | None, context: str | None, namespace: str
) -> Iterator[tuple[Cluster, str]]:
    """The cluster, and words that say which one it is. None means what kubectl would take."""
    check_name(namespace, "namespace")
    file = str(kubeconfig) if kubeconfig else None
    try:
        name = context or config.list_kube_config_contexts(file)[1]["name"]
        api = config.new_client_from_config(file, name, persist_config=False)
    except (config.ConfigException, OSError, ValueError, TypeError, yaml.YAMLError) as error:
        # A parser's message would quote the file, which holds credentials.
        cause = error if isinstance(error, config.ConfigException | OSError) else "it is damaged"
        raise DeployError(f"cannot use {file or 'the kubeconfig'}: {cause}") from None
    target = f"context {name} ({api.configuration.host}), namespace {namespace}"
    # The client's own cache of the cluster's kinds outlives the run, and goes stale.
    with api, tempfile.TemporaryDirectory(prefix="tokengrid-") as scratch:
        try:
            with _explained(f"use {target}"):
                yield Cluster(_TimedClient(api, f"{scratch}/kinds.json"), namespace), target
        except HTTPError as error:
            raise DeployError(f"cannot reach {target}: {getattr(error, 'reason', error)}") from None


class _TimedClient(DynamicClient):
    """The client would wait for ever for a server that does not answer."""

    def request(self, *arguments: Any, **options: Any) -> Any:  # noqa: ANN401
        return super().request(*arguments, **options | {"_request_timeout": _TIMEOUT_S})


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except exceptions.DynamicApiError as error:
        message = f"cannot {action}: {error.summary()}"
        if isinstance(error, exceptions.ConflictError):
            message += "\nSomeone has changed this in the cluster; --force overwrites it"
        forbidden = isinstance(error, exceptions.ForbiddenError)
        raise (ForbiddenError if forbidden else DeployError)(message) from None
