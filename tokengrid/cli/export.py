"""`tokengrid export`: a checkpoint as a Triton model repository."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from tokengrid.network.checkpoint import load_checkpoint


def run(
    checkpoint: Annotated[str, Argument(help="A checkpoint's folder, or `default`.")],
    target: Annotated[Literal["cpu", "cuda", "tensorrt"], Option(help="What runs the network.")],
    out: Annotated[Path, Option(help="A new or empty folder, or an earlier export.")],
    documents: Annotated[
        int, Option(min=1, max=1000, help="Generated invoices for the parity gate.")
    ] = 64,
) -> None:
    """Write a Triton model repository, if the target agrees with PyTorch in FP32."""
    loaded = load_checkpoint(checkpoint)
    from tokengrid_export.exporter import export  # PyTorch takes seconds, which --help is spared

    export(loaded, target, out, documents, report=lambda parity: print(parity, flush=True))
    folder = shlex.quote(str(out))
    command = f"build-engine {folder}" if target == "tensorrt" else f"serve --repository {folder}"
    print(f"Wrote model {loaded.hash} to {out}. Next: tokengrid {command}")
