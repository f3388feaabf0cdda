"""The runs' figures in the papers' tables, each with the published one in brackets."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from benchmarks.study.runs import Run
from benchmarks.study.systems import Scale
from tokengrid_client.load.markdown import Row, table

_PUBLISHED = {
    "tokengrid": (88.31, 92.82, 93.91, 83.76),
    "chargrid": (85.13, 90.3, 93.41, None),
    "both-grids": (88.11, 92.75, 93.6, None),
    "anchors-1d": (88.26, 92.55, 93.34, 92.72),
    "no-dice": (87.23, 91.73, 93.86, None),
}
_PUBLISHED_TER = {
    "vendor_name": 78.84,
    "vendor_address": 84.38,
    "buyer_name": 87.64,
    "buyer_address": 87.07,
    "invoice_number": 85.33,
    "invoice_date": 91.2,
    "freight": 93.24,
    "insurance": 92.96,
    "total": 94.56,
    "item.description": 83.8,
    "item.unit_price": 89.63,
    "item.amount": 91.14,
}
_MEASURES = ("mean TER", "macro F1", "mean coverage", "item F1")


def report(scale: Scale, runs: Mapping[str, Sequence[Run]]) -> str:
    """Markdown. Figures are percentages: the mean over seeds, ± half of their range."""
    locating = {
        name: some for name, some in runs.items() if some and some[0].test.box_iou is not None
    }
    tagging = {name: some for name, some in runs.items() if some and name not in locating}
    sections = {
        "Tables 1, 2 and 4": table(
            ("system", "seeds", "pages", *_MEASURES, "validation F1", "F1 if pooled"),
            [_row(name, some) for name, some in tagging.items()],
        ),
        "Table 3: the tokengrid system's TER by tag": table(
            ("tag", "TER"),
            [
                (tag, _figure([r.test.voted.ter.get(tag) for r in runs["tokengrid"]], published))
                for tag, published in _PUBLISHED_TER.items()
            ],
        ),
        "Plate IQ: the total's box": table(
            ("system", "seeds", "pages", "mean IoU"),
            [
                (name, len(some), _pages(some), _figure(run.test.box_iou for run in some))
                for name, some in locating.items()
            ],
        ),
    }
    return "\n\n".join([str(scale), *(f"### {name}\n\n{text}" for name, text in sections.items())])


def _row(name: str, runs: Sequence[Run]) -> Row:
    voted = [run.test.voted for run in runs]
    columns = zip(
        *((m.mean_ter, m.macro_f1, m.mean_coverage, m.item_f1) for m in voted), strict=True
    )
    return (
        name,
        len(runs),
        _pages(runs),
        *map(_figure, columns, _PUBLISHED.get(name, [None] * len(_MEASURES))),
        _figure(run.validation.voted.macro_f1 for run in runs),
        _figure(run.test.pooled.macro_f1 for run in runs),
    )


def _pages(runs: Sequence[Run]) -> str:
    return f"{fmean(run.pages for run in runs):,.0f}"


def _figure(shares: Iterable[float | None], published: float | None = None) -> str:
    known = [100 * share for share in shares if share is not None]
    text = f"{fmean(known):.1f}" if known else "-"
    text += f" ± {(max(known) - min(known)) / 2:.1f}" if len(known) > 1 else ""
    return f"{text} ({published})" if published else text
