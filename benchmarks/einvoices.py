"""How exactly e-invoices are read, and how well a PDF's pages are held against its XML.

python -m benchmarks.einvoices FOLDER... [--misses]

The folders hold correct UBL and CII files, and Factur-X or ZUGFeRD PDFs.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.einvoice_facts import Facts, Numbers, attached_xml, facts_of
from tokengrid.document import Document, Page
from tokengrid.extractor import Extractor
from tokengrid.readers import read_file
from tokengrid.readers.einvoice import EInvoice, read_attached, read_xml
from tokengrid.readers.einvoice.merging import merge
from tokengrid.result import Field, Result
from tokengrid_client.load.markdown import Row, table


@dataclass(frozen=True)
class Case:
    """One file. `page_result` is what `--embedded never` gives."""

    path: Path
    facts: Facts
    invoice: EInvoice
    document: Document
    page_result: Result

    def result(self, invoice: EInvoice | None = None) -> Result:
        """With the file's own XML, or with another in its place."""
        return merge(invoice or self.invoice, self.page_result, self.document)


def main(
    folders: list[Path],
    misses: Annotated[bool, typer.Option(help="Name each file that falls short.")] = False,
) -> None:
    """Print a Markdown table."""
    cases = list(_cases(folders))
    pdfs = [case for case in cases if case.invoice.attached]
    alone = [case for case in cases if not case.invoice.attached]
    # Sample files often hold one invoice in several profiles. Swapping those changes nothing.
    # A page that differs from its own XML may be that of the other invoice, so it is left out.
    hosts = [case for case in pdfs if not _differs(case.result())]
    swaps = [(a, b) for a, b in product(hosts, pdfs) if a.facts.identity != b.facts.identity]
    measures = {
        "XML files with the number, date, total, taxes and rows of their XML": _wrong(alone),
        "PDFs with the same": _wrong(pdfs),
        "XML files that need no review": _reviewed(alone),
        "PDFs that need no review": _reviewed(pdfs),
        "PDFs with another's XML that are found to differ": [
            None if _differs(a.result(b.invoice)) else f"{a.path} with {b.path}" for a, b in swaps
        ],
    }
    rows: list[Row] = [
        (name, f"{faults.count(None):,} of {len(faults):,}") for name, faults in measures.items()
    ]
    passed = sum(not case.page_result.needs_review for case in pdfs)
    rows.append(("PDFs that need no review, from the page alone", f"{passed} of {len(pdfs)}"))
    rows.append(("F1 of `taxes`, from the page alone", f"{_taxes_f1(pdfs):.3f}"))
    print(table(("measure", "figure"), rows))
    if misses:
        for name, faults in measures.items():
            print(f"\nNot among the {name}:", *filter(None, faults), sep="\n")


def _cases(folders: list[Path]) -> Iterator[Case]:
    extractor = Extractor()
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if path.suffix.lower() == ".pdf":
            data = path.read_bytes()
            xml, invoice = attached_xml(data), read_attached(data)
            document = read_file(path).document
        elif path.suffix.lower() == ".xml":
            xml = path.read_bytes()
            invoice, document = read_xml(xml), Document([Page(1, 1)])
        else:
            continue
        [result] = extractor.extract([document])
        if invoice is None or not isinstance(result, Result):
            raise SystemExit(f"{path} was not read as an e-invoice")
        yield Case(path, facts_of(xml), invoice, document, result)


def _wrong(cases: list[Case]) -> list[str | None]:
    return [None if _facts(case.result()) == case.facts else str(case.path) for case in cases]


def _reviewed(cases: list[Case]) -> list[str | None]:
    reasons = ((case.path, case.result().review_reasons) for case in cases)
    return [f"{path}: {', '.join(found)}" if found else None for path, found in reasons]


def _differs(result: Result) -> bool:
    return any(reason.startswith("embedded_differs") for reason in result.review_reasons)


def _facts(result: Result) -> Facts:
    values = {name: field.value for name, field in result.fields.items()}
    [total] = _numbers(result.fields, ["total"])
    return Facts(
        (values.get("invoice_number"), values.get("invoice_date"), total),
        [_numbers(tax, ("rate", "base", "amount")) for tax in _embedded(result.taxes)],
        [
            (
                row["description"].value if "description" in row else None,
                _numbers(row, ("quantity", "unit_price", "amount")),
            )
            for row in _embedded(result.line_items)
        ],
    )


def _embedded(rows: list[dict[str, Field]]) -> list[dict[str, Field]]:
    """Without what the page supplies for a thin profile."""
    kept = ({n: cell for n, cell in row.items() if cell.origin == "embedded"} for row in rows)
    return [row for row in kept if row]


def _numbers(fields: Mapping[str, Field], names: Sequence[str]) -> Numbers:
    values = (fields[name].value if name in fields else None for name in names)
    return tuple(Decimal(value) if value else None for value in values)


def _taxes_f1(cases: list[Case]) -> float:
    """An entry is right where rate and amount both are. Entries of no tax are left out."""
    right = count = 0
    for case in (case for case in cases if case.facts.taxes):
        read = [_numbers(tax, ("rate", "base", "amount")) for tax in case.page_result.taxes]
        found, wanted = (
            Counter((rate, abs(amount)) for rate, _, amount in taxes if amount)
            for taxes in (read, case.facts.taxes)
        )
        right += (found & wanted).total()
        count += found.total() + wanted.total()
    return 2 * right / max(count, 1)


if __name__ == "__main__":
    typer.run(main)
