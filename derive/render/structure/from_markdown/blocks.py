"""The nodes of a part of a document, from markdown-it's block tokens."""

import re
from collections.abc import Iterator, Mapping
from html import unescape
from textwrap import dedent

from markdown_it.token import Token

from derive.read import units
from derive.render import outline as o
from derive.render.structure.from_latex.vocabulary import THEOREM_NAMES
from derive.render.structure.from_markdown.dialect import parse
from derive.render.structure.from_markdown.inlines import IDENTIFIER, InlineBuilder
from derive.render.structure.from_markdown.skeleton import Skeleton
from derive.render.structure.numbering import Target
from derive.render.structure.pieces import Piece, absent, as_line, as_nodes, styled
from derive.render.structure.setting import Setting, statement_title

MAX_NESTING = 8  # of containers within containers

_INSERT = re.compile(r"insert:\s*([\w-]+)")
_KIND = re.compile(r"[\s{]*+\.?(?:prf:|callout-)?([=\w-]*+)")
_OPTIONS = re.compile(r"(?:[ \t]*+:[\w-]++:.*+\n?|---\n(?:[\w -]++:.*+\n)++---\n?)*+")
_LABEL = re.compile(r"^[\s:#|]*+(?:label|name): *+([\w:.-]++)", re.MULTILINE)
_NAMED = re.compile(r"""\b(?:name|title)=["']([^"']*+)""")
_ASIDE = re.compile(
    "admonition|attention|caution|danger|error|hint|important|info|note|seealso|tip|warning|dropdown|margin|sidebar"
    "|topic|card|callout"
)
_CODE = re.compile(r"code(?:-cell|-block)?|sourcecode")
_HIDDEN_CHUNK = re.compile(r"\b(?:echo|include) *+(?:= *+F|: *+false)|remove[-_](?:cell|input)")
_CHUNK_CAPTION = re.compile(r"""fig[.-]cap *+(?:= *+(["'])(.*?)\1|: *+["']?(.*?)["']?$)""", re.MULTILINE)
_CHUNK_PICTURE = re.compile(r"""include_graphics\(\s*+["']([^"']++)""")
_CHUNK_NAME = re.compile(r"\{r[ ,]++([\w-]++)\s*+[,}]")
_ALERT = re.compile(r"\[!(\w++)\][+-]?")
_ROW = re.compile(r"<tr\b", re.IGNORECASE)
_CELL = re.compile(r"<t([dh])\b([^<>]*+)>", re.IGNORECASE)
_TABLE_TAG = re.compile(r"</?(?:t[rdh]|thead|tbody|tfoot|table|col|colgroup)\b[^<>]*+>", re.IGNORECASE)


