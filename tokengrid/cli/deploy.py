"""`tokengrid deploy`: print or apply the Kubernetes manifests, or show what runs."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import yaml
from typer import Argument, Exit, Option, Typer, confirm
from typer.main import get_command

from tokengrid.batch.objects.output import require_json_lines
from tokengrid.batch.objects.store import is_url
from tokengrid.cli import extract
from tokengrid.deployment.apply import apply, check
from tokengrid.deployment.backfill import Backfill, check_backfill
from tokengrid.deployment.cluster import Cluster, connect
from tokengrid.deployment.manifests import BACKFILL, NAME, DeployError, render
from tokengrid.deployment.status import describe, watch_rollouts

# The most indexes that Kubernetes retries one by one.
_MAX_SHARDS = 100_000


def _backfill(help: str, *names: str, metavar: str | None = None) -> object:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="Back-fill")


def _count(help: str) -> object:
    return Option(help=help, min=1, max=_MAX_SHARDS, metavar="N", rich_help_panel="Back-fill")


def run(
    action: Annotated[
        Literal["apply", "render", "status", "backfill"],
        Argument(help="`render` prints plain YAML and needs no cluster."),
    ],
    arguments: Annotated[
        list[str] | None,
        Argument(
            help="The overlay: `gpu`, `cpu`, or your own folder. For `backfill`: s3:// URLs to "
            "read, and after `--` any further options of `extract`.",
            metavar="[OVERLAY | URL...]",
            show_default=False,
        ),
    ] = None,
    image: Annotated[str | None, Option(help="Built from k8s/Dockerfile. NAME:TAG.")] = None,
    api_image: Annotated[
        str | None, Option(help="Built from k8s/api.Dockerfile. Without it, the API stays off.")
    ] = None,
    ingress_host: Annotated[
        str | None, Option(help="Add an Ingress to the API, for this host name.")
    ] = None,
    namespace: Annotated[str, Option("--namespace", "-n", help="It must exist.")] = NAME,
    components: Annotated[
        list[str] | None,
        Option("--with", help="mtls, plan-cache, no-prometheus, or a folder. Can be repeated."),
    ] = None,
    model_folder: Annotated[
        str | None, Option(help="Serve the export in this folder of the claim tokengrid-models.")
    ] = None,
    kubeconfig: Annotated[Path | None, Option(help="By default, the one kubectl takes.")] = None,
    context: Annotated[
        str | None, Option(help="Without it, a terminal is asked to confirm the current one.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Have the cluster check everything, and change nothing.")
    ] = False,
    force: Annotated[
        bool,
        Option("--force", help="Overwrite edits by others; drop a Secret, a claim or the API."),
    ] = False,
    wait: Annotated[
        float, Option(min=0, help="Seconds to wait for the rollout. 0 does not wait.")
    ] = 1800,
    out: Annotated[str | None, _backfill("The s3:// folder of results.", metavar="URL")] = None,
    files_from: Annotated[
        str | None, _backfill("An s3:// object with a URL on each line.", metavar="URL")
    ] = None,
    shards: Annotated[int, _count("Fixed for a folder of results.")] = 16,
    parallelism: Annotated[int, _count("Pods at a time, of four cores each.")] = 4,
    name: Annotated[str, _backfill("The Job's name.")] = BACKFILL,
    service_account: Annotated[
        str | None, _backfill("Reach the storage as this account.", metavar="NAME")
    ] = None,
    print_only: Annotated[bool, _backfill("Print YAML, as `render` does.", "--print")] = False,
) -> None:
    """Deploy to Kubernetes. Exits 1 if the rollout is incomplete, 2 for any other failure."""
    arguments, components = arguments or [], components or []
    if action == "status":
        with connect(kubeconfig, context, namespace) as (cluster, target):
            print(f"Reading {target}")
            return _show_status(cluster)
    if action == "backfill":
        if not api_image:
            raise DeployError("a back-fill runs the API's image: give --api-image NAME:TAG")
        for_extract = _extract_arguments(arguments, files_from, out)
        job = Backfill(name, for_extract, shards, parallelism, service_account)
        text = job.render(api_image, namespace, components)
    elif len(arguments) == 1 and image:
        text = render(
            arguments[0],
            image,
            namespace,
            components,
            model_folder,
            api_image=api_image,
            ingress_host=ingress_host,
        )
    else:
        raise DeployError(f"name an overlay and an image: deploy {action} gpu --image NAME:TAG")
    if action == "render" or print_only:
        return print(text, end="")

    manifests = list(yaml.safe_load_all(text))
    with connect(kubeconfig, context, namespace) as (cluster, target):
        print(f"{'Checking' if dry_run else 'Deploying to'} {target}", flush=True)
        if action == "backfill":
            check_backfill(cluster, manifests)
        check(cluster, manifests, force=force)
        for manifest in manifests:
            print(f"  {manifest['kind']} {manifest['metadata']['name']}")
        if dry_run:
            return print("The cluster accepts these. Nothing was changed.")
        if not context and sys.stdin.isatty():
            confirm("Apply these?", abort=True)
        apply(cluster, manifests, force=force)
        print("Applied.", flush=True)
        if action == "backfill":
            print(f"To follow it: tokengrid deploy status -n {namespace}")
        elif wait:
            for state in watch_rollouts(cluster, wait):
                print(f"  {state}", flush=True)
            _show_status(cluster)
    return None


def _extract_arguments(given: list[str], files_from: str | None, out: str | None) -> list[str]:
    """Parsed as `extract` would, so that a slip shows here and not in every pod."""
    named = {"--out": out, "--files-from": files_from}
    arguments = [*(f"{option}={url}" for option, url in named.items() if url), *given]
    app = Typer(add_completion=False)
    app.command()(extract.run)
    parsed = get_command(app).make_context("tokengrid extract", arguments.copy()).params
    inputs = [*(parsed["paths"] or []), *filter(None, [parsed["files_from"]])]
    if not (inputs and all(map(is_url, [*inputs, parsed["out"] or ""]))):
        raise DeployError(
            "a back-fill reads from and writes to object storage: "
            "deploy backfill s3://BUCKET/invoices --out s3://BUCKET/results"
        )
    if parsed["shard"] or parsed["overwrite"] or parsed["save_documents"]:
        raise DeployError("a back-fill takes no --shard, --overwrite or --save-documents")
    require_json_lines(parsed["format"], parsed["out"])
    return arguments


def _show_status(cluster: Cluster) -> None:
    view, is_complete = describe(cluster)
    print(view)
    if not is_complete:
        raise Exit(1)
