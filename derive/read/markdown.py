"""Markdown, with the extensions of GitHub, Jekyll, Pandoc, R Markdown, Quarto, MkDocs and MyST."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from derive import messages
from derive.read import commands, hidden, units
from derive.read.bare import SYMBOL_START
from derive.read.blocks import PARAGRAPH, Blocks
from derive.read.delimiters import is_literal_dollar
from derive.read.document import Token
from derive.read.flow import HIDDEN
from derive.read.hidden import PARAGRAPH_END
from derive.read.known import standard_commands
from derive.read.macros import Macros
from derive.read.preamble import Request
from derive.read.scanner import Include, SourceScanner
from derive.read.source import Source
from derive.read.tokens import tokenize

_LINE_START = re.compile(
    r"""
    (?P<quotes>(?:[ \t]*+>)*+)(?P<indent>[ \t]*+)
    (?: (?P<blank>$)
      | (?P<rule>(?:[-*_=][ \t]*+){3,}+$)
      | (?P<atx>\#{1,6})(?:[ \t]++|$)
      | (?P<directive>%[ \t]*+derive:[^\n]*+)
      | (?P<remark>%(?!%[^%])[^\n]*+|\[(?://|comment)\]:[ ][^\n]*+)
      | (?P<callout>(?:!!!|\?\?\?\+?)[ \t]*+\w*+|\[![A-Za-z]++\])
      | (?P<item>(?:[-*+•▶►|]|\d{1,3}[.)])[ \t]++(?:[▶►][ \t]*+)?)?
        (?:(?P<fence>```++(?![^\n`]*+`)|~~~++|:::++)[ \t]*+(?P<info>[^\n]*+))?
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
_SETEXT = re.compile(
    r"[^\n$\\<|]++(?:\$[^\n$]++\$[^\n$\\<|]*+)*+(?=\n[ ]{0,3}(?P<underline>==++|--++)[ \t]*+$)", re.MULTILINE
)
_LETTERED_ITEM = re.compile(r"[*_]{0,2}\(?(?:[a-h]|[ivx]{1,4}|\d{1,2})\)[*_]{0,2}[ \t]")
_CALLOUT_BODY = re.compile(r"[^\n]*+(?:\n(?:[ \t]*+\n)*+(?: {4}|\t)[^\n]*+)*+")
_QUOTE_BODY = re.compile(r"[^\n]*+(?:\n[ \t]*+>(?! *\[!)[^\n]*+)*+")
_CLASS = re.compile(r"""\bclass=["']?([\w -]++)""")
_TITLE_END = re.compile(r"(?:[ \t]\#{1,9}|\{[#.-][^{}\n]{0,200}\})?[ \t]{0,9}$", re.MULTILINE)
_INDENTED = re.compile(r"(?:(?: {4}|\t)[^\n]*+(?:\n|\Z))++")
_MATHS_HINT = re.compile(r"(?<![\w)\]])\$|\\[(\[]|\\begin|<!--|```|~~~")
_FENCE_KIND = re.compile(r"\{?[ \t]*+\.?(?:prf:)?([=\w-]*+)")
_CONTAINER = re.compile(
    "admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|dropdown|toggle|margin|sidebar"
    "|topic|card|tab-item|tab-set|proof|solution|definition|remark|property|observation|assumption|=latex|=tex"
)
_OPTIONS = re.compile(r"(?:\n[ \t>]*+:[\w-]++:[^\n]*+)*+")
_QUARTO_STATEMENT = re.compile(r"#(thm|lem|cor|prp|exm|exr)-")
_COMMENT_END = re.compile("-->")
_BACKTICK_DOLLAR = re.compile(rf"`\$|{PARAGRAPH_END}")
_LIQUID_END = re.compile(r"\{%-? *end(?:highlight|comment) *-?%\}")
_WORDS_BEFORE = re.compile(r"[^\W\d_]|\$")
_WORDS_AFTER = re.compile(r"[^\n\w<({\\]{0,20}+(?:[^\W\d_]|\(?\$)")
_TAG_OR_MARKER = re.compile(r"<[^<>]*+>|^[\s>]*+\(?\w[.)]\s")
_KRAMDOWN_END = re.compile(r"\{:/(?:comment)?\}")
_INCLUDE = r"\{\{<[ ]*+include[ ]++(?P<included>[^<>\n]{1,300}?)[ ]*+>\}\}"
_CHILD = re.compile(r"""\bchild *+= *+["']([^"'\n]++)""")
_ROW_GAP = re.compile(r"\\(begin|end)\b|\n(?:[ \t>]*+\n)++")
_BACKSLASHES_AND_NAME = re.compile(r"(\\++)([A-Za-z]++)")
_DOUBLED_ESCAPE = re.compile(r"\\(?=\\[{}|,;!])")


class MarkdownScanner(SourceScanner):
    landmarks = re.compile(
        rf"""
        (?=[^A-Za-z ]|[A-Za-z](?:[^A-Za-z ]|\ [∈\\])|http)  # nearly every position fails here, and at once
        (?: (?P<newline>\n)
        | (?P<dollars>\$[$`]?)
        | (?P<doubled>\\\\[(\[](?!\d+(?:pt|ex|em|mm)))
        | (?P<escape>\\[!#+.<>|`-])
        | (?P<hidden>\\@ref\([^()\n]{{0,200}}+\)|!\[[^\[\]\n]{{0,300}}+\]\([^()\n]{{0,2000}}+\)|https?://[^\s<>)]++)
        | (?P<command>\\(?:[A-Za-z]++|[^\n])?)
        | (?P<code>`++)
        | (?P<comment><!--)
        | <(?P<raw>(?i:pre|code|script|style|s|del|strike|d-math))(?:\ [^<>$]{{0,300}}+)?>
        | </?(?P<tag>[A-Za-z][A-Za-z0-9]{{0,12}}+)(?:\s[^<>$=]{{1,40}}+=[^<>$]{{0,2000}}+|\s?/)?>
        | (?P<liquid>\{{%-?\ *(?:highlight|comment)\b)
        | (?P<kramdown>\{{::comment\}}) | (?P<obsidian>%%(?!%)) | (?P<struck>(?<!~)~~(?!~))
        | (?P<shortcode>{_INCLUDE})
        | (?P<entity>&\#?\w{{2,8}};)
        | (?P<symbol>{SYMBOL_START})
        | \{{%[^{{}}\n]{{0,300}}%\}} | \{{[#:.][^{{}}\n]{{0,200}}+\}} | \{{(?:eq|ref|cite|numref|doc|math)\}}(?=`)
        | \[(?=[^\[\]\n]{{0,300}}+\]\() | \]\([^()\n$]{{0,2000}}+\) | \[\^\w{{1,40}}\]:?
        | \*++(?!\ ) | (?<!\ )\*++ | (?<!\w)_++ | (?<!_)_++(?!\w) | (?P<group>\{{) | \}}
        )
        """,
        re.VERBOSE,
    )

    def __init__(self, source: Source, macros: Macros, blocks: Blocks, include: Include) -> None:
        super().__init__(source, macros, blocks, include)
        self._quote_depth = 0
        self._after_blank = True
        self._in_list = False  # where indentation is layout, and not code
        self._open_fences: list[str] = []

    def read(self, front_matter_end: int) -> None:
        self.scan(front_matter_end or self._line(0))

    def landmark(self, found: re.Match[str]) -> int:
        start, end = found.span()
        match found.lastgroup:
            case "newline":
                self.write(" ", start, end)
                return end if self.in_aside else self._line(end)
            case "dollars":
                return self._dollars(found[0], start, end)
            case "doubled":
                return self.open_formula(found[0], start, end)
            case "escape":
                return self.write(found[0][1], start, end)
            case "command":
                return self.marked_command(found[0], start, end)
            case "code":
                return self._code_span(found[0], start, end)
            case "comment":
                after = self.skip_past(_COMMENT_END, end)
                return self.comment((end, max(end, after - len("-->"))), start, after)
            case "raw":
                return self._element(found["raw"].lower(), start, end)
            case "kramdown":
                return self.mark(HIDDEN, start, self.skip_past(_KRAMDOWN_END, end))
            case "group":
                self.mark_group(start)
            case "obsidian":
                return self._obsidian_comment(start, end)
            case "struck":
                return hidden.struck_end(self.source, end, self.limit)
            case "shortcode":
                return self.include_text(_request(found["included"]), start, end)
            case "tag":
                return self._tag(found["tag"].lower(), start, end)
            case "liquid":
                return self.skip_past(_LIQUID_END, end)
            case "entity":
                self.write(html.unescape(found[0]).replace("\n", " "), start, end)
            case "symbol":
                return self.symbol(start, end)
        return end

    def tokens(self, start: int, end: int) -> tuple[Token, ...]:
        latex = self.text[start:end]
        if "{{<" in latex:  # Quarto's authors keep their macros in a file that they include between dollars
            for found in re.finditer(_INCLUDE, latex):
                self.include(_request(found["included"]), True)
            latex = re.sub(_INCLUDE, lambda found: " " * len(found[0]), latex)
        if "\\\\" in latex and _has_doubled_commands(latex):
            latex = latex.replace("\\\\\\\\", "\0" * 4).replace("\\\\", " \\").replace("\0" * 4, "\\" * 4)
        if self._quote_depth:
            quotes = re.compile(rf"(?<=\n)(?:[ \t]*+>){{1,{min(self._quote_depth, 20)}}}")
            latex = quotes.sub(lambda prefix: " " * len(prefix[0]), latex)
        if "\\\\" in latex and r"\begin" not in latex and "\n" not in latex and "&" not in latex:
            latex = _DOUBLED_ESCAPE.sub(" ", latex)  # with no rows to end, \\{ is Markdown for \{
        return tokenize(latex, self.source.offset + start)

    # Within a line

    def _element(self, name: str, start: int, content: int) -> int:
        """An HTML element that holds a formula, or whose content is not read."""
        closer = self.source.search(re.compile(f"</{name}>", re.IGNORECASE), content, self.limit)
        tag = self.text[start:content]
        if closer and (name == "d-math" or (name == "script" and "math/tex" in tag)):
            display = "display" in tag or "block" in tag
            return self.formula(self.tokens(content, closer.start()), start, closer.end(), display=display)
        return closer.end() if closer else content

    def _obsidian_comment(self, start: int, content: int) -> int:
        starts_line = self.text[start - 1 : start] in ("", "\n")
        end = hidden.obsidian_comment_end(self.source, content, self.limit, starts_line=starts_line)
        if end is None:
            end = min(self.source.line_end(start), self.limit) if starts_line else None
        return self.write("%%", start, content) if end is None else self.mark(HIDDEN, start, end)

    def _tag(self, name: str, start: int, end: int) -> int:
        opens, span = self.text[start + 1] != "/", self.source.span(start, end)
        if opens and re.fullmatch("h[1-6]", name):
            closer = self.source.search(re.compile(rf"(?i)(</{name}>)|{PARAGRAPH_END}"), end, self.limit)
            if closer and closer[1]:
                return self.heading(int(name[1]), (end, closer.start()), start, closer.end())
        if name in ("div", "ol", "ul") and opens:
            classes = _CLASS.search(self.text, start, end)
            self.blocks.enter(name, units.kind_titled(classes[1]) if classes else None, span)
        elif name in ("div", "ol", "ul"):
            self.blocks.leave(name, span)
        elif name == "li" and opens and self.blocks.in_numbered_list():
            self.item(start, end)
        if name in ("p", "div", "li", "br", "td", "summary"):
            self.write(" " if name in ("br", "td") else PARAGRAPH, start, end)
        return end

    def _dollars(self, opener: str, start: int, content: int) -> int:
        if opener == "$`":
            closer = self.source.search(_BACKTICK_DOLLAR, content, self.limit)
            if closer and closer[0] == "`$":
                return self.formula(self.tokens(content, closer.start()), start, closer.end(), display=False)
            return self.write("$", start, start + 1)
        ending = self.ending(opener, content)
        if opener == "$" and is_literal_dollar(self.text, content, ending):
            return self.write("$", start, content)
        display = opener == "$$" and not self._within_prose(start, ending.end)
        return self.delimited(opener, start, content, ending, display=display)

    def _within_prose(self, start: int, end: int) -> bool:
        if self.text.find("\n", start, end) >= 0:
            return False
        before = _TAG_OR_MARKER.sub("", self.text[max(start - 100, 0) : start].rpartition("\n")[2])
        return bool(_WORDS_BEFORE.search(before) or _WORDS_AFTER.match(self.text, end))

    def _code_span(self, ticks: str, start: int, content: int) -> int:
        pattern = re.compile(rf"(?<!`)(`{{{len(ticks)}}})(?!`)|{PARAGRAPH_END}")
        closer = self.source.search(pattern, content, self.limit)
        if closer is None or not closer[1]:
            return content
        if self.text.endswith("{math}", 0, start):
            return self.formula(
                self.tokens(content, closer.start()), start - len("{math}"), closer.end(), display=False
            )
        return closer.end()

    # At the start of a line

    def _line(self, start: int) -> int:
        found = _LINE_START.match(self.text, start)
        assert found  # every part of the pattern is optional
        end = found.end()
        self._quote_depth = found["quotes"].count(">")
        after_blank, self._after_blank = self._after_blank, found.lastgroup in ("blank", "rule", "atx", "info")
        if found.lastgroup == "indent":
            return self._plain_line(start, end, indented=len(found["indent"]) > 1) if after_blank else end
        if found["remark"]:
            self._after_blank = after_blank
            return self.mark(HIDDEN, found.start("remark"), end)
        if found["directive"]:
            return self.comment(found.span("directive"), *found.span("directive"))
        if found["item"] and found["item"][0].isdigit():
            self.item(*found.span("item"))
        if found["callout"] and (kind := units.kind_titled(found["callout"])):
            body = (_QUOTE_BODY if found["callout"][0] == "[" else _CALLOUT_BODY).match(self.text, end)
            self.unit(kind, *found.span("callout"), body.end() if body else end)
        self.write(PARAGRAPH, start, start)
        self._in_list = self._in_list or bool(found["item"] or found["callout"])
        if found["atx"]:
            line_end = self.source.line_end(end)
            trailer = _TITLE_END.search(self.text, end, line_end)
            return self.heading(len(found["atx"]), (end, trailer.start() if trailer else line_end), start, line_end)
        return self._fence(found) if found["fence"] else end

    def _plain_line(self, start: int, content: int, *, indented: bool) -> int:
        """The first line of a paragraph, which may turn out to be code or an underlined title."""
        self._in_list = self._in_list and (indented or self.text[start] == "\t")
        if not (self._in_list or self._open_fences) and (code := _INDENTED.match(self.text, start)):
            return content if _MATHS_HINT.search(code[0]) else code.end() - code[0].endswith("\n")
        if title := _SETEXT.match(self.text, content):
            self._after_blank = True
            return self.heading(1 if "=" in title["underline"] else 2, title.span(), start, title.end("underline"))
        if label := _LETTERED_ITEM.match(self.text, content):
            self.item(*label.span())
        return content

    def _fence(self, found: re.Match[str]) -> int:
        fence, info = found["fence"], found["info"].strip()
        start, end = found.start("fence"), found.end()
        if not info and self._open_fences and fence.startswith(self._open_fences[-1]):
            self.blocks.leave(self._open_fences.pop(), self.source.span(start, end))
            return end
        named = _FENCE_KIND.match(info)
        kind = named[1].lower() if named else ""
        options = _OPTIONS.match(self.text, end)
        content = options.end() if options else end
        is_statement = commands.STATEMENT.fullmatch(kind) or _QUARTO_STATEMENT.search(info)
        argument = info.partition("}")[2].strip()
        title = argument if kind == "admonition" else ""
        unit = units.kind_named(kind.removesuffix("-start")) or units.kind_of_div(info) or units.kind_titled(title)
        is_container = fence[0] == ":" or (info.startswith("{") and (_CONTAINER.fullmatch(kind) or unit))
        if kind.endswith("-end"):
            self.blocks.leave(kind.removesuffix("-end"), self.source.span(start, end))
        if child := argument if info.startswith("{include}") else "".join(_CHILD.findall(info)[:1]):
            self.include_text(_request(child), start, end)
        elif is_container and kind != "math":
            self._open_fences.append(fence)
            if kind.endswith("-start"):  # MyST's gated form, which lasts past its own fence
                self.blocks.enter(kind.removesuffix("-start"), unit, self.source.span(start, end))
                unit = None
            self.blocks.enter(fence, unit, self.source.span(start, end))
            if is_statement:
                self.heading(commands.STATEMENT_LEVEL, (end, end), start, end, kind.capitalize() or "Statement")
            return content
        closing = re.compile(rf"\n[ \t>]*+{fence[0]}{{{len(fence)},}}+[ \t]*+$", re.MULTILINE)
        closer = self.source.search(closing, content, self.limit)
        if closer is None:
            problem = messages.UNCLOSED_FENCE
            return self.formula((), start, end, display=True, problem=problem)
        if kind in ("math", "katex"):
            is_myst = info.startswith("{math}")
            if is_myst and argument and content == end:
                content = self.text.index("}", start) + 1
            cuts = list(self._gaps(content, closer.start())) if is_myst else []
            for first, last in pairwise([content, *cuts, closer.start()]):
                tokens = [token for token in self.tokens(first, last) if token.text != "$"]
                span = start if first == content else first, closer.end() if last == closer.start() else last
                self.formula(tokens, *span, display=True)
        return closer.end()

    def _gaps(self, start: int, end: int) -> Iterator[int]:
        """The ends of the blank lines between the equations of a MyST block."""
        depth = 0
        first = end - len(self.text[start:end].lstrip())
        for found in _ROW_GAP.finditer(self.text, first, first + len(self.text[first:end].rstrip())):
            depth += (found[1] == "begin") - (found[1] == "end")
            if not found[1] and depth <= 0:
                yield found.end()


def _request(name: str) -> Request:
    return Request(name.strip("\"'").lstrip("/"), "")


def _has_doubled_commands(latex: str) -> bool:
    """Whether the author wrote `\\\\alpha` throughout, for a site that takes one backslash away."""
    commands = _BACKSLASHES_AND_NAME.findall(latex)
    doubled = all(len(backslashes) % 2 == 0 for backslashes, _ in commands)
    return doubled and any("\\" + name in standard_commands() and len(name) > 2 for _, name in commands)
