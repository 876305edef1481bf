"""Pictures of the places in a PDF that a person should look at. PDFium draws them, with no scripts or forms."""

import io
from collections.abc import Sequence
from contextlib import closing, suppress

import pypdfium2
from PIL import Image, ImageChops

from derive.read.transcript import Band

_PIXELS_ACROSS = 1200
_MARGIN = 22  # points above and below, which show a line on either side
_TALLEST = 300  # points
_HIGHLIGHT = (255, 243, 196)


def pictures_of(data: bytes, regions: Sequence[Band]) -> dict[Band, bytes]:
    """A PNG of each region, tinted, among its neighbours. One that cannot be drawn is left out."""
    pictures = {}
    with suppress(pypdfium2.PdfiumError), closing(pypdfium2.PdfDocument(data)) as document:
        for region in dict.fromkeys(regions):
            with suppress(pypdfium2.PdfiumError, ValueError):
                pictures[region] = _picture(document[region.page - 1], region)
    return pictures


def _picture(page: pypdfium2.PdfPage, region: Band) -> bytes:
    width, height = page.get_size()
    scale, top = _PIXELS_ACROSS / max(width, 100), max(region.top - _MARGIN, 0)
    bottom = min(region.bottom + _MARGIN, top + _TALLEST, height)
    image = page.render(scale=scale, crop=(0, height - bottom, 0, top), may_draw_forms=False).to_pil().convert("RGB")
    tint = Image.new("RGB", image.size, "white")
    tint.paste(
        _HIGHLIGHT, (0, int((region.top - top - 2) * scale), image.width, int((region.bottom - top + 2) * scale))
    )
    left, _, right, _ = ImageChops.invert(image).getbbox() or (0, 0, image.width, 0)
    shown = ImageChops.multiply(image, tint).crop((max(left - 20, 0), 0, min(right + 20, image.width), image.height))
    png = io.BytesIO()
    shown.save(png, "PNG")
    return png.getvalue()
