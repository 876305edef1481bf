"""Prepares a .docx file for pandoc, which drops some things in silence and runs others together.

Only the text's own XML is passed on, so pandoc sees no picture, embedded object or macro. Characters from Unicode's
private area mark what it would otherwise lose, and `content` reads them back.
"""

import io
import re
import zipfile
from dataclasses import dataclass
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from derive.errors import InputError
from derive.read import limits

DISPLAY, OBJECT, PICTURE, BINOMIAL, UNREAD = MARKS = "\ue000\ue001\ue002\ue003\ue004"

_MAIN = re.compile(r"word/document\d*\.xml")
_TEXT = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_SUPPORT = re.compile(
    r"\[Content_Types]\.xml|(?:word/)?_rels/[^/]*\.rels|word/(?:styles|numbering)\.xml|docProps/app\.xml"
)
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_STRIKES = ("m:strikeH", "m:strikeV", "m:strikeBLTR", "m:strikeTLBR")


@dataclass(frozen=True)
class Package:
    data: bytes
    formulas: int  # how many pandoc should find
    may_lose_signs: bool  # LibreOffice drops the sign from a formula that starts with one


def prepare(data: bytes) -> Package:
    """Raises InputError if `data` is not a Word document, or is past the size limit."""
    parts, formulas, archive = _unpack(data), 0, io.BytesIO()
    with zipfile.ZipFile(archive, "w") as repacked:
        for name, content in parts.items():
            if _TEXT.fullmatch(name):
                tree = _parse(content)
                _mark_losses(tree)
                formulas += len(tree.getElementsByTagName("m:oMath"))
                content = tree.toxml("utf-8")
            repacked.writestr(name, content)
    return Package(archive.getvalue(), formulas, b"Office/" in parts.get("docProps/app.xml", b""))


