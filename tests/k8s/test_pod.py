"""The pod's own commands, run as a kubelet would run them, against real Triton."""

import re
import shlex
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil
import pytest
import urllib3

from tests.k8s.load import saturating
from tests.k8s.programs import K8S, PATH, ROOT, by_kind, run, running, self_signed
from tests.serving.calls import (
    Scrape,
    connect,
    http,
    infer,
    invoice,
    long_invoice,
    refusal,
    wait_until,
)
from tests.serving.processes import free_ports
from tokengrid.deployment.manifests import render
from tokengrid.network.checkpoint import DEFAULT, load_checkpoint
from tokengrid.serving.installation import install
from tokengrid.serving.repository import write_repository

pytestmark = pytest.mark.cluster

PROBES = ("startupProbe", "readinessProbe", "livenessProbe")


class Pod:
    """The `cpu` overlay's pod, with a folder for its file system and free loopback ports."""

    def __init__(self, root, *components):
        self.root = root
        self.manifests = render("cpu", "tokengrid:1", "test", components, api_image="api:1")
        self.deployment = by_kind(self.manifests)["Deployment"]
        self.spec = self.deployment["spec"]["template"]["spec"]
        (self.server,) = self.spec["containers"]
        self.ports = dict(zip(("grpc", "http", "metrics"), free_ports(3), strict=True))
        self.grpc, self.http, self.metrics = (f"127.0.0.1:{p}" for p in self.ports.values())
        for mount in self.server["volumeMounts"]:
            self.path(mount["mountPath"]).mkdir(parents=True)
        self._unpack_image()

    def path(self, inside):
        return self.root / inside.lstrip("/")

    def local(self, command):
        return [re.sub(r"(^|=)/", rf"\1{self.root}/", word) for word in command]

    def start(self):
        (copy,) = self.spec["initContainers"]
        target = copy["env"][0]["value"]
        run(*self.local(word.replace("$(TARGET)", target) for word in copy["command"]))
        command = self.local(self.server["command"] + self.server["args"])
        command[command.index("--host=0.0.0.0")] = "--host=127.0.0.1"
        ports = [f"--{service}-port={port}" for service, port in self.ports.items()]
        # A busy machine must not turn the test's load into refusals.
        options = (*ports, "--max-wait=60")
        return running(
            "env", f"TMPDIR={self.path('/tmp')}", *command, *options, log=self.root / "log"
        )

    def passes(self, probe):
        return run(*self.local(self.server[probe]["exec"]["command"]), check=False).returncode == 0

    def option(self, name):
        return next(float(a.partition("=")[2]) for a in self.server["args"] if a.startswith(name))

    def _unpack_image(self):
        """nvidia-pytriton's server stands at the path of the image's."""
        write_repository(load_checkpoint(DEFAULT), self.path("/models/cpu"))
        wheel = install(self.path("/wheel"), None)
        self.tritonserver = self.path("/opt/tritonserver/bin/tritonserver")
        self.tritonserver.parent.mkdir(parents=True)
        libraries = f"LD_LIBRARY_PATH={wheel.environment['LD_LIBRARY_PATH']}"
        command = shlex.join(["env", libraries, *wheel.command])
        self.tritonserver.write_text(f'#!/bin/sh\nexec {command} "$@"')
        self.tritonserver.chmod(0o755)


@pytest.fixture(autouse=True)
def _find_kustomize(monkeypatch):
    monkeypatch.setenv("PATH", PATH)


def read_one(pod, **options):
    with connect(pod.grpc, **options) as client:
        return infer(client, [invoice(1)])[0]["id"]


def test_probes_pass_under_load_and_notice_a_dead_step_that_triton_misses(tmp_path):
    pod = Pod(tmp_path)
    assert not pod.passes("startupProbe")
    with pod.start() as serve:
        wait_until(lambda: pod.passes("startupProbe"))
        with saturating(pod.grpc):
            wait_until(lambda: Scrape(pod.metrics).total("tokengrid_documents_total"))
            assert all(map(pod.passes, PROBES))

        family = psutil.Process(serve.pid).children(recursive=True)
        serve.send_signal(signal.SIGSTOP)  # or it would mend the fault before a probe saw it
        next(process for process in family if "decode_0_0" in process.cmdline()).kill()
        wait_until(lambda: not pod.passes("readinessProbe"))
        assert not pod.passes("livenessProbe")
        assert http(pod.http, "/v2/health/ready")[0] == 200

        serve.send_signal(signal.SIGCONT)
        wait_until(lambda: pod.passes("readinessProbe"))
        assert read_one(pod) == "1"


