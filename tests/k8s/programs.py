"""Kubernetes' and Prometheus' own programs, from `.ci/install-cluster-tools` or PATH."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
K8S = ROOT / "k8s"
# With this interpreter's `python` and `tokengrid`, as the image has its own.
PATH = os.pathsep.join(
    [str(ROOT / ".tools/bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
)
# No test may reach the cluster of whoever runs it.
ENVIRONMENT = {**os.environ, "PATH": PATH, "KUBECONFIG": os.devnull, "NO_PROXY": "127.0.0.1"}


def program(name):
    path = shutil.which(name, path=PATH)
    assert path, f"{name} is missing; run .ci/install-cluster-tools"
    return path


def run(name, *arguments, stdin="", check=True, environment=None):
    done = subprocess.run(
        [program(name), *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env=ENVIRONMENT | (environment or {}),
        timeout=120,
    )
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


@contextmanager
def running(name, *arguments, log):
    with log.open("wb") as file:
        command = [program(name), *map(str, arguments)]
        process = subprocess.Popen(command, stdout=file, stderr=file, env=ENVIRONMENT)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def self_signed(folder, name):
    """A certificate for 127.0.0.1 that is its own authority, and its key."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    names = f"-subj /CN={name} -addext subjectAltName=IP:127.0.0.1"
    run("openssl", "req", *options.split(), *names.split(), "-out", certificate, "-keyout", key)
    return certificate, key


@cache
def build(overlay):
    """An overlay as it stands, as YAML."""
    return run("kustomize", "build", K8S / "overlays" / overlay).stdout


def by_kind(text, name="tokengrid"):
    """The objects of this name."""
    return {m["kind"]: m for m in yaml.safe_load_all(text) if m["metadata"]["name"] == name}


def read(name):
    return yaml.safe_load((K8S / name).read_text())
