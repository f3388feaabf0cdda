import re
import shutil
import tomllib

import pytest

import tokengrid
from tests.k8s.programs import K8S, PATH, ROOT, by_kind
from tokengrid.deployment.manifests import DeployError, render, shipped_folder
from tokengrid.errors import PlatformError


def test_the_manifests_are_found_in_a_checkout_and_where_the_wheel_puts_them(tmp_path, monkeypatch):
    assert shipped_folder() == K8S
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    installed = shutil.copytree(K8S, tmp_path / wheel["targets"]["wheel"]["force-include"]["k8s"])
    monkeypatch.setattr(tokengrid, "__file__", str(tmp_path / "tokengrid/__init__.py"))
    assert shipped_folder() == installed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("tpu", "a:1", "n"), "no overlay 'tpu': name one of cpu, gpu"),
        (("cpu", "a:1", "n", ["tls"]), "no component 'tls': name one of api, ingress, mtls"),
        (("cpu", "a.example:5000/untagged", "n"), "no image with a version"),
        (("cpu", "a:1\nkind: Secret", "n"), "no image with a version"),
        (("cpu", "a:1", "../other"), "no namespace"),
        (("cpu", "a:1", "n", [], ""), "empty name"),
        (("cpu", "a:1", "n", ["api"]), "give --api-image"),
        (("cpu", "a:1", "n", ["ingress"]), "give --ingress-host"),
    ],
)
def test_a_wrong_name_is_refused_with_what_would_do(arguments, message):
    with pytest.raises(DeployError, match=message):
        render(*arguments)


def test_a_missing_kustomize_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PlatformError, match="kustomize or kubectl"):
        render("cpu", "a:1", "n")


@pytest.mark.cluster
def test_the_manuals_overlay_builds_and_may_not_hide_the_image(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", PATH)
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/operations.md").read_text(), re.S)[1]
    (tmp_path / "k8s").symlink_to(K8S)
    overlay = tmp_path / "production"
    overlay.mkdir()
    (overlay / "kustomization.yaml").write_text(example)
    kinds = by_kind(render(str(overlay), "a:1", "n"))
    assert kinds["HorizontalPodAutoscaler"]["spec"]["maxReplicas"] == 50
    assert "release" in kinds["PodMonitor"]["metadata"]["labels"]

    (overlay / "kustomization.yaml").write_text(example + "images: [{name: tokengrid, newName: b}]")
    with pytest.raises(DeployError, match="a:1 would not be used"):
        render(str(overlay), "a:1", "n")
