"""etcd, kube-apiserver and kube-controller-manager on loopback. There is no kubelet."""

import json
import secrets
from contextlib import ExitStack, contextmanager

import yaml

from tests.k8s.programs import run, running, self_signed
from tests.serving.calls import wait_until
from tests.serving.processes import free_ports

CONTROLLERS = "horizontalpodautoscaling,deployment,replicaset,job,serviceaccount"
METRICS_API = "custom.metrics.k8s.io/v1beta1"


class ControlPlane:
    """A cluster whose kubeconfig has the contexts `admin` and `nobody`."""

    def __init__(self, folder):
        self.folder = folder
        self.kubeconfig = folder / "kubeconfig"

    def kubectl(self, *arguments, **options):
        files = (f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.folder / 'cache'}")
        return run("kubectl", *files, *arguments, **options)

    def deploy(self, *arguments, check=True):
        return run("tokengrid", "deploy", "--kubeconfig", self.kubeconfig, *arguments, check=check)

    def add_secret(self, namespace, name):
        self.kubectl("create", "secret", "generic", name, "-n", namespace)

    def pods(self, namespace, name="tokengrid"):
        return self.get(namespace, "pods", "-l", f"app.kubernetes.io/name={name}")["items"]

    def get(self, namespace, *what):
        return json.loads(self.kubectl("get", "-n", namespace, "-o", "json", *what).stdout)

    def create(self, *manifests):
        self.kubectl("create", "-f", "-", stdin=yaml.safe_dump_all(manifests))

    def patch(self, namespace, name, change, *options):
        self.kubectl("patch", "-n", namespace, name, "-p", json.dumps(change), *options)

    def wait(self, namespace, name, until):
        self.kubectl("wait", "-n", namespace, name, f"--for={until}", "--timeout=100s")

    def new_namespace(self):
        """One that admits only pods of the `restricted` level."""
        name = f"test-{secrets.token_hex(4)}"
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        metadata = {"name": name, "labels": labels}
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        wait_until(lambda: self.get(name, "serviceaccounts")["items"])
        return name

    def report_ready(self, namespace, pod):
        """What a kubelet would write. The date is past `minReadySeconds`."""
        ready = {"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}
        status = {"status": {"phase": "Running", "conditions": [ready]}}
        self.patch(namespace, f"pod/{pod['metadata']['name']}", status, "--subresource=status")

    def add_operator_kinds(self):
        """The Prometheus Operator's names, without its schemas."""
        self.create(_open_kind("PodMonitor"), _open_kind("PrometheusRule"))
        self.kubectl("wait", "--for=condition=Established", "crd", "--all")

    def add_metrics_api(self, port):
        group, version = METRICS_API.split("/")
        service = {"name": "adapter", "namespace": "default"}
        self.create(
            {
                "apiVersion": "v1",
                "kind": "Service",
                "metadata": service,
                "spec": {"type": "ExternalName", "externalName": "127.0.0.1"},
            },
            {
                "apiVersion": "apiregistration.k8s.io/v1",
                "kind": "APIService",
                "metadata": {"name": f"{version}.{group}"},
                "spec": {
                    "group": group,
                    "version": version,
                    "service": service | {"port": port},
                    "insecureSkipTLSVerify": True,
                    "groupPriorityMinimum": 100,
                    "versionPriority": 100,
                },
            },
        )
        self.wait("default", f"apiservice/{version}.{group}", "condition=Available")


@contextmanager
def control_plane(folder):
    cluster = ControlPlane(folder)
    client_port, peer_port, api_port = free_ports(3)
    etcd, peer = f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}"
    certificate, key = self_signed(folder, "apiserver")
    _write_access(cluster, f"https://127.0.0.1:{api_port}", certificate)
    with ExitStack() as processes:

        def start(name, flags):
            arguments = (f"--{flag}={value}" for flag, value in flags.items())
            return processes.enter_context(running(name, *arguments, log=folder / f"{name}.log"))

        start(
            "etcd",
            {
                "data-dir": folder / "etcd",
                "listen-client-urls": etcd,
                "advertise-client-urls": etcd,
                "listen-peer-urls": peer,
                "initial-advertise-peer-urls": peer,
                "initial-cluster": f"default={peer}",
            },
        )
        server = start(
            "kube-apiserver",
            {
                "etcd-servers": etcd,
                "bind-address": "127.0.0.1",
                "advertise-address": "127.0.0.1",
                "secure-port": api_port,
                "endpoint-reconciler-type": "none",
                "tls-cert-file": certificate,
                "tls-private-key-file": key,
                "token-auth-file": folder / "tokens.csv",
                "authorization-mode": "RBAC",
                "service-account-issuer": "tests",
                "service-account-key-file": certificate,
                "service-account-signing-key-file": key,
                "service-cluster-ip-range": "10.96.0.0/24",
            },
        )

        def is_ready():
            assert server.poll() is None, (folder / "kube-apiserver.log").read_text()
            return cluster.kubectl("get", "--raw=/readyz", check=False).returncode == 0

        wait_until(is_ready)
        start(
            "kube-controller-manager",
            {
                "kubeconfig": cluster.kubeconfig,
                "controllers": CONTROLLERS,
                "secure-port": 0,
                "leader-elect": "false",
                "horizontal-pod-autoscaler-sync-period": "1s",
            },
        )
        yield cluster


def _write_access(cluster, server, certificate):
    groups = {"admin": "system:masters", "nobody": "strangers"}
    tokens = {user: secrets.token_hex(16) for user in groups}
    rows = (f"{tokens[user]},{user},{user},{group}\n" for user, group in groups.items())
    (cluster.folder / "tokens.csv").write_text("".join(rows))
    cluster.kubeconfig.write_text(kubeconfig(server, tokens, certificate))


def kubeconfig(server, tokens, certificate=None):
    """A context for each user. The first is the current one."""
    trust = {"certificate-authority": str(certificate)} if certificate else {}
    return yaml.safe_dump(
        {
            "clusters": [{"name": "local", "cluster": {"server": server, **trust}}],
            "users": [{"name": user, "user": {"token": token}} for user, token in tokens.items()],
            "contexts": [{"name": u, "context": {"cluster": "local", "user": u}} for u in tokens],
            "current-context": next(iter(tokens)),
        }
    )


def _open_kind(kind):
    group, plural = "monitoring.coreos.com", f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
