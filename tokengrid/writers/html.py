"""One self-contained report: page pictures with boxes, and the values beside them."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files
from typing import IO

from jinja2 import Environment, PackageLoader, StrictUndefined

from tokengrid.decoding.reasons import explained
from tokengrid.futures import Steps, Task, in_order
from tokengrid.readers import Pool
from tokengrid.result import Failure, Outcome
from tokengrid.writers import display
from tokengrid.writers.figures import figures

# In the order of the page.
_GROUPS = ("review", "failed", "ok")

_TEMPLATES = Environment(
    loader=PackageLoader("tokengrid.writers"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "printable": display.printable,
    "explained": explained,
    "shown": display.shown,
    "document_title": display.title,
    "subtitle": display.subtitle,
    "item_columns": display.item_columns,
}


def write_html(streams: list[IO[bytes]], outcomes: Iterable[Outcome], pictures: bool) -> None:
    """Goes through the outcomes once for each group, so that sorting needs no memory."""
    [page] = streams
    style, script = _Inline("review.css"), _Inline("review.js")
    counts = Counter(map(_group, outcomes))
    page.write(_render("head.html", counts=counts, style=style, script=script))
    with Pool() as pool:
        drawer = pool if pictures else None
        for group in _GROUPS:
            page.write(f'<section id="{group}">\n'.encode())
            articles = (Task(_article(one, drawer)) for one in outcomes if _group(one) == group)
            page.writelines(in_order(articles, ahead=2 * pool.workers))
            page.write(b"</section>\n")
    page.write(b"</main>\n</body>\n</html>\n")


def _group(outcome: Outcome) -> str:
    if isinstance(outcome, Failure):
        return "failed"
    return "review" if outcome.needs_review else "ok"


def _article(outcome: Outcome, pool: Pool | None) -> Steps[bytes]:
    if isinstance(outcome, Failure):
        return _render("failure.html", failure=outcome)
    return _render(
        "result.html",
        result=outcome,
        group=_group(outcome),
        figures=(yield from figures(outcome, pool)),
        tax_columns=display.TAX_COLUMNS,
    )


class _Inline:
    """A style or script, and the hash by which the page's security policy allows it alone."""

    def __init__(self, name: str) -> None:
        self.text = (files("tokengrid.writers") / "templates" / name).read_text(encoding="utf-8")
        self.hash = "sha256-" + b64encode(sha256(self.text.encode()).digest()).decode()


def _render(template: str, **values: object) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode()
