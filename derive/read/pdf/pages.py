"""Takes the glyphs and rules from each page, with pdfminer. No link, script, attachment or picture is opened."""

import io
import logging
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdffont import PDFFont
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream, dict_value, list_value, resolve1
from pdfminer.psparser import literal_name
from pdfminer.utils import Matrix, apply_matrix_pt, decode_text

from derive import messages
from derive.errors import InputError
from derive.read import limits
from derive.read.pdf.atoms import AXIS, Atom
from derive.read.pdf.characters import role_of
from derive.read.pdf.fonts import Font

logging.getLogger("pdfminer").addHandler(logging.NullHandler())  # or its warnings would reach standard error

_MADE_BY_TEX = re.compile(r"(?<![A-Z])TeX|LaTeX|XeTeX|MiKTeX|dvips|dvipdf")
_FONT_OF_TEX = re.compile(r"CM(?:R|MI|SY)\d+|LM(?:Roman|Math).*")
_THICKEST_RULE = 1.6  # points
_INVISIBLE = (3, 7)  # the modes of text that is not painted, as behind a scan
_SEGMENTS_OF_A_FRAME = 24


class Gap(NamedTuple):
    """Something on the page that was not read."""

    problem: str
    bottom: float
    top: float


@dataclass
class Page:
    number: int
    width: float
    height: float
    atoms: list[Atom] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)


def read_pages(data: bytes) -> list[Page]:
    """Raises InputError if the file is damaged, locked, past a limit, a scan, or was not made by TeX."""
    fonts = _Fonts()
    try:
        document = PDFDocument(_BoundedParser(data))
        if document.encryption:
            raise PDFEncryptionError
        pages = list(_draw(document, fonts))
        makers = [resolve1(info.get(key)) for info in document.info for key in ("Creator", "Producer")]
    except (InputError, MemoryError):
        raise
    except PDFEncryptionError:
        raise InputError("the PDF is encrypted: save it without a password") from None
    except Exception:  # pdfminer raises every kind of error on a damaged file
        raise InputError("the PDF is damaged, or this is not a PDF") from None
    if not any(page.atoms for page in pages):
        raise InputError("the PDF has no typed text: it is a scan, a picture or handwriting")
    names = [decode_text(each) for each in makers if each and isinstance(each, bytes)]
    if not any(map(_MADE_BY_TEX.search, names)) and not any(
        _FONT_OF_TEX.match(each.name) for each in fonts.read.values()
    ):
        made = f", and this one is from {names[-1][:60]}" if names else ""
        raise InputError(f"only PDFs made by TeX are read{made}")
    return pages


class _BoundedStream(PDFStream):
    """pdfminer would inflate a stream of any size, so each is first measured against the room that is left."""

    parser: "_BoundedParser"

    def decode(self) -> None:
        filters = [literal_name(name) for name, _ in self.get_filters()]
        if filters not in ([], ["FlateDecode"]):
            raise InputError("the PDF is compressed by a method that TeX does not use")
        raw = self.rawdata or b""
        self.parser.spend(len(zlib.decompressobj().decompress(raw, limits.PDF_BYTES + 1) if filters else raw))
        super().decode()


class _BoundedParser(PDFParser):
    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self._room = limits.PDF_BYTES

    def spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise InputError(
                f"the PDF's text and fonts are over the size limit of {limits.PDF_BYTES // 10**6} MB unpacked"
            )

    def push(self, *entries: Any) -> None:
        for position, value in entries:
            if type(value) is PDFStream:
                value = _BoundedStream(value.attrs, value.rawdata or b"", value.decipher)
                value.parser = self
            super().push((position, value))


class _Fonts(PDFResourceManager):
    def __init__(self) -> None:
        super().__init__()
        self.read: dict[PDFFont, Font] = {}

    def get_font(self, objid: object, spec: Mapping[str, object]) -> PDFFont:
        font = super().get_font(objid, spec)
        if font not in self.read:
            self.read[font] = Font(font, spec)
        return font


class _Interpreter(PDFPageInterpreter):
    def do_Do(self, xobjid_arg: Any) -> None:
        """A picture, or a page of another file: note where it is, and leave it closed."""
        attributes = resolve1(self.xobjmap[literal_name(xobjid_arg)]).attrs
        box = [resolve1(each) for each in list_value(attributes.get("BBox", [0, 0, 1, 1]))]
        heights = [apply_matrix_pt(self.ctm, corner)[1] for corner in ((box[0], box[1]), (box[2], box[3]))]
        assert isinstance(self.device, _Canvas)
        self.device.page.gaps.append(Gap(messages.PDF_PICTURE, min(heights), max(heights)))


def _draw(document: PDFDocument, fonts: _Fonts) -> Iterator[Page]:
    sources = []
    for source in PDFPage.create_pages(document):
        sources.append(source)
        if len(sources) > limits.PDF_PAGES:
            raise InputError(f"the PDF is over the limit of {limits.PDF_PAGES} pages")
    if not sources:
        raise ValueError
    for number, source in enumerate(sources, 1):
        left, bottom, right, top = source.mediabox
        page = Page(number, *((top - bottom, right - left) if source.rotate % 180 else (right - left, top - bottom)))
        _Interpreter(fonts, _Canvas(fonts, page)).process_page(source)
        for annotation in map(dict_value, list_value(source.annots or [])):
            if literal_name(annotation.get("Subtype")) not in ("Link", "Popup"):
                heights = [float(resolve1(each)) for each in list_value(annotation.get("Rect"))[1::2]]
                page.gaps.append(Gap(messages.PDF_ANNOTATION, min(heights), max(heights)))
        yield page


