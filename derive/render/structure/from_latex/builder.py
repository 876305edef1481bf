"""Turns LaTeX's commands and environments into the pieces of an outline. An unknown one gives the text within it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import dedent

from derive.read.commands import STATEMENT_LEVEL
from derive.read.document import Directive, Formula, Heading, TextRun, UnitKind
from derive.read.elements import Element, Item
from derive.read.flow import GROUP, HIDDEN, SIGNATURES
from derive.render import outline as o
from derive.render.evidence import line_of
from derive.render.structure.from_latex import lists, tables
from derive.render.structure.from_latex import vocabulary as known
from derive.render.structure.from_latex.declarations import Declarations
from derive.render.structure.numbering import Target
from derive.render.structure.pieces import Piece, absent, as_line, as_nodes, styled
from derive.render.structure.setting import Setting, statement_title, web_link

_LENGTH = re.compile(r"\s*+=?\s*+-?[\d.]++\s*+(?:pt|em|ex|cm|mm|in)\b")
_WRAPPED = re.compile(r"\\begin ?\{([^{}]++)\}")
_ESCAPED = re.compile(r"\\(?=[#%&_~$])")
_END = re.compile(r"\\end\{[^{}]*+\}\Z")


class Builder:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._numbering = setting, setting.numbering
        self._declared = Declarations(setting.numbering)
        self._around: list[str] = []  # the environments that are open, outermost first

    def line(self, items: Sequence[Item]) -> o.Line:
        return as_line(self.pieces(items))

    def pieces(self, items: Sequence[Item]) -> list[Piece]:
        """A switch such as `\\bf` lasts to the end of `items`."""
        built: list[Piece] = []
        styles: set[o.Style] = set()
        follows_command = False
        for item in items:
            if isinstance(item, Element) and item.name in known.SWITCHES:
                styles.add(known.SWITCHES[item.name])
            elif isinstance(item, Element) and item.name in known.PLAIN_SWITCHES:
                styles.clear()
            elif isinstance(item, TextRun) and follows_command and (length := _LENGTH.match(item.text)):
                item = item._replace(text=item.text[length.end() :])  # as in `\vskip 1em`
            built += styled(self._item(item), *styles) if styles else self._item(item)
            follows_command = isinstance(item, Element) and not item.arguments and item.name[1:].isalpha()
        return built

    def _item(self, item: Item) -> Iterator[Piece]:
        match item:
            case TextRun("\n\n"):
                yield None
            case TextRun(text, span):
                yield o.Text(text.replace("---", "—").replace("--", "–").replace("`", "‘"))
                yield from self._setting.steps.in_prose(span)
            case Formula():
                yield from self._setting.formula(item)
            case Directive():
                yield self._setting.steps.directive(item)
            case Heading(text, level):
                yield o.Title(level, line_of(text))
            case Element(environment=str(name)):
                current = self._numbering.current
                self._around.append(name)
                yield from (None, *self._environment(item, name), None)
                self._around.pop()
                self._numbering.current = current
            case Element(heading=Heading() as heading):
                yield from self._section(item, heading)
            case Element():
                yield from self._command(item)

    # Commands

    def _command(self, element: Element) -> Iterator[Piece]:
        name, last, setting = element.name, element.last, self._setting
        if name in known.SIGNS:
            yield o.Text(known.SIGNS[name])
        elif name in known.STYLES:
            yield from styled(self.pieces(last.content), known.STYLES[name])
        elif name in known.LINE_BREAKS:
            yield o.LineBreak()
        elif name in known.TITLING:
            self._set_title_field(name[1:], self.line(last.content))
        elif name in known.DECLARATIONS:
            self._declared.take(element, self.line)
        elif name == r"\label":
            yield self._numbering.label(last.source)
        elif name in known.REFERENCES:
            yield from self._references(name, last.source)
        elif name in known.CITATIONS:
            yield from self._citation(element)
        elif name in known.FOOTNOTES or name == r"\footnotemark":
            yield from self._footnote(element)
        elif name in (r"\caption", r"\captionof"):
            yield self._caption(element)
        elif name == r"\includegraphics":
            address, options = re.sub(r'[{}"]', "", last.source).strip(), element.arguments[-2:][0].source
            yield setting.picture(address, element.span.start, options=options, folders=self._declared.picture_folders)
        else:
            yield from self._other_command(element)

    def _other_command(self, element: Element) -> Iterator[Piece]:
        name, last = element.name, element.last
        keyword = any(map(known.PSEUDO_CODE.fullmatch, self._around)) and known.KEYWORDS.fullmatch(name)
        if name in (r"\verb", r"\lstinline", r"\mintinline"):
            yield o.Text(last.source, frozenset({"code"}))
        elif name in (r"\url", r"\href") and element.arguments:
            address = _ESCAPED.sub("", (last if name == r"\url" else element.arguments[0]).source).strip()
            yield from styled(self.pieces(last.content) or [o.Text(address)], link=web_link(address))
        elif name == r"\bibitem":
            label = o.plain_text(self.line(element.arguments[0].content)) if element.arguments else ""
            number = self._numbering.advance("bibitem", "")
            self._numbering.current = Target("", label.partition(")")[0].replace("(", " ") or number)
            yield from (None, self._numbering.label(f"cite {last.source.strip()}"))
            yield o.Text(f"[{self._numbering.current.number}] ")
        elif name in known.COUNTER_STYLES or name.removeprefix(r"\the") in self._numbering.counts:
            count = self._numbering.counts[last.source.strip() or name.removeprefix(r"\the")]
            yield o.Text(o.numeral(count, known.COUNTER_STYLES.get(name, "1")))
        elif name == r"\appendix":
            self._declared.start_appendix()
        elif keyword or name in known.STATEMENTS:
            words = f"{keyword['end'] or ''} {keyword['word']} ".lower() if keyword else ""
            yield from (o.LineBreak(), o.Text(words.lstrip(), frozenset({"strong"})))
        elif name in known.ITEMS and element.meaning is None:  # outside any list that we know
            yield from (None, *styled(self.pieces(last.content) or [o.Text("•")], "strong"), o.Text(" "))
        elif name in SIGNATURES and element.meaning is None:
            kinds = SIGNATURES[name][-len(element.arguments) :]
            for kind, argument in zip(kinds, element.arguments, strict=False):
                yield from self.pieces(argument.content) if kind.isupper() else ()
        elif name != HIDDEN:
            yield from self.pieces(element.own)
            for at, argument in enumerate(element.arguments):
                yield from [o.Text(" ")] * (at > 0 and name != GROUP) + self.pieces(argument.content)

    def _set_title_field(self, name: str, line: o.Line) -> None:
        line = as_line(replace(item, steps=()) if isinstance(item, o.Maths) else item for item in line)
        if name == "title":
            self._setting.title = self._setting.title or line
        else:
            self._setting.byline.setdefault(name, line)

    def _section(self, element: Element, heading: Heading) -> Iterator[Piece]:
        counter = self._declared.section_counter(element.name)
        is_starred = any(argument.source == "*" for argument in element.arguments)
        kind = self._setting.names["chapter" if counter == "chapter" else "section"]
        number = [o.Text(self._numbering.advance(counter, kind) + "\u2002")] if counter and not is_starred else []
        title = self.pieces(element.last.content) if element.last.content else list(line_of(heading.text))
        footnotes = [piece for piece in title if isinstance(piece, o.Box)]
        yield o.Title(heading.level, as_line([*number, *(piece for piece in title if piece not in footnotes)]))
        yield from footnotes

    def _references(self, command: str, labels: str) -> Iterator[Piece]:
        with_kind = command in (r"\cref", r"\Cref", r"\autoref")
        for at, label in enumerate(labels.split(",") if with_kind else [labels]):
            yield o.Text(", " * (at > 0))
            yield self._numbering.reference(label, with_kind=with_kind, in_brackets=command == r"\eqref")

    def _citation(self, element: Element) -> Iterator[Piece]:
        first, second = [(), (), *(self.line(each.content) for each in element.arguments[1:-1])][-2:]
        has_two_notes = "][" in self._setting.document.excerpt(element.span)
        before, after = (first, second) if has_two_notes else ((), first)
        yield from self._setting.citation(element.last.source, before, after)

    def _footnote(self, element: Element) -> Iterator[Piece]:
        counts = self._numbering.counts
        counts["footnote"] += element.name != r"\footnotetext"
        number = counts["footnote"]
        if element.name != r"\footnotetext":
            yield self._setting.footnote_mark(number)
        if element.name != r"\footnotemark":
            yield self._setting.footnote(number, self.pieces(element.last.content))

    def _caption(self, element: Element) -> o.Caption:
        around = [*self._around, element.arguments[0].source] if element.name == r"\captionof" else self._around
        is_part = any(map(known.SUBFLOAT.fullmatch, around))
        floats = [found[1] or found[2] for name in around if (found := known.FLOAT.fullmatch(name))]
        kind = floats[-1] if floats else "figure"
        if is_part:
            self._numbering.counts["subfigure"] += 1
            letter = o.numeral(self._numbering.counts["subfigure"], "a")
            self._numbering.current = Target(self._setting.names[kind], self._numbering.next_number(kind) + letter)
            return o.Caption((o.Text(f"({letter}) "), *self.line(element.last.content)))
        self._numbering.counts["subfigure"] = 0
        caption = self._setting.caption(kind, ())  # first, as a label may stand within the text
        return o.Caption((*caption.line, *self.line(element.last.content)))

    # Environments

    def _environment(self, element: Element, name: str) -> Iterator[Piece]:
        body, names = element.body or (), self._setting.names
        if wrapped := _WRAPPED.findall(element.meaning or ""):  # the author's own, made of another
            name = next((each for each in wrapped if self._is_list(each) or each in self._declared.theorems), name)
        if known.DRAWING.fullmatch(name):
            yield absent(names["drawing not shown"])
        elif element.body is None:
            yield from self._code(element) if known.CODE.fullmatch(name) else ()
        elif known.TABLE.fullmatch(name):
            yield from tables.table(element, self.pieces)
        elif self._is_list(name):
            depth = sum(1 for each in self._around[:-1] if known.NUMBERED.fullmatch(each))
            style = lists.style_of(element.last.source, depth) if known.NUMBERED.fullmatch(name) else None
            yield from lists.items(body, style, self._numbering, self.pieces)
        elif known.QUOTATION.fullmatch(name):
            yield o.Quote(as_nodes(self.pieces(body)))
        elif name.endswith("frame"):
            title = self.pieces(element.last.content)
            has_title = element.heading is not None or name != "frame"
            heading = [o.Title(4, as_line(title))] if has_title and title else title
            yield o.Box("frame", (), as_nodes([*heading, *self.pieces(body)]))
        elif name == "thebibliography":
            yield from (o.Title(2, (o.Text(names["references"]),)), *self.pieces(body))
        elif kind := self._declared.kind_of(name):
            yield self._statement(element, name, kind)
        elif name == "abstract" or known.PANEL.fullmatch(name):
            is_titled = name in SIGNATURES or "block" in name
            title = [o.Text(names[name])] if name == "abstract" else self.pieces(element.last.content) * is_titled
            yield o.Box("aside", (), as_nodes([*styled(title, "strong"), None, *self.pieces(body)]))
        else:
            yield from self.pieces(body)

    def _is_list(self, name: str) -> bool:
        return bool(known.BULLETED.fullmatch(name) or known.NUMBERED.fullmatch(name))

    def _code(self, element: Element) -> Iterator[Piece]:
        source = _END.sub("", self._setting.document.excerpt(element.span))
        code = source.partition("\n" if "\n" in source else "}")[2]
        yield o.Code(dedent(code).strip("\n").rstrip(), element.last.source if element.environment == "minted" else "")

    def _statement(self, element: Element, name: str, kind: UnitKind) -> o.Box:
        plain = known.THEOREM_NAMES.get(name.rstrip("*").lower(), name.rstrip("*").lower())
        usual = self._setting.names.get(plain, plain.capitalize())
        is_numbered = kind not in ("proof", "solution") and not name.endswith("*")
        title, counter = self._declared.theorems.get(name, (usual, name if is_numbered else None))
        number = self._numbering.advance(counter, title) if counter else ""
        note = self.line([item for argument in element.arguments for item in argument.content])
        ending = [o.Text("\xa0∎")] * (kind == "proof")
        nodes = as_nodes([*_without_final_break(self.pieces(element.body or ())), *ending])
        line = as_line(statement_title(title, number, note, is_proof=kind == "proof"))
        return o.Box(kind, line, nodes, is_heading=bool(element.heading and element.heading.level == STATEMENT_LEVEL))


def _without_final_break(pieces: list[Piece]) -> list[Piece]:
    while pieces and (pieces[-1] is None or (isinstance(pieces[-1], o.Text) and pieces[-1].text.strip() in ("", "∎"))):
        pieces.pop()
    return pieces