def _unpack(data: bytes) -> dict[str, bytes]:
    if data.startswith(_COMPOUND_FILE):
        raise InputError("this Word file has a password, or is in the old .doc format: save it again as .docx")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        wanted = [
            each for each in archive.infolist() if _TEXT.fullmatch(each.filename) or _SUPPORT.fullmatch(each.filename)
        ]
        if sum(each.file_size for each in wanted) > limits.WORD_XML_BYTES:
            raise InputError(
                f"the document's text is over the size limit of {limits.WORD_XML_BYTES // 10**6} MB unpacked"
            )
        usual = (each for each in wanted if each.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
        parts = {each.filename: archive.open(each).read(each.file_size) for each in usual}
    except InputError:
        raise
    except Exception:  # zipfile and zlib raise a dozen kinds of error on a damaged archive
        parts = {}
    if not any(map(_MAIN.fullmatch, parts)):
        raise InputError("this is not a Word document, or it is damaged")
    return parts


def _parse(content: bytes) -> minidom.Document:
    """Word writes UTF-8, and never a DOCTYPE, whose entities could expand without bound."""
    try:
        text = re.sub(f"[{MARKS}]", "\ufffd", content.decode("utf-8-sig"))
        if "<!DOCTYPE" not in text:
            return minidom.parseString(text)
    except (ExpatError, ValueError):
        pass
    raise InputError("the Word document is damaged")


def _mark_losses(tree: minidom.Document) -> None:
    elements = tree.getElementsByTagName("*")

    def each(*tags: str) -> list[minidom.Element]:
        return [element for element in elements if element.tagName in tags]

    for unseen in (*each("w:del", "w:moveFrom", "mc:Fallback"), *filter(_is_unseen, each("w:r", "m:r"))):
        _replace(unseen)
    for inserted in each("w:ins", "w:moveTo"):  # within a formula, pandoc may pass over these
        _replace(inserted, *(child for child in inserted.childNodes if isinstance(child, minidom.Element)))
    for element in each("w:object", "w:altChunk"):
        _replace_run(element, OBJECT)
    for element in each("w:drawing", "w:pict"):
        _replace_run(element, OBJECT if element.getElementsByTagName("m:oMath") else PICTURE)
    for display in each("m:oMathPara"):  # pandoc runs its lines together, and drops the text around it
        lines = display.getElementsByTagName("m:oMath")
        _replace(display, *(node for line in lines for node in (_run(tree, "w", DISPLAY), line)))
    for fraction in each("m:f"):
        if _property(fraction, "m:fPr", "m:type") == "noBar" and (tops := _children(fraction, "m:num")):
            tops[0].insertBefore(_run(tree, "m", BINOMIAL), tops[0].firstChild)
    for box in each("m:borderBox"):
        if any(_is_on(box, "m:borderBoxPr", strike) for strike in _STRIKES):
            box.parentNode.insertBefore(_run(tree, "m", UNREAD), box)  # type: ignore[union-attr]
    for run in each("m:r"):
        _keep_upright_word(tree, run)
    for formula in each("m:oMath"):
        if not any(text.firstChild for text in formula.getElementsByTagName("m:t")):
            _replace(formula)


def _children(element: minidom.Element, tag: str) -> list[minidom.Element]:
    return [child for child in element.childNodes if isinstance(child, minidom.Element) and child.tagName == tag]


def _property(element: minidom.Element, group: str, name: str) -> str | None:
    """Its value, which is empty for a switch that is merely present; None if it is absent."""
    found = [each for properties in _children(element, group) for each in _children(properties, name)]
    return found[0].getAttribute(name[:2] + "val") if found else None


def _is_on(element: minidom.Element, group: str, name: str) -> bool:
    return _property(element, group, name) in ("", "1", "true", "on")


def _is_unseen(run: minidom.Element) -> bool:
    """Hidden, or struck out."""
    return any(_is_on(run, "w:rPr", name) for name in ("w:vanish", "w:strike", "w:dstrike"))


def _keep_upright_word(tree: minidom.Document, run: minidom.Element) -> None:
    """pandoc drops the upright style, which turns the trace `tr` into t times r. It keeps "normal text"."""
    if run.parentNode and _upright_letters(run):
        word = _upright_letters(run)
        is_spelt_out = len(word) == 1
        while is_spelt_out and len(letters := _upright_letters(run.nextSibling)) == 1:
            word += letters
            _replace(run.nextSibling)  # type: ignore[arg-type]
        if len(word) > 1:
            text = _run(tree, "m", word)
            text.insertBefore(tree.createElement("m:rPr"), text.firstChild).appendChild(tree.createElement("m:nor"))
            _replace(run, text)


def _upright_letters(run: object) -> str:
    if not isinstance(run, minidom.Element) or run.tagName != "m:r" or _property(run, "m:rPr", "m:sty") != "p":
        return ""
    if _property(run, "m:rPr", "m:scr") not in (None, "roman") or _property(run, "m:rPr", "m:nor") is not None:
        return ""
    text = "".join(node.nodeValue or "" for each in _children(run, "m:t") for node in each.childNodes)
    return text if text.isascii() and text.isalpha() else ""


def _run(tree: minidom.Document, prefix: str, text: str) -> minidom.Element:
    run = tree.createElement(f"{prefix}:r")
    run.appendChild(tree.createElement(f"{prefix}:t")).appendChild(tree.createTextNode(text))
    return run


def _replace(old: minidom.Element, *new: minidom.Element) -> None:
    if isinstance(parent := old.parentNode, minidom.Element):
        for element in new:
            parent.insertBefore(element, old)
        parent.removeChild(old)


def _replace_run(element: minidom.Element, mark: str) -> None:
    """Put `mark` in place of an element that is within a run of text, or else stands among paragraphs."""
    tree, outer = element.ownerDocument, element
    assert tree is not None
    while isinstance(parent := outer.parentNode, minidom.Element) and parent.tagName.startswith("mc:"):
        outer = parent
    run = _run(tree, "w", mark)
    if isinstance(parent, minidom.Element) and parent.tagName == "w:r":
        _replace(outer, *_children(run, "w:t"))
    else:
        paragraph = tree.createElement("w:p")
        paragraph.appendChild(run)
        _replace(outer, paragraph)
