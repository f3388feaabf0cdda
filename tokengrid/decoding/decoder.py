"""From the network's prediction for one document to its result."""

import math
from collections.abc import Mapping

from tokengrid.decoding import checks
from tokengrid.decoding.candidates import read_span
from tokengrid.decoding.choice import LEAST_SCORE, choose_header
from tokengrid.decoding.completeness import missed_rows, real_rows
from tokengrid.decoding.figures import settle_figures
from tokengrid.decoding.header import find_spans, rank_values
from tokengrid.decoding.items import find_items
from tokengrid.decoding.parties import PARTS, PARTY_FIELDS, find_parties, separate
from tokengrid.decoding.review import review_reasons
from tokengrid.decoding.spans import Candidate, Row, Span, Words, numbers_of
from tokengrid.decoding.totals import confirm, summed_taxes
from tokengrid.document import Hints
from tokengrid.features.tensors import Prediction
from tokengrid.features.transcript import Transcript
from tokengrid.network.checkpoint import Calibration
from tokengrid.result import FORMAT_VERSION, DocumentType, Field, Producer, Result
from tokengrid.schema import Kind, Schema, item_tag
from tokengrid.values import Conventions, infer_conventions, read_value

_TITLES: dict[str, DocumentType] = {
    "invoice_title": "invoice",
    "credit_note_title": "credit_note",
    "other_title": "other",
}

Spans = Mapping[str, list[Span]]


