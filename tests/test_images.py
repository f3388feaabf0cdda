import pytest
from PIL import Image

from tests.printed import CHECKPOINT, typeset
from tests.training.systems import tiny
from tokengrid.errors import CheckpointError, DocumentError
from tokengrid.images import ImageEncoder
from tokengrid.network.chunks import pad_chunk

ARCHITECTURE = tiny("u-net-image", tile_words=2)
ENCODER = ImageEncoder(CHECKPOINT.tokenizer(), ARCHITECTURE)
DOCUMENT, _, _ = typeset("two words \n next tile --- --- last page")


def test_each_tile_gets_the_image_of_its_own_page_past_a_blank_one():
    images = [Image.new("L", (70, 99), shade) for shade in (10, 20, 30)]
    features = ENCODER.encode(DOCUMENT, images).features
    chunk = pad_chunk(ARCHITECTURE, features, features.tiles()[::-1], (3, 2))
    assert chunk["image"].shape == (3, 4 * 80, 4 * 24, 3)
    assert chunk["image"].mean((1, 2, 3)).tolist() == [30, 10, 10]


def test_a_missing_image_is_refused():
    with pytest.raises(DocumentError, match="3 pages and 1 images"):
        ENCODER.encode(DOCUMENT, [Image.new("L", (9, 9))])


def test_a_model_that_reads_no_images_is_refused():
    with pytest.raises(CheckpointError, match="use Extractor"):
        ImageEncoder(CHECKPOINT.tokenizer(), CHECKPOINT.architecture)
