"""How well a scanner's batch is split, on single invoices that are joined five at a time.

python -m benchmarks.batches FOLDER... [--model CHECKPOINT]

The folders hold one invoice a file. Saved documents spare the OCR.
"""

from itertools import accumulate, pairwise
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from tokengrid.document import Document
from tokengrid.extractor import Extractor
from tokengrid.network.checkpoint import DEFAULT
from tokengrid.readers import read_file
from tokengrid.result import Result
from tokengrid_client.load.markdown import table

_JOINED = 5


def main(
    folders: list[Path],
    model: Annotated[str, typer.Option(help="A checkpoint's folder.")] = DEFAULT,
    orders: Annotated[int, typer.Option(help="How often the invoices are shuffled.")] = 3,
) -> None:
    """Print a Markdown table."""
    paths = sorted(path for folder in folders for path in folder.iterdir())
    invoices = [read_file(path).document for path in paths]
    extractor = Extractor(model)
    split = sum(len(_ranges(extractor, [invoice])) > 1 for invoice in invoices)
    right = 0
    for seed in range(orders):
        shuffled = Random(seed).sample(invoices, len(invoices))
        for start in range(0, len(shuffled), _JOINED):
            batch = shuffled[start : start + _JOINED]
            true = pairwise(accumulate((len(one.pages) for one in batch), initial=1))
            right += len(_ranges(extractor, batch).intersection(true))
    rows = [
        ("joined invoices that get their own pages", f"{right} of {orders * len(invoices)}"),
        ("single invoices that are split", f"{split} of {len(invoices)}"),
    ]
    print(table(("measure", "figure"), rows))


def _ranges(extractor: Extractor, invoices: list[Document]) -> set[tuple[int, int]]:
    """The first page of each invoice that is found, and the page after its last."""
    pages = [page for invoice in invoices for page in invoice.pages]
    [result] = extractor.extract([Document(pages)])
    if not isinstance(result, Result):
        raise SystemExit(result.error.message)
    return set(pairwise([1, *result.further_invoices, len(pages) + 1]))


if __name__ == "__main__":
    typer.run(main)
