import pytest

from tokengrid.document import Document, Page, Word
from tokengrid.readers import read_file
from tokengrid.training.example import NO_ROW, Example
from tokengrid.training.generator import generate, languages
from tokengrid.training.generator.pdf import to_pdf


def read_back(example, tmp_path):
    (tmp_path / "a.pdf").write_bytes(to_pdf(example))
    return read_file(tmp_path / "a.pdf", ocr="never").document.pages


def missing(printed, read):
    """The printed words that were not read within about half a point of their place."""
    return [
        word
        for word in printed.words
        if not any(
            other.text == word.text and other.box == pytest.approx(word.box, abs=0.5, rel=2e-3)
            for other in read.words
        )
    ]


@pytest.mark.parametrize(("seed", "language"), list(enumerate(languages())))
def test_the_text_layer_has_the_examples_words_in_their_boxes(seed, language, tmp_path):
    example = generate(seed, language)
    for printed, read in zip(example.document.pages, read_back(example, tmp_path), strict=True):
        assert missing(printed, read) == []
        assert len(read.words) == len(printed.words)


def test_the_letters_of_every_language_survive(tmp_path):
    texts = ["Zażółć", "příliš", "tűrő", "țărișoară", "ığşİ", "ąčęėįųū", "€£₹₺"]
    words = [Word(text, (50, 20 * n + 20, 90, 20 * n + 30)) for n, text in enumerate(texts)]
    page = Page(200, 200, words)
    tags, rows = ["background"] * len(page.words), [NO_ROW] * len(page.words)
    (read,) = read_back(Example(Document([page]), [tags], [rows], {}, []), tmp_path)
    assert missing(page, read) == []
