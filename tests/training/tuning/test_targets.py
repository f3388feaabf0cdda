import numpy as np

from tokengrid.network.pytorch.base import IGNORED
from tokengrid.schema import Schema
from tokengrid.training.placing.placement import Choice, Placement
from tokengrid.training.tuning.targets import settle

SCHEMA = Schema({"net": "amount", "total": "amount"})
BACKGROUND, NET, TOTAL, FIRST_MARK, SECOND_MARK = range(5)


def settled(tags, beliefs, open_tags=(), choices=()):
    placement = Placement(None, frozenset(open_tags), tuple(choices))
    return settle(np.array(tags), np.array(beliefs), placement, SCHEMA).tolist()


def test_a_word_that_may_hold_an_unknown_value_is_not_taught_as_background():
    beliefs = [[0.1, 0.9, 0], [0.7, 0.3, 0], [0.999, 0.001, 0]]
    assert settled([BACKGROUND] * 3, beliefs, ["net"]) == [IGNORED, IGNORED, BACKGROUND]


def test_a_tag_that_the_label_rules_out_is_corrected_and_no_value_is_invented_for_it():
    beliefs = [[0.05, 0.15, 0.8], [0.05, 0.8, 0.15], [1, 0, 0]]
    assert settled([BACKGROUND, BACKGROUND, TOTAL], beliefs, ["net"]) == [BACKGROUND, NET, TOTAL]


def test_two_fields_with_one_value_each_get_a_place_of_their_own():
    choices = [Choice(tag, ("#0", "#1")) for tag in ("net", "total")]
    beliefs = [[0.3, 0.1, 0.6], [0, 0.1, 0.9]]
    assert settled([FIRST_MARK, SECOND_MARK], beliefs, choices=choices) == [NET, TOTAL]


def test_the_repeat_that_is_not_chosen_teaches_nothing():
    beliefs = [[0.8, 0, 0.2], [0.7, 0, 0.3]]
    choices = [Choice("total", ("#0", "#1"))]
    assert settled([FIRST_MARK, SECOND_MARK], beliefs, choices=choices) == [IGNORED, TOTAL]