def test_a_stopping_pod_serves_through_its_hook_then_answers_what_is_in_flight(tmp_path):
    pod = Pod(tmp_path)

    def admitted():
        return Scrape(pod.metrics).total("tokengrid_step_seconds_count", step="admit")

    with pod.start() as serve, connect(pod.grpc) as client, ThreadPoolExecutor() as pool:
        wait_until(lambda: pod.passes("startupProbe"))
        hook = pool.submit(run, *pod.server["lifecycle"]["preStop"]["exec"]["command"])
        # The connection reaches its greatest age in here, and no request may notice.
        while not wait([hook], timeout=0.25).done:
            assert infer(client, [invoice(1)])[0]["id"] == "1"
        hook.result()

        before = admitted()
        in_flight = pool.submit(infer, client, [long_invoice(7, pages=60)])
        wait_until(lambda: admitted() > before)
        serve.terminate()
        wait_until(lambda: not pod.passes("readinessProbe"))
        assert len(in_flight.result()[0]["pages"]) == 60
        assert serve.wait(pod.spec["terminationGracePeriodSeconds"]) == 0


def test_the_pods_times_leave_room_for_each_other(tmp_path):
    pod = Pod(tmp_path)
    hook_s = float(pod.server["lifecycle"]["preStop"]["exec"]["command"][-1])
    oldest_connection_s = pod.option("--max-connection-age") * 1.1  # gRPC adds up to a tenth
    assert min(hook_s, pod.deployment["spec"]["minReadySeconds"]) > oldest_connection_s
    assert pod.spec["terminationGracePeriodSeconds"] > hook_s + pod.option("--drain-timeout") + 5
    for probe in (pod.server["startupProbe"], pod.server["livenessProbe"]):
        patience_s = probe["periodSeconds"] * (probe["failureThreshold"] - 1)
        assert patience_s > pod.option("--startup-timeout")


def test_with_mutual_tls_the_probes_pass_and_only_a_signed_client_is_served(tmp_path):
    pod = Pod(tmp_path, "mtls")
    certificate, _ = self_signed(pod.path("/tls"), "tls")
    signed, key = self_signed(pod.path("/tls"), "ca")
    tls = {"ssl": True, "root_certificates": certificate}
    with pod.start():
        wait_until(lambda: pod.passes("startupProbe"))
        assert read_one(pod, **tls, certificate_chain=signed, private_key=key) == "1"
        assert refusal(lambda: read_one(pod, **tls))[0] == "UNAVAILABLE"


def test_the_apis_pod_reaches_triton_by_mutual_tls_and_wants_https_and_a_key(tmp_path):
    triton = Pod(tmp_path / "triton", "mtls")
    spec = by_kind(triton.manifests, "tokengrid-api")["Deployment"]["spec"]["template"]["spec"]
    (api,) = spec["containers"]
    root, key = tmp_path / "api", "a-key-of-sufficient-length"
    for mount in api["volumeMounts"]:
        (root / mount["mountPath"][1:]).mkdir(parents=True)
    (root / "keys/keys").write_text(key)
    own, _ = self_signed(root / "tls", "tls")
    shutil.copy(own, triton.path("/tls/ca.crt"))
    shutil.copy(self_signed(triton.path("/tls"), "tls")[0], root / "tls/ca.crt")
    command = [word.replace("=/", f"={root}/") for word in api["command"] + api["args"]]
    command[command.index("--host=0.0.0.0")] = "--host=127.0.0.1"
    command[command.index("--server=tokengrid.$(NAMESPACE).svc:8001")] = f"--server={triton.grpc}"
    port, metrics_port = free_ports(2)
    https = urllib3.PoolManager(ca_certs=own, retries=False)

    def passes(probe):
        get = api[probe]["httpGet"]
        with suppress(urllib3.exceptions.NewConnectionError):
            url = f"{get['scheme']}://127.0.0.1:{port}{get['path']}"
            return https.request("GET", url).status == 200
        return False

    def post(**headers):
        pdf = (ROOT / "examples/invoice.pdf").read_bytes()
        url = f"https://127.0.0.1:{port}/v1/extract"
        return https.request("POST", url, body=pdf, headers=headers)

    with running(*command, f"--port={port}", f"--metrics-port={metrics_port}", log=root / "log"):
        wait_until(lambda: passes("startupProbe"))
        assert [passes("livenessProbe"), passes("readinessProbe")] == [True, False]
        with triton.start():
            wait_until(lambda: passes("readinessProbe"))
            assert post().status == 401
            assert post(authorization=f"Bearer {key}").json()["results"][0]["fields"]
    drain_s = next(int(word.split("=")[1]) for word in api["args"] if "--drain-timeout" in word)
    hook_s = int(api["lifecycle"]["preStop"]["exec"]["command"][-1])
    assert spec["terminationGracePeriodSeconds"] > hook_s + drain_s


def test_the_images_own_check_reads_a_document(tmp_path):
    pod = Pod(tmp_path)
    checked = run("python", K8S / "check_image.py", pod.tritonserver, pod.path("/models/cpu"))
    assert "read a document on the runtime cpu" in checked.stdout
