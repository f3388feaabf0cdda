"""Writes small documents as text, with a prediction to go with them.

A line is words separated by spaces; `|` leaves a wide gap; `text{tag}` or `text{tag=0.6,other=0.3}`
gives a word its probabilities. A line that starts with `*` opens a line item and `+` continues it.
A line `---` turns the page. `~` is a space between words that share one note.
"""

import re

import numpy as np

from tokengrid.decoding import Decoder
from tokengrid.document import Document, Hints, Page, Word
from tokengrid.features.encoding import Encoder
from tokengrid.features.tensors import Prediction
from tokengrid.network.checkpoint import Calibration, load_checkpoint
from tokengrid.result import Producer
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.example import NO_ROW, Example
from tokengrid.training.learning.samples import heatmap_target, make_samples

CHECKPOINT = load_checkpoint()
ENCODER = Encoder(CHECKPOINT.tokenizer(), CHECKPOINT.architecture)
WORD = re.compile(r"([^{]+)(?:\{(.*)\})?")


def typeset(text, hints=None):
    """Returns the document, and for each page its words' tag notes and rows."""
    pages, notes, rows, row = [], [], [], NO_ROW
    for sheet in text.strip().split("---"):
        words = []
        notes.append([])
        rows.append([])
        for number, line in enumerate(sheet.strip().splitlines()):
            line = line.strip()
            row += line.startswith("*")
            x, y = 10, 20 + 14 * number
            for token in line.lstrip("*+").split():
                if token == "|":
                    x += 60
                    continue
                run, note = WORD.fullmatch(token).groups()
                for word in run.split("~"):
                    words.append(Word(word, (x, y, x + 5 * len(word), y + 10)))
                    notes[-1].append(note or "background")
                    rows[-1].append(row if line[0] in "*+" else NO_ROW)
                    x += 5 * len(word) + 3
        pages.append(Page(600, 800, words))
    return Document(pages, hints=hints or Hints()), notes, rows


def decode(text, hints=None, schema=DEFAULT_SCHEMA, calibration=Calibration()):  # noqa: B008
    document, notes, rows = typeset(text, hints)
    encoded = ENCODER.encode(document)
    probabilities = np.zeros((len(encoded.origins), len(schema.tags)), np.float32)
    for index, (page, word) in enumerate(
        zip(encoded.transcript.places[0], encoded.origins, strict=True)
    ):
        for note in notes[page][word].split(","):
            tag, _, probability = note.partition("=")
            probabilities[index, schema.tags.index(tag)] = float(probability or 0.99)
        probabilities[index, 0] += 1 - probabilities[index].sum()
    untagged = [["background"] * len(page) for page in notes]
    samples = make_samples(Example(document, untagged, rows, {}, []), ENCODER, schema)
    heatmaps = [heatmap_target(sample.rows, CHECKPOINT.architecture) for sample in samples]
    heatmaps = np.reshape(heatmaps, (-1, CHECKPOINT.architecture.grid_rows))
    decoder = Decoder(schema, calibration, Producer("0", "0", "test"))
    return decoder.decode(encoded.transcript, Prediction(probabilities, heatmaps))


def values(fields):
    return {name: field.value for name, field in fields.items()}


def statuses(result):
    return {check.name: check.status for check in result.checks}
