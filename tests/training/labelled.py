"""Labelled documents for tests: written as text, or generated."""

from tests.printed import ENCODER, typeset
from tokengrid.readers import Reading
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.labels.dataset import Labelled
from tokengrid.training.labels.label import Label
from tokengrid.training.placing.placement import place


def labelled(document, fields, line_items=None, regions=(), picks=(), schema=DEFAULT_SCHEMA):
    """A value of None is absent. `document` may be text, as `tests.printed` takes it."""

    def accepted(values):
        return {name: [] if value is None else [value] for name, value in values.items()}

    document = typeset(document)[0] if isinstance(document, str) else document
    rows = None if line_items is None else list(map(accepted, line_items))
    label = Label("test", accepted(fields), rows, list(regions), picks=list(picks))
    placement = place(Reading(document, "", ""), label, schema, ENCODER)
    return Labelled("test", document, label, placement)


def words_of(example):
    """Each word's text, tag and row."""
    for page, tags, rows in zip(example.document.pages, example.tags, example.rows, strict=True):
        yield from zip((word.text for word in page.words), tags, rows, strict=True)
