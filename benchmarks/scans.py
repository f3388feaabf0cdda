"""The CPU time of scans, from file to result, beside release 0.1.0 and RapidOCR's own pipeline.

python -m benchmarks.scans [FOLDER] [--release PATH/bin/tokengrid] [--results DIR]

Each row is one whole command on one core, with its start and its worker processes. The row for
the tiny models needs `tokengrid download-ocr`, or TOKENGRID_OCR_MODELS.
"""

import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from PIL import Image

from benchmarks.conditions import conditions
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.readers.ocr.models import FOLDER_VARIABLE, best_models, draft_models
from tokengrid.readers.page_picture import page_picture
from tokengrid.readers.render import page_images
from tokengrid.runtimes.onnx import import_onnxruntime
from tokengrid.training.generator import generate
from tokengrid.training.generator.pdf import to_pdf
from tokengrid_client.load.markdown import table

_GENERATED = 12
_THIS = Path(sys.executable).with_name("tokengrid")

_Command = list[str | Path]


def main(
    folder: Annotated[Path | None, typer.Argument(help="Scans. By default, generated.")] = None,
    release: Annotated[Path | None, typer.Option(help="The command of release 0.1.0.")] = None,
    results: Annotated[Path | None, typer.Option(help="Keep each row's results here.")] = None,
    rapidocr: Annotated[bool, typer.Option(help="It takes as long as all the rest.")] = True,
) -> None:
    """Print a Markdown table."""
    print(conditions(load_checkpoint()))
    print(f"- openvino {version('openvino')}, rapidocr {version('rapidocr')}")
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        folder = folder or _generated(scratch / "scans")
        pages = sum(map(_page_count, folder.iterdir()))
        seconds = {
            name: _cpu_seconds(command, environment, (results or scratch) / f"{name}.jsonl")
            for name, command, environment in _systems(folder, scratch, release, rapidocr)
        }
    baselines = [name for name in ("RapidOCR", "0.1.0") if name in seconds]
    header = (f"{pages} pages", "CPU s a page", *(f"of {name}'s" for name in baselines))
    rows = [
        (name, f"{spent / pages:.2f}", *(f"{spent / seconds[base]:.2f}" for base in baselines))
        for name, spent in seconds.items()
    ]
    print("\n" + table(header, rows))


def read_with_rapidocr(folder: Path) -> None:
    """Its default pipeline, on one thread and the same pictures. It stops at lines of text."""
    import_onnxruntime()
    from rapidocr import RapidOCR

    # These are its defaults. Where they are named, it never tries a download.
    best = best_models()
    params = {
        "Det.model_path": str(best.detector),
        "Cls.model_path": str(best.detector.with_name("ch_ppocr_mobile_v2.0_cls_mobile.onnx")),
        "Rec.model_path": str(best.reader.model),
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    }
    engine = RapidOCR(params=params)
    for path in sorted(folder.iterdir()):
        for index in range(_page_count(path)):
            engine(page_picture(path.read_bytes(), index))


def _systems(
    folder: Path, scratch: Path, release: Path | None, rapidocr: bool
) -> Iterator[tuple[str, _Command, dict[str, str]]]:
    extract: _Command = ["extract", folder, "--ocr", "always", "--format", "jsonl"]
    if rapidocr:
        call = "import sys, benchmarks.scans as s; s.read_with_rapidocr(s.Path(sys.argv[1]))"
        yield "RapidOCR", [sys.executable, "-c", call, folder], {}
    if release:
        yield "0.1.0", [release, *extract], {}
    yield "thorough", [_THIS, *extract, "--save-documents", scratch / "documents"], {}
    yield (
        "installed models",
        [_THIS, *extract],
        {FOLDER_VARIABLE: "", "XDG_CACHE_HOME": str(scratch)},
    )
    if draft_models().detector != best_models().detector:
        yield "tiny models", [_THIS, *extract], {}


def _cpu_seconds(command: _Command, environment: dict[str, str], out: Path) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    with out.open("wb") as stream:
        subprocess.run(
            command, env=os.environ | environment, stdout=stream, stderr=subprocess.PIPE, check=True
        )
    return spent() - before


def _generated(folder: Path) -> Path:
    """First pages at 200 dpi, as JPEG in PDF, which is what most scanners save."""
    folder.mkdir()
    for seed in range(_GENERATED):
        picture = Image.fromarray(page_picture(to_pdf(generate(seed)), 0))
        picture.save(folder / f"{seed}.pdf", resolution=200)
    return folder


def _page_count(path: Path) -> int:
    return sum(1 for _ in page_images(path, max_side=16))


if __name__ == "__main__":
    typer.run(main)
