from random import Random

import pytest

from tests.printed import CHECKPOINT
from tokengrid.errors import TokengridError
from tokengrid.schema import DEFAULT_SCHEMA
from tokengrid.training.example import NO_ROW
from tokengrid.training.generator import languages
from tokengrid.training.pretraining.oracle import Oracle
from tokengrid.training.specimens import as_written, load_specimens
from tokengrid.training.specimens.markup import read_specimens
from tokengrid.training.specimens.variations import Variations

TEXT = """\
=== en
8L [vn:Norvik AB] | 92> No.[no:A-17],
==
* 8 [d:Oak shelf with] | 92> [a:80.00]
+ 8 [d:brackets]
* 8 [d:Lamp] | 92> [a:15.00]
==
---
50^ Total ¦ [tot:£95.00]
"""


def parse(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    return read_specimens(tmp_path / "a.txt")


def test_markup_becomes_labelled_words_with_their_values(tmp_path):
    example = as_written(parse(tmp_path, TEXT)[0], Random(0))
    first, second = example.document.pages
    assert (first.words[2].text, example.tags[0][2]) == ("No.A-17,", "invoice_number")
    assert first.words[2].box[2] == pytest.approx(0.92 * first.width)
    assert [word.text for word in second.words] == ["Total", "|", "£95.00"]
    valued = Oracle(CHECKPOINT).with_values(example)
    assert valued.fields["total"] == "95.00"
    assert valued.line_items == [
        {"description": "Oak shelf with brackets", "amount": "80.00"},
        {"description": "Lamp", "amount": "15.00"},
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("8 [xx:a]", "no such tag"), ("Total", "its position"), ("8 [a:1]", r"starts with \* or \+")],
)
def test_a_fault_is_named_with_its_line(tmp_path, line, cause):
    with pytest.raises(TokengridError, match=f"line 2: .*{cause}"):
        parse(tmp_path, f"=== en\n{line}\n")


def test_shipped_specimens_vary_into_valid_examples_and_a_tenth_is_held_out():
    training, held_out = load_specimens(held_out=False), load_specimens(held_out=True)
    assert len(training) == pytest.approx(9 * len(held_out), rel=0.1)
    assert not any(specimen in training for specimen in held_out)
    assert {specimen.language for specimen in training} >= set(languages())
    variations, rng = Variations(training), Random(0)
    for example in (variations.draw(rng)[0] for _ in range(100)):
        for tags, rows in zip(example.tags, example.rows, strict=True):
            assert set(tags) <= set(DEFAULT_SCHEMA.tags)
            assert [row != NO_ROW for row in rows] == [tag.startswith("item.") for tag in tags]
