"""From the network's prediction for one document to its result."""

from typing import Final, final

from tokengrid.decoding import weights
from tokengrid.decoding.arithmetic import Sums
from tokengrid.decoding.batches import further_invoices, has_rival_numbers
from tokengrid.decoding.checks import SINGLE_INVOICE
from tokengrid.decoding.confidence import Scale
from tokengrid.decoding.copies import without_copies
from tokengrid.decoding.header.choice import choose_header, rank_fields
from tokengrid.decoding.header.currency import place_currency, settle_currency
from tokengrid.decoding.header.parties import PARTY_ROLES, find_parties
from tokengrid.decoding.header.ranking import SpanFinder
from tokengrid.decoding.header.totals import borne_out
from tokengrid.decoding.legend import Legend
from tokengrid.decoding.review import REQUIRED, Reviewer
from tokengrid.decoding.spans import Chosen, Ranked, Spans, Words, numbers_of
from tokengrid.decoding.table.completeness import confirmed_keys, real_rows
from tokengrid.decoding.table.figures import settle_figures
from tokengrid.decoding.table.line_item import LineItem, sum_of
from tokengrid.decoding.table.missed import lone_row, with_missed_rows
from tokengrid.decoding.table.posted import posted_tax
from tokengrid.decoding.table.rows import find_items
from tokengrid.decoding.taxes import TaxSplitter
from tokengrid.decoding.titles import cautions, document_type
from tokengrid.document import Hints
from tokengrid.features.tensors import Prediction
from tokengrid.features.transcript import Transcript
from tokengrid.network.checkpoint import Calibration
from tokengrid.result import FORMAT_VERSION, Check, Field, Producer, Result
from tokengrid.schema import Role, Schema
from tokengrid.values import Conventions, Evidence, is_ambiguous_date


