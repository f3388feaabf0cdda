from itertools import islice
from random import Random

from tests.printed import CHECKPOINT
from tokengrid.training.generator import generate
from tokengrid.training.learning.strangers import Strangers
from tokengrid.training.pretraining.stream import pretraining_samples


def first_pages(seed):
    samples = pretraining_samples(
        CHECKPOINT.tokenizer(), CHECKPOINT.architecture, [], {"fi": 1.0}, seed
    )
    return [sample.features.geometry.tobytes() for sample in islice(samples, 5)]


def test_a_seed_gives_the_same_pages_again():
    assert first_pages(0) == first_pages(0) != first_pages(1)


def test_unfamiliar_words_replace_only_words_of_letters_and_keep_their_boxes():
    strangers, example = Strangers(CHECKPOINT.tokenizer()), generate(0)
    changed = [
        (before, after)
        for seed in range(5)
        for before, after in zip(
            example.document.pages[0].words,
            strangers.mix_into(example, Random(seed)).document.pages[0].words,
            strict=True,
        )
        if before != after
    ]
    assert changed
    assert all(old.box == new.box and old.text.rstrip(":,.").isalpha() for old, new in changed)
