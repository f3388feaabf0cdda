"""The picture of any one page of a file, for a second look by OCR."""

from contextlib import closing

from tokengrid.readers.content import is_image
from tokengrid.readers.picture import Grey


def page_picture(data: bytes, index: int) -> Grey:
    """Page `index`, from 0, of a PDF or an image: the picture that OCR gets when it is read.

    It shows what the page's `Frame` measures, so one factor takes its pixels to the frame's units.
    """
    if is_image(data):
        from tokengrid.readers.image import grey_picture, open_images

        return grey_picture(next(open_images(data, first=index)))
    from tokengrid.readers.pdf import opening, pages

    with closing(opening.open_pages(data, first=index)) as opened:
        return pages.grey_picture(next(opened))
