"""The papers' systems at a tiny size, and one page that each learns by heart."""

import copy
import string
from functools import cache
from random import Random

import msgspec
import torch

from tests.printed import typeset
from tokengrid.document import Document
from tokengrid.features.encoding import Encoder
from tokengrid.images import ImageEncoder
from tokengrid.network.architecture import PRESETS, VARIANTS
from tokengrid.network.pytorch import build_network
from tokengrid.schema import Schema
from tokengrid.training.evaluation.measures import compare, measure
from tokengrid.training.example import Example
from tokengrid.training.learning.samples import label_tiles
from tokengrid.training.learning.trainer import Recipe, Trainer
from tokengrid.training.pretraining.pictures import draw_pages
from tokengrid.training.pretraining.vocabulary import build_vocabulary
from tokengrid_export.reference import ReferenceRuntime

SCHEMA = Schema({"total": "amount"}, {"description": "text", "amount": "amount"})
ITEMS = [
    {"description": "Bolts of steel", "amount": "4.00"},
    {"description": "Nuts", "amount": "5.50"},
]
QUICK = Recipe(2e-2, weight_decay=0)

_PAGE = """
    Invoice
    *Bolts{item.description} | 4.00{item.amount}
    +of{item.description} steel{item.description}
    *Nuts{item.description} | 5.50{item.amount}
    Thanks
    Total | 9.50{total}
"""
_MOST_STEPS = 500


def _example():
    document, tags, rows = typeset(_PAGE)
    page = msgspec.structs.replace(document.pages[0], width=128, height=192)
    return Example(Document([page]), tags, rows, {}, [])


EXAMPLE = _example()


def tiny(name, **changes):
    sizes = {"grid_rows": 80, "grid_columns": 24, "width": 6, "embedding_width": 8, "layers": 2}
    return msgspec.structs.replace((PRESETS | VARIANTS)[name], **sizes | {"dropout": 0} | changes)


class System:
    """An untrained network, with `EXAMPLE` encoded for it."""

    def __init__(self, architecture):
        torch.manual_seed(0)
        pieces = ["[UNK]", *(start + c for start in ("", "##") for c in string.printable.strip())]
        vectors = torch.randn(len(pieces), architecture.embedding_width)
        vocabulary = build_vocabulary(dict(zip(pieces, vectors, strict=True)), architecture)
        self.architecture, self.tokenizer = architecture, vocabulary.tokenizer
        self.network = build_network(architecture, len(vocabulary.vectors), len(SCHEMA.tags))
        self.network.pieces.weight.copy_(vocabulary.vectors)
        if architecture.image_scale:
            encoder = ImageEncoder(self.tokenizer, architecture)
            self.encoded = encoder.encode(EXAMPLE.document, draw_pages(EXAMPLE, Random(0)))
        else:
            self.encoded = Encoder(self.tokenizer, architecture).encode(EXAMPLE.document)
        self.samples = label_tiles(EXAMPLE, self.encoded, SCHEMA)

    def trainer(self, recipe):
        return Trainer(self.network, self.architecture, recipe, len(SCHEMA.tags))

    def knows_the_page(self):
        """Whether it is sure of each word's tag and, if it has a head for them, finds the rows."""
        network = copy.deepcopy(self.network).cpu()
        runtime = ReferenceRuntime("test", network, self.architecture, len(SCHEMA.tags))
        prediction = runtime.run(self.encoded.features)
        one = compare(self.encoded.transcript.texts, self.samples, prediction)
        sure = prediction.probabilities[range(len(one.texts)), one.true_tags].min() > 0.75
        coverage = measure([one], SCHEMA).mean_coverage
        return sure and coverage == (self.architecture.item_head != "none")


@cache
def trained(architecture, recipe=QUICK):
    """The steps that it takes vary with the variant and the CPU's rounding."""
    system = System(architecture)
    trainer = system.trainer(recipe)
    for _ in range(_MOST_STEPS // 10):
        for _ in range(10):
            trainer.step(system.samples, 0.5)
        if system.knows_the_page():
            break
    return system
