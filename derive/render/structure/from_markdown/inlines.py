"""The pieces of a paragraph, from markdown-it's inline tokens."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html import unescape
from itertools import zip_longest
from types import MappingProxyType

from markdown_it.token import Token

from derive.render import outline as o
from derive.render.structure.from_markdown.dialect import ATTRIBUTE, parser
from derive.render.structure.from_markdown.skeleton import STAND_IN, Skeleton
from derive.render.structure.pieces import Piece, as_line, styled
from derive.render.structure.setting import Setting, web_link
from derive.text import MATHS

IDENTIFIER = re.compile(r"(?<![^\s{])#([\w:.-]++)")

_TAGS: Mapping[o.Style, str] = {
    "emphasis": "em i cite figcaption",
    "strong": "strong b summary",
    "struck": "s del strike",
    "code": "code tt kbd",
    "underlined": "u ins",
    "superscript": "sup",
    "subscript": "sub",
}
_STYLES = MappingProxyType({tag: style for style, tags in _TAGS.items() for tag in tags.split()})
_BREAKS_PARAGRAPH = frozenset({"p", "div", "center", "figure", "figcaption", "ul", "ol", "li", "summary", "blockquote"})


class InlineBuilder:
    """For one part of the document, which starts at `offset`."""

    def __init__(self, setting: Setting, skeleton: Skeleton, offset: int) -> None:
        self._setting, self._skeleton, self._offset = setting, skeleton, offset
        self._footnotes: dict[str, int] = {}

    def read(self, text: str) -> list[Piece]:
        return [piece for token in parser().parseInline(text) for piece in self.pieces(token)]

    def read_caption(self, text: str) -> o.Line:
        """For text that the reader skips, whose formulas are therefore still between dollars."""
        parts = MATHS.split(text)
        for at in range(1, len(parts), 2):
            parts[at] = self._skeleton.stand_in(o.Maths(parts[at]))
        return as_line(self.read("".join(parts).strip()))

    def footnote_number(self, label: str) -> int:
        if label not in self._footnotes:
            self._setting.numbering.counts["footnote"] += 1
            self._footnotes[label] = self._setting.numbering.counts["footnote"]
        return self._footnotes[label]

    def pieces(self, parent: Token) -> Iterator[Piece]:
        look, tokens = o.Text(""), parent.children or []
        for token, following in zip_longest(tokens, tokens[1:]):
            if token.type == "tag":
                found = token.meta["match"]
                name, opens = found["name"].lower(), found[0][1] != "/"
                attributes = {
                    key.lower(): unescape("".join(values)) for key, *values in re.findall(ATTRIBUTE, found[0])
                }
                yield from self._tag(name, attributes, found[0]) if opens else [None] * (name in _BREAKS_PARAGRAPH)
                look = _apply_tag(look, name, opens, attributes.get("href", ""))
            elif token.nesting:
                look = _apply_tag(look, token.tag, token.nesting > 0, str(token.attrs.get("href", "")))
            elif token.type == "image":
                options = following.meta["match"][0] if following and following.type == "attributes" else ""
                yield from self._image(token, options, is_alone=len(tokens) == 1 + bool(options))
            else:
                yield from styled(self._content(token), *look.styles, link=look.link)

    def _content(self, token: Token) -> Iterator[Piece]:
        found, setting = token.meta.get("match", ""), self._setting
        match token.type:
            case "hardbreak":
                yield o.LineBreak()
            case "softbreak":
                yield o.Text(" ")
            case "note_mark":
                yield setting.footnote_mark(self.footnote_number(found["label"]))
            case "inline_note":
                number = self.footnote_number(found[0])
                yield from (setting.footnote_mark(number), setting.footnote(number, self.read(found["note"])))
            case "reference":
                yield self._reference(found)
            case "citation":
                yield from setting.citation(found["keys"] or ",".join(found["liquid"].split()))
            case "pandoc_citation":
                yield setting.bibliography.cite(found["key"]) or o.Text(found[0])
            case "label":
                yield setting.numbering.label(found[found.lastindex])
            case "wiki_picture":
                yield setting.picture(found["address"], self._offset, folders=("attachments/", "assets/"))
            case "code_inline":
                yield from styled(self.text(token.content), "code")
            case "invisible":
                yield from self.text("".join(each[0] for each in STAND_IN.finditer(found[0])))
            case _:
                yield from self.text(token.content)

    def text(self, text: str) -> Iterator[Piece]:
        for at, part in enumerate(STAND_IN.split(text)):
            yield from self._skeleton.place(int(part)) if at % 2 else [o.Text(part)]

    def _reference(self, found: re.Match[str]) -> o.Text:
        numbering = self._setting.numbering
        if label := found["quarto"]:
            return numbering.reference(label[0].lower() + label[1:], with_kind=True)
        if label := found["label"]:
            return numbering.reference(label, in_brackets=label.startswith("eq:"))
        words, _, label = found["target"].removesuffix(">").rpartition("<")
        is_equation = found["role"].startswith("eq")
        link = numbering.reference(label, with_kind=not is_equation, in_brackets=is_equation)
        return replace(link, text=words.strip()) if words and "%s" not in words else link

    def _tag(self, name: str, attributes: Mapping[str, str], source: str) -> Iterator[Piece]:
        if name in _BREAKS_PARAGRAPH:
            yield from (None, o.Text("• " * (name == "li")))
        elif name == "br":
            yield o.LineBreak()
        elif name == "hr":
            yield o.Separator()
        elif name == "img":
            address, description = attributes.get("src", ""), attributes.get("alt", "")
            yield self._setting.picture(address, self._offset, description=description, options=source)
        elif name == "d-cite":
            yield from self._setting.citation(attributes.get("key", ""))

    def _image(self, token: Token, options: str, *, is_alone: bool) -> Iterator[Piece]:
        """As in Pandoc, a picture that stands alone has its description as a caption, if it has a label."""
        line, label = self.read_caption(token.content), IDENTIFIER.search(options)
        has_caption = bool(o.steps_in(line)) or (is_alone and bool(line) and self._has_implicit_figures(label))
        description = "" if has_caption else o.plain_text(line)
        yield self._setting.picture(str(token.attrs["src"]), self._offset, description=description, options=options)
        if has_caption:
            yield self._setting.caption("figure", line) if label else o.Caption(line)
        if label:
            yield self._setting.numbering.label(label[1])

    def _has_implicit_figures(self, label: re.Match[str] | None) -> bool:
        return bool(label) or self._setting.document.path.lower().endswith((".qmd", ".rmd"))


def _apply_tag(look: o.Text, tag: str, opens: bool, address: str) -> o.Text:
    if tag == "a":
        return replace(look, link=web_link(address))
    style = {_STYLES[tag]} if tag in _STYLES else set()
    return replace(look, styles=look.styles | style if opens else look.styles - style)
