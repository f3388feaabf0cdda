"""The shipped manifests, built by Kustomize with an image, a namespace and components."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tokengrid
from tokengrid.errors import PlatformError, TokengridError

# Of a Deployment, of its autoscaler, and of its image before one is chosen.
NAME = "tokengrid"
API = "tokengrid-api"
BACKFILL = "tokengrid-backfill"

Manifest = dict[str, Any]

_IMAGE = re.compile(
    r"(?P<newName>([\w.-]+(:\d+)?/)?[a-z0-9][a-z0-9._/-]*)"
    r"(:(?P<newTag>\w[\w.-]*))?(@(?P<digest>sha256:[0-9a-f]{64}))?",
    re.ASCII,
)
_HOST = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?")
_MODEL_FOLDER = "/spec/template/spec/initContainers/0/volumeMounts/0/subPath"


class DeployError(TokengridError):
    """The manifests cannot be built or applied."""


def shipped_folder() -> Path:
    """`k8s` of a checkout, which a wheel holds as `tokengrid_k8s`."""
    root = Path(tokengrid.__file__).parents[1]
    return root / "tokengrid_k8s" if (root / "tokengrid_k8s").is_dir() else root / "k8s"


def render(
    overlay: str,
    image: str,
    namespace: str,
    components: Sequence[str] = (),
    model_folder: str | None = None,
    *,
    api_image: str | None = None,
    ingress_host: str | None = None,
) -> str:
    """Plain YAML. `overlay` and each component are a shipped one's name, or a folder."""
    images, patches = {NAME: image}, []
    if model_folder == "":  # as from an unset variable; it must not mean the shipped model
        raise DeployError("the model's folder has an empty name")
    if model_folder:
        components = [*components, "own-model"]
        patches.append(_patch("Deployment", NAME, {_MODEL_FOLDER: model_folder}))
    if ingress_host is not None:
        if not _HOST.fullmatch(ingress_host):
            raise DeployError(f"{ingress_host!r} is no host: write one like invoices.example.com")
        components = ["ingress", *components]
        hosts = dict.fromkeys(["/spec/rules/0/host", "/spec/tls/0/hosts/0"], ingress_host)
        patches.append(_patch("Ingress", API, hosts))
    elif "ingress" in components:
        raise DeployError("an Ingress needs its host: give --ingress-host")
    if api_image is not None:
        components, images[API] = ["api", *components], api_image
    elif ingress_host or "api" in components:
        raise DeployError("the API needs its image: give --api-image")
    return build(_find("overlay", overlay), images, namespace, components, patches)


def build(
    overlay: Path,
    images: Mapping[str, str],
    namespace: str,
    components: Sequence[str],
    patches: Sequence[Manifest] = (),
) -> str:
    """Run Kustomize. `images` are those to use, by the names that they have in the overlay."""
    check_name(namespace, "namespace")
    with tempfile.TemporaryDirectory(prefix="tokengrid-") as scratch:
        folder = Path(scratch).resolve()
        kustomization = {
            "namespace": namespace,
            # Kustomize takes no absolute path.
            "resources": [os.path.relpath(overlay.resolve(), folder)],
            "components": [
                os.path.relpath(_find("component", name), folder)
                for name in dict.fromkeys(components)
            ],
            "images": [_image_change(name, image) for name, image in images.items()],
            "patches": patches,
        }
        # As JSON, since PyYAML leaves the tag 1e3 unquoted and Kustomize would read a number.
        (folder / "kustomization.yaml").write_text(json.dumps(kustomization), "utf-8")
        built = subprocess.run([*_kustomize(), folder], capture_output=True, encoding="utf-8")
    if built.returncode:
        raise DeployError(f"Kustomize cannot build {overlay.name}: {built.stderr.strip()}")
    for image in images.values():
        if f"image: {image}\n" not in built.stdout:
            raise DeployError(
                f"{overlay.name} sets an image's name itself, so {image} would not be used"
            )
    return built.stdout


def check_name(name: str, what: str) -> None:
    """Raise `DeployError` for a name that Kubernetes would not take."""
    if not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", name):
        raise DeployError(
            f"{name!r} is no {what}: use up to 63 lower-case letters, digits and dashes"
        )


def is_off(deployment: Manifest) -> bool:
    """Whether it asks for no pod, as the API does until it has an image."""
    return bool(deployment["spec"].get("replicas") == 0)


def _find(kind: str, name: str) -> Path:
    shipped = {path.name: path for path in sorted((shipped_folder() / f"{kind}s").iterdir())}
    path = shipped.get(name, Path(name))
    if not name or not path.is_dir():
        raise DeployError(f"no {kind} {name!r}: name one of {', '.join(shipped)}, or a folder")
    return path.resolve()


def _image_change(name: str, image: str) -> dict[str, str]:
    match = _IMAGE.fullmatch(image)
    if not match or not (match["newTag"] or match["digest"]):
        raise DeployError(f"{image!r} is no image with a version: write NAME:TAG or NAME@DIGEST")
    return {"name": name} | {key: part for key, part in match.groupdict().items() if part}


def _patch(kind: str, name: str, values: Mapping[str, str]) -> Manifest:
    changes = [{"op": "replace", "path": path, "value": value} for path, value in values.items()]
    return {"target": {"kind": kind, "name": name}, "patch": json.dumps(changes)}


def _kustomize() -> list[str]:
    for program, verb in (("kustomize", "build"), ("kubectl", "kustomize")):
        if path := shutil.which(program):
            return [path, verb]
    raise PlatformError("the manifests are built with kustomize or kubectl; put one on PATH")