class BlockBuilder:
    """For one part of the document, which starts at `offset`."""

    def __init__(self, setting: Setting, skeleton: Skeleton, offset: int, inserts: Mapping[str, o.Insert]) -> None:
        self._setting, self._offset, self._inserts = setting, offset, inserts
        self._inline = InlineBuilder(setting, skeleton, offset)
        self._depth = 0

    def read(self, text: str) -> tuple[o.Node, ...]:
        if self._depth >= MAX_NESTING:
            return as_nodes(self._inline.text(text))
        self._depth += 1
        nodes = self._nodes(iter(parse(text)))
        self._depth -= 1
        return nodes

    def _nodes(self, tokens: Iterator[Token]) -> tuple[o.Node, ...]:
        """The nodes up to the end of the container that `tokens` is in."""
        nodes: list[o.Node] = []
        opened: list[tuple[int, str]] = []  # where each div or argument starts, with its first line
        for token in tokens:
            line = token.content.strip()
            if token.nesting < 0:
                break
            is_comment = token.type == "comment"
            if (token.type == "colons" and line.strip(": ") and len(opened) < MAX_NESTING) or (
                is_comment and line == "argument"
            ):
                opened.append((len(nodes), line))
            elif opened and (token.type == "colons" or (is_comment and line == "end argument")):
                start, opening = opened.pop()
                inner = tuple(nodes[start:])
                nodes[start:] = [o.Reasoning(inner)] if is_comment else self._container(opening, "", inner)
            else:
                nodes += as_nodes(self._block(token, tokens))
        return tuple(nodes)

    def _block(self, token: Token, tokens: Iterator[Token]) -> Iterator[Piece]:
        match token.type:
            case "inline":
                yield from self._inline.pieces(token)
            case "heading_open":
                yield from self._heading(int(token.tag[1]), next(tokens), is_underlined=token.markup in "=-")
                next(tokens)
            case "html_heading":
                yield o.Title(int(token.markup[2]), as_line(self._inline.read(token.content)))
            case "bullet_list_open" | "ordered_list_open":
                items = []
                while next(tokens).nesting > 0:
                    items.append(self._nodes(tokens))
                yield o.Items(int(token.attrs.get("start", 1)) if token.tag == "ol" else None, tuple(items))
            case "blockquote_open":
                yield _quotation(self._nodes(tokens))
            case "admonition_open":
                yield o.Box("aside", (), self._nodes(tokens))
            case "admonition_title_open":
                yield from styled(as_line(self._nodes(tokens)), "strong")
            case "footnote_reference_open":
                yield self._setting.footnote(self._inline.footnote_number(token.meta["label"]), self._nodes(tokens))
            case "table_open":
                yield self._table(tokens)
            case "html_table":
                yield from self._html_table(token.content.partition(">")[2])
            case "fence":
                yield from self._fence(token.info.strip(), token.content)
            case "code_block" | "html_code" if "\ue000" in token.content:  # the reader found formulas, so it is no code
                yield from self.read(re.sub(r"(?m)^[ \t]+", "", token.content))
            case "code_block":
                yield o.Code(token.content.rstrip("\n"))
            case "html_code":
                code = (
                    unescape(re.sub("</?code[^<>]*+>", "", token.content)) if token.markup[0] == "<" else token.content
                )
                yield o.Code(code.strip("\n"))
            case "hr":
                yield o.Separator()
            case "comment" if (called := _INSERT.fullmatch(token.content.strip())) and called[1] in self._inserts:
                yield o.Placed(called[1], self._inserts[called[1]])
            case _ if token.nesting > 0:
                yield from self._nodes(tokens)

    def _heading(self, level: int, inline: Token, *, is_underlined: bool) -> Iterator[Piece]:
        pieces = list(self._inline.pieces(inline))
        if is_underlined and ("\n" in inline.content or any(isinstance(piece, o.Display) for piece in pieces)):
            yield from (*pieces, o.Separator())  # a paragraph, with a rule too close under it
            return
        line = as_line(pieces)
        self._setting.numbering.current = Target("", f"“{o.plain_text(line)}”")
        labels = IDENTIFIER.findall(inline.content.rpartition("{")[2]) if inline.content.endswith("}") else []
        yield o.Title(level, (*map(self._setting.numbering.label, labels), *line))

    def _table(self, tokens: Iterator[Token]) -> o.Table:
        rows: list[list[o.Cell]] = []
        style = ""
        while (token := next(tokens)).type != "table_close":
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "inline":
                rows[-1].append(o.Cell(as_line(self._inline.pieces(token)), _alignment(style)))
            style = str(token.attrs.get("style", ""))
        has_header = any(cell.line for cell in rows[0]) or len(rows) == 1
        return o.Table(tuple(map(tuple, rows[not has_header :])), has_header)

    def _html_table(self, html: str) -> Iterator[Piece]:
        def line(cell: str) -> o.Line:
            return as_line(self._inline.read(_TABLE_TAG.sub(" ", cell).strip()))

        before, *written = _ROW.split(html)
        yield from [o.Caption(caption)] if (caption := line(before)) else []
        rows = []
        for parts in map(_CELL.split, written):
            cells = []
            for attributes, content in zip(parts[2::3], parts[3::3], strict=True):
                span = re.search(r"colspan=\W?([1-9])\b", attributes)
                cells.append(o.Cell(line(content), _alignment(attributes), int(span[1]) if span else 1))
            rows += [tuple(cells)] if cells else []
        if rows:
            yield o.Table(tuple(rows), has_header="<td" not in written[0].lower())

    def _fence(self, info: str, content: str) -> Iterator[Piece]:
        kind = _kind(info)
        options = found[0] if info.startswith("{") and (found := _OPTIONS.match(content)) else ""
        body, argument = content[len(options) :], info.partition("}")[2].strip()
        is_container = info.startswith("{") and (_ASIDE.fullmatch(kind) or units.kind_named(kind))
        if info.startswith("{") and kind in ("figure", "image"):
            yield self._setting.picture(argument, self._offset, options=options)
            yield from self._caption(body, _LABEL.findall(options))
        elif is_container or "\ue000" in content + info:
            yield from self._container(info, options, self.read(dedent(body)))
        else:
            yield from self._chunk(info, argument if _CODE.fullmatch(kind) else kind, options, body)

    def _chunk(self, info: str, language: str, options: str, code: str) -> Iterator[Piece]:
        """Code, unless the author hides it. What it would draw is not there, since nothing is run."""
        lines = code.rstrip("\n").split("\n")
        settings = "\n".join([info, options, *(line for line in lines if line.startswith("#|"))])
        shown = "\n".join(line for line in lines if not line.startswith("#|")).strip("\n")
        if shown and not _HIDDEN_CHUNK.search(settings) and not language.startswith("="):
            yield o.Code(shown, "".join(re.findall(r"\w+", language)[:1]))
        pictures = [self._setting.picture(each, self._offset) for each in _CHUNK_PICTURE.findall(code)]
        caption = _CHUNK_CAPTION.search(settings)
        yield from pictures or [absent(self._setting.names["drawing not shown"])] * bool(caption)
        if caption:
            labels = [*_LABEL.findall(settings), *(f"fig:{name}" for name in _CHUNK_NAME.findall(info))]
            yield from self._caption((caption[2] or caption[3] or "").replace("\\\\", "\\"), labels)

    def _caption(self, text: str, labels: list[str]) -> Iterator[Piece]:
        if text.strip():
            yield self._setting.caption("figure", self._inline.read_caption(text))
            yield from map(self._setting.numbering.label, labels)

    def _container(self, opening: str, options: str, nodes: tuple[o.Node, ...]) -> tuple[o.Node, ...]:
        """A theorem or a callout, by the attributes of Pandoc or the directive of MyST. Any other is its content."""
        name, label = _kind(opening), IDENTIFIER.search(opening)
        kind = units.kind_named(name) or units.kind_of_div(opening)
        named = _NAMED.search(opening)
        note = as_line(self._inline.read(named[1] if named else opening.partition("}")[2].strip(": ")))
        if not kind and not _ASIDE.fullmatch(name):
            return (*as_nodes(note), *nodes)
        if not note and nodes and isinstance(nodes[0], o.Title):
            note, nodes = nodes[0].line, nodes[1:]
        if not kind:
            title = styled(note or [o.Text(name.capitalize())], "strong")
            return (o.Box("aside", (), (*as_nodes(title), *nodes)),)
        if not units.kind_named(name):
            name = label[1].partition("-")[0] if label and units.kind_named(label[1].partition("-")[0]) else kind
        name, numbering = THEOREM_NAMES.get(name, name), self._setting.numbering
        words, labels = self._setting.names.get(name, name.capitalize()), _LABEL.findall(options)
        if label:  # bookdown refers to it by a prefix of its own
            labels += [label[1], *(f"{short}:{label[1]}" for short, full in THEOREM_NAMES.items() if full == name)]
        number = numbering.advance(name, words) if labels and kind != "proof" else ""
        line = as_line([*map(numbering.label, labels), *statement_title(words, number, note, is_proof=kind == "proof")])
        return (o.Box(kind, line, nodes, is_heading=kind in ("statement", "example", "exercise")),)


def _kind(info: str) -> str:
    found = _KIND.match(re.sub(r"(?<=\{)#\S++ ", "", info))
    return found[1].lower() if found else ""


def _alignment(attributes: str) -> o.Alignment:
    return "center" if "center" in attributes else "right" if "right" in attributes else "left"


def _quotation(nodes: tuple[o.Node, ...]) -> o.Node:
    """One that opens with `[!NOTE]` is a callout."""
    match nodes:
        case (o.Paragraph((o.Text(text), *line)), *rest) if alert := _ALERT.match(text):
            first = as_nodes([o.Text(text[alert.end() :]), *line])
            return o.Box("aside", (o.Text(alert[1].capitalize() + ".", frozenset({"strong"})),), (*first, *rest))
    return o.Quote(nodes)
