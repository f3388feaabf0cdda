import math
import random

import pytest

from tokengrid import limits
from tokengrid.document import Page, Word
from tokengrid.errors import DocumentError, ErrorCode
from tokengrid.features.layout import lay_out


def word(text, x, y, height=10):
    return Word(text, (x, y, x + 5 * len(text), y + height))


def test_words_in_any_order_come_out_in_reading_order():
    words = [word("Due", 0, 0), word("date", 18, 1), word("1.5.", 200, -1), word("Total", 0, 14)]
    random.Random(0).shuffle(words)
    layout = lay_out(Page(300, 300, words), 1)
    assert layout.texts == ["Due", "date", "1.5.", "Total"]
    assert layout.starts_line.tolist() == [True, False, False, True]
    assert layout.starts_phrase.tolist() == [True, False, True, True]
    assert [words[index].text for index in layout.origins] == layout.texts


def test_columns_with_other_line_spacing_do_not_merge_a_blocks_lines():
    block = [
        word(f"{line}{side}", x, 12 * line)
        for line in range(3)
        for side, x in (("a", 0), ("b", 12))
    ]
    others = [word("x", 100 + 50 * (y % 12), y) for y in range(25) if y % 12 in (3, 6, 9)]
    texts = lay_out(Page(900, 300, block + others), 1).texts
    assert [text for text in texts if text != "x"] == ["0a", "0b", "1a", "1b", "2a", "2b"]


def test_text_with_spaces_is_cut_into_words_and_empty_text_is_dropped():
    layout = lay_out(Page(100, 100, [Word("ab cd", (0, 0, 50, 10)), word(" ", 0, 30)]), 1)
    assert layout.texts == ["ab", "cd"]
    assert layout.boxes.tolist() == [[0, 0, 20, 10], [30, 0, 50, 10]]


@pytest.mark.parametrize("words", [[], [word("", 0, 0)]])
def test_a_blank_page_has_no_layout(words):
    assert lay_out(Page(100, 100, words), 1) is None


@pytest.mark.parametrize(
    ("page", "code", "cause"),
    [
        (Page(0, 100), ErrorCode.INVALID_DOCUMENT, "page 3 has size 0 x 100"),
        (Page(9, 9, [Word("a", (0, math.nan, 1, 1))]), ErrorCode.INVALID_DOCUMENT, "word 1 .* NaN"),
        (Page(9, 9, [Word("a", (5, 0, 1, 1))]), ErrorCode.INVALID_DOCUMENT, "inverted"),
        (Page(9, 9, [word("a" * 1001, 0, 0)]), ErrorCode.LIMIT_EXCEEDED, "1,000 characters"),
        (
            Page(9, 9, [word("a", 0, 0)] * (limits.MAX_PAGE_WORDS + 1)),
            ErrorCode.LIMIT_EXCEEDED,
            "20,000 words",
        ),
        (Page(9, 9, [word("a " * 500, 0, 0)] * 41), ErrorCode.LIMIT_EXCEEDED, "20,000 words"),
    ],
)
def test_a_bad_page_is_refused_with_its_cause(page, code, cause):
    with pytest.raises(DocumentError, match=cause) as raised:
        lay_out(page, 3)
    assert raised.value.code == code
