"""Checks files of specimens, and can draw the last pages."""

from pathlib import Path
from random import Random

import pypdfium2
import typer
from PIL import Image

from tokengrid.errors import TokengridError
from tokengrid.network.checkpoint import load_checkpoint
from tokengrid.training.example import Example
from tokengrid.training.generator.pdf import to_pdf
from tokengrid.training.specimens import as_written
from tokengrid.training.specimens.doubts import Doubts
from tokengrid.training.specimens.markup import read_specimens

_DRAWN, _SIZE = 3, (660, 930)


def check(files: list[Path], picture: Path | None = None) -> None:
    """Name the first fault in the markup of FILES, or list the doubts about their tags."""
    try:
        read = {file: read_specimens(file) for file in files}
    except TokengridError as error:
        raise SystemExit(str(error)) from None
    doubts, examples = Doubts(load_checkpoint()), []
    for file, specimens in read.items():
        for number, specimen in enumerate(specimens, 1):
            examples.append(example := as_written(specimen, Random(0)))
            for doubt in (
                *doubts.of_sums(example),
                *doubts.of_model(example, specimen.fully_tagged),
            ):
                print(f"{file.name}, specimen {number}: {doubt}")
    print(f"{len(examples)} specimens")
    if picture:
        _draw(examples[-_DRAWN:]).save(picture)


def _draw(examples: list[Example]) -> Image.Image:
    sheet = Image.new("RGB", (_DRAWN * _SIZE[0], _SIZE[1]), "grey")
    for at, example in enumerate(examples):
        page = pypdfium2.PdfDocument(to_pdf(example))[0].render(scale=2).to_pil()
        page.thumbnail(_SIZE)
        sheet.paste(page, (at * _SIZE[0], 0))
    return sheet


if __name__ == "__main__":
    typer.run(check)
