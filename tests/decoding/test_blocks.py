from msgspec.structs import replace

from tests.printed import ENCODER, typeset
from tokengrid.decoding.blocks import join_blocks
from tokengrid.decoding.spans import Span, Words


def test_lines_in_very_different_type_are_not_one_name():
    def blocks(taller):
        document, _, _ = typeset("Norvik\nTools")
        words = document.pages[0].words
        x0, y0, x1, y1 = words[0].box
        words[0] = replace(words[0], box=(x0, y0 - taller, x1, y1))
        runs = [Span([0], [1.0]), Span([1], [1.0])]
        return join_blocks(Words(ENCODER.encode(document).transcript), runs, "text")

    assert (len(blocks(2)), len(blocks(10))) == (1, 2)
