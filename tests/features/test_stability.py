"""Stored checkpoints depend on every bit of the features. The digests are release 0.1.0's."""

import random
import string
import zlib

import numpy as np
import pytest
from tokenizers import Regex, Tokenizer
from tokenizers.models import WordPiece
from tokenizers.pre_tokenizers import BertPreTokenizer, Sequence, Split

from tokengrid.document import Document, Page, Word
from tokengrid.features.encoding import Encoder
from tokengrid.features.lexicon import UNKNOWN
from tokengrid.network.architecture import PRESETS, VARIANTS

ARCHITECTURES = PRESETS | VARIANTS
FRAGMENTS = [
    *string.digits,
    *["19", "20", "2024", "1,234.50", "0,00", "12.03.2024", "3/4/99", "www.", "//"],
    *"@_.,'-€$",
    *["Total", "aaa", "abab"],
    *"ßİǅﬁﷺ²٣３𝟗½ⅧⓐⒶé¨😀 \x00\x1c\u0301\u0345\u200b",
]
# Blocks in which no Unicode since Python 3.11's has added or changed a character.
BLOCKS = [(0, 0x250), (0x400, 0x500), (0x2100, 0x2180), (0x4E00, 0x9F00), (0x1D400, 0x1D450)]
SURROGATES = (0xD800, 0xE000)


def tokenizer():
    starts = [*string.ascii_letters, *"0123.,€-@é", "tot", "Total", "00", "aa"]
    pieces = ["[PAD]", "[UNK]", *starts, *(f"##{piece}" for piece in starts)]
    made = Tokenizer(WordPiece({piece: index for index, piece in enumerate(pieces)}))
    made.pre_tokenizer = Sequence([BertPreTokenizer(), Split(Regex(r"\p{S}"), "isolated")])
    return made


def random_page(chance, blocks):
    def piece():
        if chance.random() < 0.7:
            return chance.choice(FRAGMENTS)
        return chr(chance.randrange(*chance.choice(blocks)))

    words, depth, step = [], chance.choice([60, 800, 4000]), chance.choice([0.01, 3, 12])
    for _ in range(chance.choice([0, 1, 40, 300, 900])):
        x, y = chance.uniform(-9, 610), step * round(chance.uniform(-9, depth) / step)
        box = (x, y, x + chance.uniform(0, 60), y + chance.choice([0, 8, 10, 10, 30]))
        words.append(Word("".join(piece() for _ in range(chance.choice([1, 1, 2, 4, 30]))), box))
    return Page(600, 800, words)


def digests(name):
    encoder, chance = Encoder(tokenizer(), ARCHITECTURES[name]), random.Random(0)
    blocks = [*BLOCKS, SURROGATES] if name == "compact" else BLOCKS
    ids = geometry = order = 0
    for pages in [1, 1, 3] * 6:
        encoded = encoder.encode(Document([random_page(chance, blocks) for _ in range(pages)]))
        features, places = encoded.features, encoded.transcript.packed_places
        ids = zlib.crc32(features.ids.tobytes(), ids)
        geometry = zlib.crc32(features.geometry.tobytes(), geometry)
        order = zlib.crc32(features.sizes.tobytes() + encoded.origins.tobytes() + places, order)
    return ids, geometry, order


@pytest.mark.parametrize(
    ("name", "pinned"),
    [
        ("compact", (2427893633, 3939621440, 2757642977)),
        ("paper", (889628179, 1530138748, 2285456501)),
        ("both-grids", (3653634132, 1530138748, 2285456501)),
    ],
)
def test_the_features_of_any_text_in_any_layout_have_not_changed(name, pinned):
    assert digests(name) == pinned


def test_half_a_surrogate_pair_is_an_unknown_piece_to_a_network_that_does_not_fold():
    page = Page(9, 9, [Word("\ud83d", (0, 0, 1, 1))])
    encoded = Encoder(tokenizer(), PRESETS["paper"]).encode(Document([page]))
    assert encoded.features.ids[0, 0] == UNKNOWN


def test_words_may_be_made_of_numpys_strings_and_numbers():
    encoder = Encoder(tokenizer(), PRESETS["compact"])
    plain = encoder.encode(Document([Page(9, 9, [Word("Total", (0, 1, 2, 3))])]))
    word = Word(np.str_("Total"), np.arange(4, dtype=np.float32))
    encoded = encoder.encode(Document([Page(np.int64(9), np.float32(9), [word])]))
    assert encoded.transcript == plain.transcript
    assert (encoded.features.geometry == plain.features.geometry).all()
