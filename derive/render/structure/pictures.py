"""An author's pictures: from files within the document's project, or from the document itself. Nothing is fetched."""

import binascii
import io
import os
import re
from base64 import b64decode
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from derive.errors import InputError
from derive.read.document import Document
from derive.read.files import load
from derive.render.outline import Image

PICTURE_BYTES = 20_000_000
REPORT_BYTES = 100_000_000
PICTURE_PIXELS = 50_000_000
PDF_PIXELS = 1600  # along the longer side

_SUFFIXES = ("", ".pdf", ".png", ".jpg", ".jpeg", ".svg")  # in the order that pdflatex tries them
_SITE_FOLDERS = ("", "static", "public", "docs", "content")  # where a site's generator finds "/pictures/a.png"
_REMOTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]++:|//")
_SVG = re.compile(rb"\s*+(?:\xef\xbb\xbf)?(?:<[?!][^>]*+>\s*+)*+<svg\b")
_POINTS_A_PIXEL = 0.75


class Pictures:
    """Finds and decodes the pictures of one document. `used` holds every image that was given out."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._project = document.project
        self._decoded: dict[Path | str, Image | None] = {}
        self._bytes = 0
        self.used: dict[Image, None] = {}

    def find(self, address: str, offset: int, folders: Sequence[str] = ()) -> Image | None:
        """The picture that the document names at `offset`, or None if it is elsewhere, unreadable or past a limit."""
        parts = self._document.parts
        part = parts[bisect_right(parts, offset, key=lambda part: part.start) - 1]
        if address.startswith("attachment:"):
            return self.embedded(dict(part.attachments).get(unquote(address.removeprefix("attachment:")), ""))
        if address.startswith("data:"):
            return self.embedded(address.partition(";base64,")[2])
        if self._project is None or _REMOTE.match(address):
            return None
        name = unquote(re.split("[?#]", address)[0])
        own_folder = self._project.document.parent / os.path.relpath(
            Path(part.path).parent, Path(self._document.path).parent
        )
        places = [own_folder, *self._project.folders_above(self._project.document)]
        if name.startswith("/"):
            places = [self._project.root / folder for folder in _SITE_FOLDERS]
        names = [folder + name.lstrip("/") + suffix for folder in ("", *folders) for suffix in _SUFFIXES]
        file = self._project.locate(names, places)
        return self._image(file) if file else None

    def embedded(self, base64: str) -> Image | None:
        return self._image(base64)

    def _image(self, source: Path | str) -> Image | None:
        if source not in self._decoded:
            try:
                content = load(source) if isinstance(source, Path) else b64decode(source.encode(errors="replace"))
            except (InputError, binascii.Error):
                content = b""
            self._decoded[source] = _decode(content) if 0 < len(content) <= PICTURE_BYTES else None
        image = self._decoded[source]
        if image is None or self._bytes + len(image.content) > REPORT_BYTES:
            return None
        self._bytes += len(image.content)
        self.used[image] = None
        return image

    def start_again(self) -> None:
        """For another pass over the same document, which decodes nothing twice."""
        self._bytes = 0


def _decode(content: bytes) -> Image | None:
    """The format is told from the content. What a browser or pdflatex cannot show becomes a PNG."""
    if _SVG.match(content):
        return Image("svg", content)
    if content.startswith(b"%PDF"):
        return _first_page(content)
    import PIL.Image  # most documents have no picture

    try:
        with PIL.Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")) as picture:
            if picture.width * picture.height > PICTURE_PIXELS:
                return None
            picture.load()
            points = picture.width * _POINTS_A_PIXEL
            if picture.format in ("PNG", "JPEG"):
                return Image("png" if picture.format == "PNG" else "jpg", content, points)
            picture.convert("RGBA").save(saved := io.BytesIO(), "PNG")
            return Image("png", saved.getvalue(), points)
    except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError):
        return None


def _first_page(content: bytes) -> Image | None:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(content) as pdf:
            width, height = pdf[0].get_size()
            pdf[0].render(scale=PDF_PIXELS / max(width, height, 1)).to_pil().save(saved := io.BytesIO(), "PNG")
    except (pypdfium2.PdfiumError, ValueError):
        return None
    return Image("png", saved.getvalue(), width)
