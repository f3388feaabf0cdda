"""The `tokengrid` command. Each subcommand is the function `run` of the module of its name."""

import importlib
import sys
from importlib.metadata import metadata

import typer

from tokengrid.compiled import is_compiled
from tokengrid.errors import TokengridError
from tokengrid.version import VERSION

# name: (summary, the extra that holds its dependencies)
COMMANDS = {
    "extract": ("Read invoices from files and folders.", "client,reports"),
    "review": ("Check and correct results in a browser.", "review"),
    "convert": ("Write saved results in another format.", "reports"),
    "download-ocr": ("Download the models that read scans faster.", "ocr"),
    "api": ("Take files over HTTP.", "api,client"),
    "serve": ("Run the Triton server on this machine.", "serve"),
    "export": ("Write a Triton model repository.", "export"),
    "build-engine": ("Build the TensorRT plan of an exported repository.", "tensorrt"),
    "bench": ("Load-test a server.", "bench"),
    "deploy": ("Apply the Kubernetes manifests.", "deploy"),
    "synth": ("Generate labelled invoices.", "synth"),
    "pretrain": ("Train a model from scratch on generated invoices.", "train"),
    "train": ("Train a model on your own documents.", "train"),
    "evaluate": ("Score a model on labelled documents.", "train"),
    "calibrate": ("Fit a model's confidences to labelled documents.", "train"),
    "compare": ("Show what changes between two models on your own files.", "ocr"),
}


def main() -> None:
    """Run one subcommand. Only its module is imported, which keeps a cold start short."""
    name, *arguments = sys.argv[1:] or [""]
    if name == "--version":
        print(f"tokengrid {VERSION}")
        print("compiled" if is_compiled() else "not compiled, and so slower", file=sys.stderr)
    elif name in ("-h", "--help"):
        print(_usage())
    elif name not in COMMANDS:
        _fail(_usage() + (f"\n\nerror: no such command: {name}" if name else ""))
    else:
        _run(name, arguments)


def _run(name: str, arguments: list[str]) -> None:
    # Typer's own tracebacks can show local variables, and so invoice text.
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    try:
        app.command()(importlib.import_module(f"{__name__}.{name.replace('-', '_')}").run)
        app(arguments, prog_name=f"tokengrid {name}")
    except ModuleNotFoundError as error:
        _fail(
            f"error: the package {error.name} is missing. "
            f"In Tokengrid's folder, run: pip install '.[{COMMANDS[name][1]}]'"
        )
    except TokengridError as error:
        _fail(f"error: {error}")
    except KeyboardInterrupt:
        raise SystemExit(130) from None


def _usage() -> str:
    rows = [f"  {name:14}{summary}" for name, (summary, _) in COMMANDS.items()]
    return "\n".join(
        ["Usage: tokengrid COMMAND [--help]", "", metadata("tokengrid")["Summary"], "", *rows]
    )


def _fail(message: str) -> None:
    print(message, file=sys.stderr)
    raise SystemExit(2)
