import io

import pytest
from msgspec.structs import replace
from PIL import Image

from benchmarks.containers import zipped
from tests.readers.drawing import blank, edited, encoded, invoice, pdf, scan
from tokengrid.errors import DocumentError
from tokengrid.readers import File, Pool
from tokengrid.readers.render import draw_pages, page_images


@pytest.mark.parametrize(
    ("make", "sizes"),
    [
        (
            lambda: edited(pdf(invoice, blank), lambda page: page.set_rotation(90)),
            [(100, 150), (150, 100)],
        ),
        (lambda: encoded(scan()), [(150, 100)]),
        (lambda: b'{"pages": []}', []),
    ],
)
def test_pages_are_drawn_as_a_viewer_shows_them(tmp_path, make, sizes):
    (tmp_path / "file").write_bytes(make())
    assert [image.size for image in page_images(tmp_path / "file", 150)] == sizes


def test_a_worker_draws_the_chosen_pages_of_a_member_unless_the_file_has_changed():
    turned = edited(pdf(invoice, blank), lambda page: page.set_rotation(90))
    archive = File(zipped([("a.json", b"{}"), ("b.pdf", turned)])).loaded()
    with Pool(1) as pool:
        for page, size in [(1, (100, 150)), (2, (150, 100))]:
            [picture] = draw_pages(pool, replace(archive, part="b.pdf"), (page, page), 150).result()
            assert Image.open(io.BytesIO(picture)).size == size
        with pytest.raises(DocumentError, match="has changed"):
            draw_pages(pool, replace(archive, content=turned), (1, 1), 150).result()
