"""The runs' figures in the papers' tables, each with the published one in brackets."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, stdev

from benchmarks.study.runs import Effort, Locating, Scale, Tagging
from tokengrid.training.evaluation.measures import Measures
from tokengrid_client.load.markdown import table

_HEADER = ("seeds", "mean TER", "macro F1", "mean coverage", "item F1")
_TABLES = {
    "Table 1: the input": ("chargrid", "tokengrid", "both-grids"),
    "Table 2: the line-item head": ("anchors-1d", "tokengrid"),
    "Table 4: the Dice loss": ("no-dice", "tokengrid"),
    "The paper's other trials": ("anchors-2d", "with-image", "mse", "tokengrid"),
}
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


def report(
    scale: Scale, tagging: Mapping[str, Sequence[Tagging]], locating: Sequence[Locating]
) -> str:
    """Markdown. Figures are percentages: the mean over seeds, ± their standard deviation."""
    voted = {name: [run.voted for run in runs] for name, runs in tagging.items()}
    sections = {
        title: table(("system", *_HEADER), [_row(name, voted[name]) for name in names])
        for title, names in _TABLES.items()
    }
    sections["Table 3: TER by tag"] = table(
        ("tag", "TER"),
        [
            (tag, _figure([run.ter.get(tag) for run in voted["tokengrid"]], published))
            for tag, published in _PUBLISHED_TER.items()
        ],
    )
    sections["Word pooling less the majority vote"] = table(
        ("system", *_HEADER[1:3]), [(name, *_gains(runs)) for name, runs in tagging.items() if runs]
    )
    variants = locating[0].box_iou if locating else {}
    sections["Plate IQ: the total's box"] = table(
        ("system", "seeds", "mean IoU"),
        [(v, len(locating), _figure([run.box_iou[v] for run in locating])) for v in variants],
    )
    efforts = {name: runs[0].effort for name, runs in tagging.items() if runs}
    sections["Training, of the first seed"] = _efforts(
        efforts | (locating[0].efforts if locating else {})
    )
    return "\n\n".join(
        [str(scale), *(f"### {title}\n\n{text}" for title, text in sections.items())]
    )


def _row(name: str, runs: Sequence[Measures]) -> tuple[object, ...]:
    columns = [
        [run.mean_ter for run in runs],
        [run.macro_f1 for run in runs],
        [run.mean_coverage for run in runs],
        [run.item_f1 for run in runs],
    ]
    return name, len(runs), *map(_figure, columns, _PUBLISHED.get(name, [None] * len(columns)))


def _gains(runs: Sequence[Tagging]) -> tuple[str, str]:
    ter = [(run.pooled.mean_ter or 0) - (run.voted.mean_ter or 0) for run in runs]
    f1 = [(run.pooled.macro_f1 or 0) - (run.voted.macro_f1 or 0) for run in runs]
    return _figure(ter), _figure(f1)


def _efforts(efforts: Mapping[str, Effort]) -> str:
    rows = [
        (name, round(effort.cpu_seconds), " ".join(f"{loss:.2f}" for loss in effort.losses))
        for name, effort in efforts.items()
    ]
    return table(("system", "CPU-seconds", "loss, by eighths of the run"), rows)


def _figure(shares: Iterable[float | None], published: float | None = None) -> str:
    known = [100 * share for share in shares if share is not None]
    text = f"{fmean(known):.1f}" if known else "-"
    text += f" ± {stdev(known):.1f}" if len(known) > 1 else ""
    return f"{text} ({published})" if published else text