class _Canvas(PDFTextDevice):
    """Records what pdfminer would paint."""

    def __init__(self, fonts: _Fonts, page: Page) -> None:
        super().__init__(fonts)
        self._fonts, self.page = fonts, page

    def _add(self, atom: Atom) -> None:
        self.page.atoms.append(atom)
        if len(self.page.atoms) > limits.PDF_PAGE_GLYPHS:
            raise InputError(f"page {self.page.number} is over the limit of {limits.PDF_PAGE_GLYPHS:,} glyphs")

    def render_string(self, textstate: Any, seq: Any, ncs: Any, graphicstate: Any) -> None:
        if textstate.render not in _INVISIBLE:
            super().render_string(textstate, seq, ncs, graphicstate)

    def render_char(  # as pdfminer calls it
        self,
        matrix: Matrix,
        font: PDFFont,
        fontsize: float,
        scaling: float,
        rise: float,
        cid: int,
        ncs: Any,
        graphicstate: Any,
    ) -> float:
        shape = self._fonts.read[font].shape(cid)
        across, tilt, _, up, x, y = matrix
        size, wide, y = fontsize * up, fontsize * across * scaling, y + rise * up
        if size < 1 or wide <= 0 or abs(tilt) > 0.01 * abs(across):
            self.page.gaps.append(Gap(messages.PDF_TURNED_TEXT, y, y + 10))
        elif not shape.text.isspace():
            role, (ink_left, bottom, ink_right, top) = role_of(shape.text), shape.ink
            left, right = (ink_left, ink_right) if role == "accent" else (0, shape.width)
            is_centred = role == "operator" or (role in ("open", "close", "bar") and top - bottom > 1.1)
            is_centred |= shape.text == "/" and top - bottom > 1.1
            is_white = graphicstate.ncolor in (1, (1, 1, 1), (0, 0, 0, 0))
            is_unseen = (is_white and (shape.style == "maths" or role == "relation")) or not 0 < y < self.page.height
            problem = messages.PDF_UNKNOWN_SYMBOL if not shape.text else messages.PDF_UNSEEN if is_unseen else ""
            atom = Atom(
                text=shape.text,
                style=shape.style,
                role=role,
                left=x + left * wide,
                right=x + right * wide,
                bottom=y + bottom * size,
                top=y + top * size,
                axis=y + ((top + bottom) / 2 if is_centred else AXIS) * size,
                size=size,
                is_centred=is_centred,
                problem=problem,
            )
            self._add(atom)
        return shape.width * fontsize * scaling

    def paint_path(self, graphicstate: Any, stroke: bool, fill: bool, evenodd: bool, path: Sequence[Any]) -> None:
        assert self.ctm is not None
        points = [apply_matrix_pt(self.ctm, segment[-2:]) for segment in path if len(segment) > 2]
        if len(points) < 2:
            return
        xs, ys = [x for x, _ in points], [y for _, y in points]
        is_square = all(segment[0] in "mlh" for segment in path) and all(
            min(abs(x - next_x), abs(y - next_y)) < 0.01 for (x, y), (next_x, next_y) in pairwise(points)
        )
        if is_square and min(max(xs) - min(xs), max(ys) - min(ys)) < _THICKEST_RULE:
            self._add_rule(min(xs), max(xs), min(ys), max(ys))
        elif not is_square and (max(xs) - min(xs) < self.page.width / 2 or len(path) > _SEGMENTS_OF_A_FRAME):
            self.page.gaps.append(Gap(messages.PDF_DRAWING, min(ys), max(ys)))
        elif fill and any(
            min(xs) < each.middle < max(xs) and min(ys) < each.axis < max(ys) for each in self.page.atoms[-500:]
        ):
            self.page.gaps.append(Gap(messages.PDF_PAINTED_OVER, min(ys), max(ys)))

    def _add_rule(self, left: float, right: float, bottom: float, top: float) -> None:
        place = {"left": left, "right": right, "bottom": bottom, "top": top, "axis": (bottom + top) / 2}
        self._add(Atom(text="", style="built", role="rule", size=0, is_centred=True, accent="", problem="", **place))

    def render_image(self, name: str, stream: PDFStream) -> None:
        """An image within the page's own stream. dvips draws rules so, as one pixel stretched."""
        assert self.ctm is not None
        (left, right), (bottom, top) = map(
            sorted, zip(*(apply_matrix_pt(self.ctm, (at, at)) for at in (0, 1)), strict=True)
        )
        if min(right - left, top - bottom) < _THICKEST_RULE:
            self._add_rule(left, right, bottom, top)
        else:
            self.page.gaps.append(Gap(messages.PDF_PICTURE, bottom, top))
