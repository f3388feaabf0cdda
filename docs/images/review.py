"""Makes review.png: `python -m docs.images.review`. Needs `chromium` on PATH."""

import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.writers.chromium import run_chromium
from tokengrid.extractor import Extractor
from tokengrid.writers import Format, write_all

PICTURE = Path(__file__).resolve().with_suffix(".png")
SAMPLE = PICTURE.parents[2] / "examples/invoice.pdf"


def main() -> None:
    """Photograph the report of the sample invoice, read by the shipped model."""
    with TemporaryDirectory() as folder, chdir(folder):
        invoice, page = Path("invoice.pdf"), Path("review.html").resolve()
        shutil.copy(SAMPLE, invoice)
        write_all(Format.HTML, page, Extractor().extract_file(invoice))
        run_chromium(
            page, "--window-size=1400,1150", "--hide-scrollbars", f"--screenshot={PICTURE}"
        )


if __name__ == "__main__":
    main()
