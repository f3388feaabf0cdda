from random import Random

from tests.printed import CHECKPOINT
from tokengrid.training.generator import generate
from tokengrid.training.learning.strangers import Strangers
from tokengrid.training.pretraining.stream import Pages, draw_step

PAGES = Pages(CHECKPOINT.tokenizer(), CHECKPOINT.architecture, [], {"fi": 1.0})


def first_pages(seed):
    return [sample.features.geometry.tobytes() for sample in draw_step(PAGES.draw, seed, 0, 5)]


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
