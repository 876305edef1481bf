"""A font of a PDF: what each code means, and how high its ink reaches. FreeType reads the embedded font program."""

import io
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import freetype
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdftypes import resolve1, stream_value
from pdfminer.psparser import PSLiteral, literal_name

from derive.read.pdf.atoms import Style
from derive.read.pdf.characters import in_bitmap_font, named, unified

_FAMILIES: tuple[tuple[Style, str], ...] = (
    ("blackboard", r"msbm|[tp]xb?syb|dsrom|dsss|bbold|blackboard"),
    ("fraktur", r"euf[mb]"),
    ("calligraphic", r"cmb?sy|mathsymbols|math-symbols|[tp]xb?sys?$|rsfs|eus[mb]"),
    ("bold maths", r"cmmib|math.*bold|[tp]xbmi|eurb"),
    ("maths", r"cmmi|cmex|msam|math|[tp]xb?(?:mi|sy|ex)|eu(?:rm|ex)|standardsym|^symbol|esint|wasy|lasy|stmary"),
    ("typewriter", r"cm[a-z]*tt|sf[a-z]*tt|mono|monl|courier|txtt|t1xtt|consol"),
    ("bold italic", r"cmbxti|sfbi|(?:bold|medi).*(?:ital|obli)"),
    ("bold", r"cmb|cmssbx|sfbx|sfsx|bold|medi|demi|[tp]xb$"),
    ("italic", r"cm(?:ti|sl)|sf(?:ti|sl)|ital|obli|slant"),
    ("sans", r"cmss|sfss|sans|sanl|helvet|heros|arial"),
)
_ADOBE_CUSTOM = 0x41444243  # FreeType's tag for a Type 1 font's own encoding
_UNSCALED = freetype.FT_LOAD_FLAGS["FT_LOAD_NO_SCALE"]


class Shape(NamedTuple):
    """Lengths are in ems, from the glyph's origin."""

    text: str  # empty if it is unknown
    style: Style
    width: float
    ink: tuple[float, float, float, float]  # left, bottom, right, top


class Font:
    def __init__(self, font: PDFFont, spec: Mapping[str, Any]) -> None:
        self._font, self._shapes = font, dict[int, Shape]()
        self.name = str(font.fontname).rpartition("+")[2]
        self._is_bitmap = literal_name(resolve1(spec.get("Subtype"))) == "Type3"
        styles = (style for style, pattern in _FAMILIES if re.search(pattern, self.name.lower()))
        self._style: Style = "bitmap" if self._is_bitmap else next(styles, "roman")
        self._names = _differences(resolve1(spec.get("Encoding")))
        self._face = _face(font.descriptor)

    def shape(self, code: int) -> Shape:
        if code not in self._shapes:
            self._shapes[code] = self._shape(code)
        return self._shapes[code]

    def _shape(self, code: int) -> Shape:
        face, name, width = self._face, self._names.get(code, ""), self._font.char_width(code)
        index = 0
        if face and self._font.is_multibyte():
            index = code
        elif face:
            index = face.get_name_index(name.encode()) if name else face.get_char_index(code)
            name = name or (face.get_glyph_name(index).decode() if index and face.has_glyph_names else "")
        text = (
            in_bitmap_font(code)
            if self._is_bitmap and name == f"a{code}"
            else named(name)
            if name
            else self._unicode_of(code)
        )
        ink = (0.0, -0.2, width, 0.7)
        with suppress(freetype.FT_Exception):
            if face and index:
                face.load_glyph(index, _UNSCALED)
                box, em = face.glyph.outline.get_cbox(), face.units_per_EM
                ink = (box.xMin / em, box.yMin / em, box.xMax / em, box.yMax / em)
        is_misnamed = text.isascii() and text.isalpha() and re.search(r"xb?mia|xb?sy[ac]|msam|wasy", self.name.lower())
        return Shape("" if is_misnamed else unified(text), self._style, width, ink)

    def _unicode_of(self, code: int) -> str:
        with suppress(PDFUnicodeNotDefined):
            return self._font.to_unichr(code).replace("\ufffd", "")
        return ""


def _differences(encoding: object) -> dict[int, str]:
    """The glyph names that the PDF gives in place of the font's own."""
    names, code = {}, 0
    for item in resolve1(encoding.get("Differences", [])) if isinstance(encoding, dict) else []:
        if isinstance(item, int):
            code = item
        elif isinstance(item, PSLiteral):
            names[code] = str(literal_name(item))
            code += 1
    return names


def _face(descriptor: Mapping[str, Any]) -> Any:
    """The embedded font, set to its own encoding; None if there is none that can be read."""
    for key in ("FontFile", "FontFile2", "FontFile3"):
        if key in descriptor:
            with suppress(freetype.FT_Exception):
                face = freetype.Face(io.BytesIO(stream_value(descriptor[key]).get_data()))
                for charmap in face.charmaps:
                    if charmap.encoding == _ADOBE_CUSTOM:
                        face.set_charmap(charmap)
                return face
    return None
