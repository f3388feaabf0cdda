"""`tokengrid deploy backfill` against a real control plane, with its Job controller."""

import re

import pytest

from tests.k8s.programs import by_kind, run
from tests.serving.calls import wait_until

pytestmark = pytest.mark.cluster

NAME = "tokengrid-backfill"
URLS = ("s3://invoices/in $(HOME)", "--out=s3://invoices/out")


def backfill(cluster, namespace, *options):
    return cluster.deploy("backfill", "--api-image=b:1", "-n", namespace, *options, check=False)


def index(pod):
    return int(pod["metadata"]["annotations"]["batch.kubernetes.io/job-completion-index"])


def test_the_job_is_accepted_and_a_failed_shard_alone_gets_a_new_pod(cluster, namespace):
    assert "no Triton runs" in backfill(cluster, namespace, *URLS).stderr
    cluster.add_secret(namespace, "tokengrid-tls")
    cluster.deploy("apply", "cpu", "--image=a:1", "-n", namespace, "--with=mtls", "--wait=0")
    assert "give --with mtls" in backfill(cluster, namespace, *URLS).stderr
    options = (*URLS, "--with=mtls", "--shards=2", "--", "--date-order", "DMY")
    lacking = re.findall(r"the Secret ([\w-]+)", backfill(cluster, namespace, *options).stderr)
    assert lacking == ["tokengrid-api-tls", "tokengrid-storage"]
    for secret in lacking:
        cluster.add_secret(namespace, secret)
    done = backfill(cluster, namespace, *options)
    assert done.returncode == 0, done.stderr
    assert f"delete job {NAME}" in backfill(cluster, namespace, *options).stderr

    # The namespace admits only restricted pods.
    wait_until(lambda: len(cluster.pods(namespace, NAME)) == 2)
    for pod in cluster.pods(namespace, NAME):
        (container,) = pod["spec"]["containers"]
        assert "JOB_COMPLETION_INDEX" in [variable["name"] for variable in container["env"]]
        assert "--shard=$(JOB_COMPLETION_INDEX)/2" in container["args"]
        assert container["args"][-3:] == ["s3://invoices/in $$(HOME)", "--date-order", "DMY"]
        # An end long past spares the wait before a retry.
        ended = {"exitCode": index(pod), "finishedAt": "2020-01-01T00:00:00Z"}
        state = {"name": "extract", "image": "b:1", "state": {"terminated": ended}}
        status = {"phase": "Failed" if index(pod) else "Succeeded", "containerStatuses": [state]}
        name = f"pod/{pod['metadata']['name']}"
        cluster.patch(namespace, name, {"status": status}, "--subresource=status")
    wait_until(lambda: sorted(map(index, cluster.pods(namespace, NAME))) == [0, 1, 1])
    view = cluster.deploy("status", "-n", namespace, check=False).stdout
    assert f"{NAME}  1 of 2 shards done" in view


def test_extract_takes_the_jobs_arguments_and_an_account_needs_no_keys(cluster):
    text = backfill(
        cluster, "n", *URLS, "--service-account=reader", "--with=mtls", "--print"
    ).stdout
    pod = by_kind(text, NAME)["Job"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert pod["serviceAccountName"] == "reader"
    assert container["envFrom"][0]["secretRef"]["optional"]
    # With its variable not expanded, it gets as far as the shard, and so to no storage.
    refused = run(*container["command"], *container["args"], check=False)
    assert refused.stderr.startswith("error: --shard takes I/N")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["inbox", URLS[1]], "object storage"),
        ([URLS[0]], "object storage"),
        ([URLS[0], "--out=s3://invoices/all.xlsx"], "tokengrid convert"),
        ([*URLS, "--", "--shard=0/2"], "no --shard"),
        ([*URLS, "--", "--ocr=sometimes"], "sometimes"),
    ],
)
def test_a_call_that_would_fail_in_every_pod_is_refused_here(cluster, options, message):
    refused = backfill(cluster, "n", "--print", *options)
    assert refused.returncode == 2
    assert message in refused.stderr
