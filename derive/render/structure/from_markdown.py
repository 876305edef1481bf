"""The outline of a Markdown document or a notebook.

What the reader found is lifted out of the source and replaced by numbered stand-ins, so markdown-it sees only
prose, and can neither lose a formula nor disagree with the checker about where one is.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from textwrap import dedent
from types import MappingProxyType

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from derive.read.document import Heading, Prose
from derive.render import outline as o
from derive.render.structure.pieces import Piece, Pieces, as_line, as_nodes
from derive.results import Result

MAX_CODE_NESTING = 4

_STAND_IN = re.compile("\ue000(\\d+)\ue001")
_RESERVED = MappingProxyType({0xE000: "\ufffd", 0xE001: "\ufffd"})
_FRONT_MATTER = re.compile(r"\A\s*+(---|\+\+\+)[ \t]*+\n(?=[\w-]++[ \t]*+[:=])((?:.*+\n)*?)(?:\1|\.\.\.)[ \t]*+$", re.M)
_DEFINER = r"\\(?:(?:re)?newcommand|providecommand|def|DeclareMathOperator)\b"
# Macro definitions, which the reader has applied, the fences of Pandoc's containers, and a slide's second bullet.
_NOT_SHOWN = re.compile(
    rf"(\$\$?)\s*+{_DEFINER}[^$\ue000]*+\1|\\[(\[]\s*+{_DEFINER}[^\ue000]{{0,5000}}?\\[)\]]"
    rf"|^[ \t]*+(?:{_DEFINER}|:::)[^\n\ue000]*+$|(?<=- )[▶►•] ",
    re.MULTILINE,
)
# Tags that only lay text out. Any other, and so anything that could run, is shown as the text that it is.
_LAYOUT_TAG = re.compile(
    r"</?(a|b|br|center|details|div|em|font|i|p|small|span|strong|sub|summary|sup|u)"
    r"(?:\s+(?:align|class|color|id|markdown|name|open|size|style)(?:=(?:\"[^\"\ue000]*\"|'[^'\ue000]*'|\w+))?)*\s*/?>",
    re.IGNORECASE,
)
_INSERT = re.compile(r"insert:\s*([\w-]+)")
_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_STYLES: Mapping[str, o.Style] = MappingProxyType({"em": "emphasis", "strong": "strong", "s": "struck"})


def outline_markdown(result: Result, inserts: Mapping[str, o.Insert], image_label: str) -> tuple[o.Node, ...]:
    document, pieces = result.document, Pieces(result)
    lifted: list[tuple[int, int, Piece]] = [
        (each.step.span.end, each.step.span.end, o.Maths("", (each,))) for each in pieces.loose
    ]
    for block, piece in pieces:
        opens_fence = isinstance(block, Heading) and document.excerpt(block.span).startswith(("```", "~~~", ":::"))
        if not isinstance(block, Prose):
            lifted.append((block.span.end if opens_fence else block.span.start, block.span.end, piece))
    lifted.sort(key=lambda each: each[0])
    builder = _Builder([piece for _, _, piece in lifted], inserts, image_label)
    source, nodes, number = document.text.translate(_RESERVED), list[o.Node](), 0
    for position, part_end in pairwise([*(part.start for part in document.parts), len(source) + 1]):
        skeleton = []
        while number < len(lifted) and lifted[number][0] < part_end:
            start, end, piece = lifted[number]
            apart = "\n" if isinstance(piece, o.Title) else ""
            skeleton += [source[position:start], f"{apart * 2}\ue000{number}\ue001{apart}"]
            position, number = max(position, end), number + 1
        text = "".join([*skeleton, source[position:part_end]])
        nodes += builder.read(_NOT_SHOWN.sub("", _FRONT_MATTER.sub("", text)), 0)
    return (*nodes, *as_nodes(builder.unplaced.values()))


def stated_title(text: str) -> str | None:
    front = _FRONT_MATTER.match(text)
    title = re.search(r"^title[ \t]*[:=](.+)", front[2], re.MULTILINE) if front else None
    return title[1].strip(" \t\"'") if title else None


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.block.ruler.before("lheading", "comment", _comment_block, {"alt": ["paragraph"]})
    parser.inline.ruler.before("autolink", "invisible", _invisible)
    return parser


def _comment_block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """A comment with lines to itself, which may hold blank ones."""
    start = state.bMarks[first] + state.tShift[first]
    end = state.src.find("-->", start, state.eMarks[limit - 1]) if state.src.startswith("<!--", start) else -1
    if end < 0:
        return False
    last = next(line for line in range(first, limit) if state.eMarks[line] > end)
    if state.src[end + 3 : state.eMarks[last]].strip():
        return False
    if not silent:
        state.push("comment", "", 0).content = state.src[start + 4 : end].strip()
        state.line = last + 1
    return True


def _invisible(state: StateInline, silent: bool) -> bool:
    if state.src.startswith("<!--", state.pos) and (end := state.src.find("-->", state.pos, state.posMax)) > 0:
        state.pos = end + 3
        return True
    tag = _LAYOUT_TAG.match(state.src, state.pos, state.posMax)
    if tag:
        state.pos = tag.end()
        if tag[1].lower() == "br" and not silent:
            state.push("hardbreak", "br", 0)
    return bool(tag)


class _Builder:
    """`unplaced` ends up holding what markdown-it dropped, such as a formula in a link's address."""

    def __init__(self, pieces: Sequence[Piece], inserts: Mapping[str, o.Insert], image_label: str) -> None:
        self.unplaced = dict(enumerate(pieces))
        self._inserts, self._image_label = inserts, image_label

    def read(self, text: str, nesting: int) -> tuple[o.Node, ...]:
        return self._nodes(iter(_parser().parse(text)), nesting)

    def _nodes(self, tokens: Iterator[Token], nesting: int) -> tuple[o.Node, ...]:
        """The nodes up to the end of the container that `tokens` is in."""
        nodes: list[o.Node] = []
        argument_start = None
        for token in tokens:
            if token.nesting < 0:
                break
            if token.type == "comment" and token.content == "argument":
                argument_start = len(nodes)
            elif token.type == "comment" and token.content == "end argument" and argument_start is not None:
                nodes[argument_start:], argument_start = [o.Argument(tuple(nodes[argument_start:]))], None
            else:
                nodes += self._block(token, tokens, nesting)
        return tuple(nodes)

    def _block(self, token: Token, tokens: Iterator[Token], nesting: int) -> tuple[o.Node, ...]:
        match token.type:
            case "inline":
                return as_nodes(self._inline(token))
            case "heading_open":  # one that the reader took for text, such as an underlined line with a formula
                return (
                    (*self._nodes(tokens, nesting), o.Rule()) if token.markup in "=-" else self._nodes(tokens, nesting)
                )
            case "bullet_list_open" | "ordered_list_open":
                items = []
                while next(tokens).nesting > 0:
                    items.append(self._nodes(tokens, nesting))
                return (o.Items(int(token.attrs.get("start", 1)) if token.tag == "ol" else None, tuple(items)),)
            case "blockquote_open":
                return (o.Quote(self._nodes(tokens, nesting)),)
            case "table_open":
                return (self._table(tokens),)
            case "fence" | "code_block" if "\ue000" not in token.content:
                return (o.Code(token.content.rstrip("\n"), "".join(re.findall(r"\w+", token.info)[:1])),)
            case "fence" | "code_block":  # the reader found formulas here, so it is a container and not code
                flush = dedent(token.content) if token.type == "fence" else re.sub(r"(?m)^[ \t]+", "", token.content)
                return self.read(flush, nesting + 1) if nesting < MAX_CODE_NESTING else ()
            case "hr":
                return (o.Rule(),)
            case "comment":
                called = _INSERT.fullmatch(token.content)
                return (o.Placed(called[1], self._inserts[called[1]]),) if called and called[1] in self._inserts else ()
            case _:
                return self._nodes(tokens, nesting) if token.nesting > 0 else ()

    def _table(self, tokens: Iterator[Token]) -> o.Table:
        rows: list[list[o.Line]] = []
        while (token := next(tokens)).type != "table_close":
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "inline":
                rows[-1].append(as_line(self._inline(token)))
        return o.Table(tuple(map(tuple, rows)))

    def _inline(self, parent: Token) -> Iterator[Piece]:
        look = o.Text("")
        for token in parent.children or ():
            if token.tag in _STYLES:
                style = {_STYLES[token.tag]}
                look = replace(look, styles=look.styles | style if token.nesting > 0 else look.styles - style)
            elif token.tag == "a":
                address = str(token.attrs.get("href", ""))
                look = replace(look, link=address if _SAFE_LINK.match(address) else None)
            elif token.type == "hardbreak":
                yield o.LineBreak()
            elif token.type == "softbreak":
                yield replace(look, text=" ")
            elif token.type == "image":  # a report loads nothing
                label = f"[{self._image_label}{': ' if token.content else ''}{token.content}]"
                yield from self._text(label, replace(look, styles=frozenset({"code"})))
            else:
                code = token.type == "code_inline"
                yield from self._text(token.content, replace(look, styles=look.styles | {"code"}) if code else look)

    def _text(self, text: str, look: o.Text) -> Iterator[Piece]:
        for at, part in enumerate(_STAND_IN.split(text)):
            if at % 2 and int(part) in self.unplaced:
                yield self.unplaced.pop(int(part))
            elif part:
                yield replace(look, text=part)