class Decoder:
    """Decodes for one schema. Rules about a default field apply where a schema has its name."""

    def __init__(self, schema: Schema, calibration: Calibration, producer: Producer) -> None:
        self._schema, self._calibration, self._producer = schema, calibration, producer
        index = schema.tags.index
        cues: dict[str, Kind] = dict.fromkeys(schema.cues, "amount")
        self._header_tags = {index(n): (n, kind) for n, kind in (schema.fields | cues).items()}
        self._party_tags = []
        if schema.fields.keys() >= set(PARTY_FIELDS):
            self._party_tags = [index(name) for name in PARTY_FIELDS]
            for tag in self._party_tags:
                del self._header_tags[tag]
        self._item_tags = {index(item_tag(n)): (n, kind) for n, kind in schema.line_items.items()}
        figures = [n for n in checks.FIGURES if schema.line_items.get(n) == "amount"]
        self._figure_tags = [index(item_tag(name)) for name in figures]
        self._amounts = [name for name, kind in schema.fields.items() if kind == "amount"]
        self._dates = [name for name, kind in schema.fields.items() if kind == "date"]
        self._addresses = [name for name, kind in schema.fields.items() if kind == "address"]
        self._currencies = [name for name, kind in schema.fields.items() if kind == "currency"]
        self._numbers = [
            n for n, kind in schema.line_items.items() if kind in ("amount", "percent")
        ]

    def decode(self, transcript: Transcript, prediction: Prediction) -> Result:
        """Merge all pages into one result."""
        words = Words(transcript)
        spans = find_spans(words, prediction.probabilities, self._header_tags)
        if self._party_tags:
            spans |= find_parties(words, prediction.probabilities[:, self._party_tags])
        conventions = self._conventions(words, spans, transcript.hints)
        rows, products = self._rows(words, prediction, conventions)
        row_numbers = [numbers_of(row, self._numbers) for row in rows]
        candidates = self._candidates(words, spans, conventions)
        one_invoice = checks.one_invoice(words, candidates.get("invoice_number", []))
        header = choose_header(candidates, row_numbers, self._schema.fields)
        for name in self._currencies:
            if currency := _currency(words, spans.get(name, []), header, conventions):
                header[name] = currency

        numbers = numbers_of(header, self._amounts)
        doubts = [
            0.0 if multiplies else 1.001 - min(cell.score for cell in row.values())
            for row, multiplies in zip(rows, products, strict=True)
        ]
        kept = real_rows(row_numbers, doubts, numbers)
        rows, products = [rows[at] for at in kept], [products[at] for at in kept]
        rows_add_up = checks.rows_add_up([row_numbers[at] for at in kept], numbers)
        if rows_add_up is False and self._schema.line_items.get("description") == "text":
            missed = missed_rows(words, rows, header, numbers, conventions)
            rows, products = rows + missed, products + [None] * len(missed)
            rows_add_up = bool(missed)
        _confirm_rows(rows, products, rows_add_up)
        rows.sort(key=lambda row: min(cell.span.indices[0] for cell in row.values()))
        verdicts = [
            checks.as_check("items_sum", rows_add_up),
            checks.as_check("totals", checks.totals_add_up(numbers)),
            checks.as_check("quantity_times_price", checks.rows_multiply(products)),
            checks.as_check("single_invoice", one_invoice),
        ]
        fields = self._fields(words, {n: header[n] for n in self._schema.fields if n in header})
        kind = self._document_type(words, spans, header)
        reasons = review_reasons(self._schema.fields, kind, fields, verdicts, conventions)
        reasons += transcript.review_reasons
        return Result(
            format_version=FORMAT_VERSION,
            id=transcript.id,
            producer=self._producer,
            pages=transcript.page_sizes,
            page_range=(1, len(transcript.page_sizes)),
            document_type=kind,
            fields=fields,
            line_items=[self._fields(words, row) for row in rows],
            checks=verdicts,
            needs_review=bool(reasons),
            review_reasons=reasons,
        )

    def _conventions(self, words: Words, spans: Spans, hints: Hints) -> Conventions:
        def texts(names: list[str], most: int) -> list[str]:
            likely = (span for name in names for span in spans.get(name, [])[:most])
            return [words.text(span.indices) for span in likely if span.score > LEAST_SCORE]

        return infer_conventions(
            " ".join(words.texts),
            hints,
            amounts=texts(self._amounts, 2),
            dates=texts(self._dates, 1),
            currencies=texts(self._currencies, 8),
            addresses=texts(self._addresses, 1),
        )

    def _rows(
        self, words: Words, prediction: Prediction, conventions: Conventions
    ) -> tuple[list[Row], list[bool | None]]:
        """The rows, and whether each multiplies out."""
        rows = (
            find_items(words, prediction, self._item_tags, conventions) if self._item_tags else []
        )
        if len(self._figure_tags) < len(checks.FIGURES):
            return rows, [None] * len(rows)
        figures = prediction.probabilities[:, self._figure_tags]
        products = [settle_figures(words, row, self._numbers, figures, conventions) for row in rows]
        return [{n: row[n] for n in self._schema.line_items if n in row} for row in rows], products

    def _candidates(
        self, words: Words, spans: Spans, conventions: Conventions
    ) -> dict[str, list[Candidate]]:
        candidates = {
            name: rank_values(words, spans[name], kind, conventions)
            for name, kind in self._schema.fields.items()
            if name in spans and kind != "currency"
        }
        if "tax_part" in spans and "tax" in self._amounts:
            parts = [read_span(words, span, "amount", conventions) for span in spans["tax_part"]]
            taxes = candidates.get("tax", []) + summed_taxes(parts)
            candidates["tax"] = sorted(taxes, key=lambda tax: -tax.score)
        for part in (*PARTS, "tax_id"):
            vendor, buyer = f"vendor_{part}", f"buyer_{part}"
            if vendor in candidates and buyer in candidates:
                candidates[vendor], candidates[buyer] = separate(
                    candidates[vendor], candidates[buyer]
                )
        return candidates

    def _document_type(
        self, words: Words, spans: Spans, header: Mapping[str, Candidate]
    ) -> DocumentType:
        if not header or ("total" in self._amounts and "total" not in header):
            return "other"
        titles = [
            (-words.pages[span.indices[0]], span.score, kind)
            for cue, kind in _TITLES.items()
            for span in spans.get(cue, [])
            if span.score > 0.5
        ]
        kind = max(titles)[2] if titles else "invoice"
        is_negative = "total" in header and (header["total"].value or "").startswith("-")
        return "credit_note" if kind == "invoice" and is_negative else kind

    def _fields(self, words: Words, chosen: Mapping[str, Candidate]) -> dict[str, Field]:
        slope, offset = self._calibration.slope, self._calibration.offset
        fields = {}
        for name, candidate in chosen.items():
            score = min(max(candidate.score, 1e-4), 1 - 1e-4)
            confidence = 1 / (1 + math.exp(-offset) * (1 / score - 1) ** slope)
            fields[name] = words.field(candidate, round(confidence, 3))
        return fields


def _confirm_rows(rows: list[Row], products: list[bool | None], add_up: bool | None) -> None:
    for row, multiplies in zip(rows, products, strict=True):
        confirmed = checks.FIGURES if multiplies else ("amount",) * bool(add_up)
        for name in confirmed:
            if name in row:
                confirm(row[name])


def _currency(
    words: Words, spans: list[Span], header: Mapping[str, Candidate], conventions: Conventions
) -> Candidate | None:
    """The document's currency, placed at a word that names it, or else at the total."""
    score = 0.99 if conventions.currency_known else 0.6
    fallback = [header["total"].span] if "total" in header else []
    if conventions.currency is None or not spans + fallback:
        return None
    for span in spans + fallback:
        text = words.text(span.indices)
        if read_value("currency", text, conventions) == conventions.currency:
            return Candidate(span, text, conventions.currency, score)
    span = (fallback or spans)[0]
    return Candidate(span, words.text(span.indices), conventions.currency, score, "derived")
