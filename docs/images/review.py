"""Makes review.png: `python -m docs.images.review`. Needs `chromium` on PATH."""

from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.review_process import Tool, chromium
from tokengrid.extractor import Extractor
from tokengrid.training.generator import generate
from tokengrid.training.generator.pdf import to_pdf
from tokengrid.writers import Format, write_all

PICTURE = Path(__file__).resolve().with_suffix(".png")
SEEDS = range(40)


def main(doubtful: int = 0) -> None:
    """Photograph the tool at one of the generated invoices that the shipped model doubts."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path("invoices").mkdir()
        for seed in SEEDS:
            Path(f"invoices/{seed:03}.pdf").write_bytes(to_pdf(generate(seed, "en")))
        results = Path("results.jsonl")
        write_all(Format.JSONL, results, Extractor().extract_files(["invoices"]))
        with Tool(results) as tool, chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.goto(tool.url)
            page.locator("#list tbody a").nth(doubtful).click()
            page.locator("img:visible").first.wait_for()
            page.wait_for_load_state("networkidle")
            page.screenshot(path=PICTURE)


if __name__ == "__main__":
    typer.run(main)