@final
class Decoder:
    """Decodes for one schema. A rule applies where the schema has the roles that it needs."""

    def __init__(self, schema: Schema, calibration: Calibration, producer: Producer) -> None:
        legend = Legend(schema)
        self._legend: Final = legend
        self._producer: Final = producer
        self._reviewer: Final = Reviewer(schema)
        self._stated_schema: Final = None if _is_implied(schema) else schema
        parties = PARTY_ROLES if all(role in legend.fields for role in PARTY_ROLES) else ()
        self._party_tags: Final = [legend.fields[role].index for role in parties]
        others = [tag for key, tag in (legend.fields | legend.cues).items() if key not in parties]
        self._finder: Final = SpanFinder(others, len(schema.tags))
        self._scales: Final = [Scale(calibration, tag) for tag in schema.tags]
        self._amounts: Final = legend.keys_of("amount")
        self._addresses: Final = legend.keys_of("address")
        self._currencies: Final = legend.keys_of("currency")
        # The invoice date and the due date, in that order, can show how dates are written.
        terms: list[str] = [r for r in (Role.INVOICE_DATE, Role.DUE_DATE) if r in legend.fields]
        self._dates: Final = terms if len(terms) == 2 else legend.keys_of("date")

    def decode(self, transcript: Transcript, prediction: Prediction) -> Result:
        """Merge all pages into one result."""
        legend, words, pages = self._legend, Words(transcript), len(transcript.page_sizes)
        text = " ".join(words.texts)
        spans = self._finder.find(words, prediction.probabilities)
        reasons = cautions(words, spans)
        starts: list[int] = []
        if pages > 1:
            starts = further_invoices(words, pages, prediction.probabilities, legend)
            single = without_copies(words, pages, spans, prediction, legend)
            if single is not prediction:
                prediction, spans = single, self._finder.find(words, single.probabilities)
        if self._party_tags:
            spans |= find_parties(words, text, prediction.probabilities, self._party_tags)
        evidence = self._evidence(words, text, spans, transcript.hints)
        conventions = evidence.conventions()

        items = self._items(words, prediction, conventions)
        ranked = rank_fields(words, spans, legend, conventions)
        header = choose_header(ranked, sum_of(items), legend, conventions.currency)
        signs = [span for key in self._currencies for span in spans.get(key, ())]
        conventions = settle_currency(words, header.fields, signs, evidence, conventions)
        chosen = header.fields | self._placed_currencies(words, spans, header.fields, conventions)
        sums = Sums(numbers_of(chosen), conventions.currency)
        items = real_rows(items, sums)
        described = legend.columns.get(Role.ITEM_DESCRIPTION)
        if described and Role.ITEM_AMOUNT in legend.columns:
            descriptions = prediction.probabilities[:, described.index]
            if items:
                items = with_missed_rows(words, descriptions, items, chosen, sums, conventions)
            else:
                items = lone_row(words, descriptions, chosen, conventions)
        items = sorted(items, key=LineItem.first)
        if Role.TAX not in chosen and Role.TAX in legend.fields and (tax := posted_tax(items)):
            chosen[Role.TAX] = tax
            sums = Sums(numbers_of(chosen), conventions.currency)
        taxes = TaxSplitter(words, spans, ranked, chosen, sums, items, conventions).split()
        if not header.is_exact:
            chosen = borne_out(chosen, sum_of(items), taxes)

        reasons += self._ambiguities(chosen, conventions)
        reasons += ["previous_balance"] if header.may_hold_balance else []
        unreviewed = Result(
            format_version=FORMAT_VERSION,
            id=transcript.id,
            producer=self._producer,
            schema=self._stated_schema,
            pages=transcript.page_sizes,
            page_range=(1, pages),
            further_invoices=starts,
            document_type=document_type(words, spans, chosen, legend),
            fields=self._fields(words, chosen),
            line_items=self._rows(words, items, sums),
            taxes=self._taxes(words, taxes),
            checks=[_single_invoice(words, spans, ranked, starts)],
            error_rate=transcript.hints.error_rate,
            needs_review=True,
            review_reasons=[*reasons, *transcript.review_reasons],
        )
        return self._reviewer.review(unreviewed)

    def _evidence(self, words: Words, text: str, spans: Spans, hints: Hints) -> Evidence:
        def texts(keys: list[str], most: int) -> list[str]:
            likely = [span for key in keys if key in spans for span in spans[key][:most]]
            return [words.text(s.indices) for s in likely if s.score > weights.LEAST_SCORE]

        return Evidence(
            text,
            hints,
            amounts=texts(self._amounts, 2),
            dates=texts(self._dates, 1),
            currencies=texts(self._currencies, weights.MOST_CURRENCY_SIGNS),
            addresses=texts(self._addresses, 1),
        )

    def _items(
        self, words: Words, prediction: Prediction, conventions: Conventions
    ) -> list[LineItem]:
        columns = self._legend.columns
        if not columns:
            return []
        items = find_items(words, prediction, self._legend, conventions)
        return settle_figures(words, items, prediction.probabilities, columns, conventions)

    def _placed_currencies(
        self, words: Words, spans: Spans, header: Chosen, conventions: Conventions
    ) -> Chosen:
        total = header.get(Role.TOTAL)
        return {
            key: currency
            for key in self._currencies
            if (currency := place_currency(words, spans.get(key, []), total, conventions))
        }

    def _ambiguities(self, chosen: Chosen, conventions: Conventions) -> list[str]:
        keys: list[str] = []
        if not conventions.date_order_known:
            keys += [
                key
                for key in self._reviewer.required
                if key in chosen
                and self._legend.fields[key].kind == "date"
                and (conventions.date_order == "YMD" or is_ambiguous_date(chosen[key].text))
            ]
        if not conventions.currency_known:
            keys += [key for key in self._currencies if key in chosen]
        return [f"ambiguous:{self._legend.fields[key].name}" for key in keys]

    def _fields(self, words: Words, chosen: Chosen) -> dict[str, Field]:
        return {
            tag.name: self._scales[tag.index].field(words, one, one.score)
            for key, tag in self._legend.fields.items()
            if (one := chosen.get(key))
        }

    def _rows(self, words: Words, items: list[LineItem], sums: Sums) -> list[dict[str, Field]]:
        rows: list[dict[str, Field]] = []
        price = self._legend.columns.get(Role.ITEM_UNIT_PRICE)
        for item, confirmed in zip(items, confirmed_keys(items, sums), strict=True):
            row: dict[str, Field] = {}
            for key, tag in self._legend.columns.items():
                if cell := item.cells.get(key):
                    score = cell.score
                    if key in confirmed:
                        score += (1 - score) * weights.ARITHMETIC_EVIDENCE
                    adjustment = item.figures.adjustment if tag is price else None
                    row[tag.name] = self._scales[tag.index].field(words, cell, score, adjustment)
            rows.append(row)
        return rows

    def _taxes(self, words: Words, taxes: list[Chosen]) -> list[dict[str, Field]]:
        if not taxes:
            return []
        scale = self._scales[self._legend.fields[Role.TAX].index]
        return [{k: scale.field(words, one, one.score) for k, one in tax.items()} for tax in taxes]


def _is_implied(schema: Schema) -> bool:
    """Whether a result can be understood, and reviewed again, without its schema."""
    roles = schema.roles
    return all(roles.get(tag) == tag for tag in (*schema.kinds, *REQUIRED))


def _single_invoice(words: Words, spans: Spans, ranked: Ranked, starts: list[int]) -> Check:
    numbers = ranked.get(Role.INVOICE_NUMBER, [])
    if starts or has_rival_numbers(words, numbers, spans.get(Role.TOTAL, [])):
        return Check(SINGLE_INVOICE, "failed")
    return Check(SINGLE_INVOICE, "passed" if numbers else "skipped")
