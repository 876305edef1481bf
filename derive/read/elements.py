"""The flow of a document as a tree, in which each command holds its arguments and each environment its body."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.read import commands, units
from derive.read.blocks import PARAGRAPH
from derive.read.document import Directive, Document, Flowing, Formula, Heading, Markup, Span, TextRun
from derive.read.flow import GROUP, SIGNATURES

MAX_DEPTH = 30  # what lies deeper is kept, without its markup

_ALIAS = re.compile(r"\\(begin|end) ?(\{[^{}]{1,60}\})|\\item\b")
_SILENT = re.compile(
    "(?:" + "|".join(map(re.escape, commands.HIDDEN_ARGUMENTS)) + r") \*?(?:\[[^\]#]*+\])?(?:\{[^{}#]*+\})++"
    r"|\\(?:begin|end) \{[^{}]*+\}(?:\[[^\]#]*+\]|\{[^{}#]*+\})*+|-?[\d.]++ ?(?:pt|em|ex|cm|mm|in)\b"
)
_PIECE = re.compile(r"(\\[A-Za-z]++) ?\*?(?:\[[^\]]*+\]|\{[^{}]*+\}(?=\{))*+(\{)?|[{}]")
_COUNTER = re.compile(
    r"\\(?:(?:ref)?stepcounter|addtocounter|arabic|[aA]lph|[rR]oman) (?:\{[\w-]++\}){1,2}|\\the[a-z]++ ?"
)
_STYLES = (r"\textbf", r"\textit", r"\emph", r"\texttt")
_MARKUP = re.compile(r"\\[A-Za-z]++ ?\*?|\\(?=.)|[{}]")


@dataclass(frozen=True)
class Argument:
    """`source` is empty if the argument is absent. `content` is empty too unless it is text."""

    source: str
    content: tuple["Item", ...] = ()


@dataclass(frozen=True)
class Element:
    """A command, a group or an environment, whose name is then its `\\begin{...}`.

    `own` is what the reader made of the command itself, such as the letter of an accent, or a `Heading`. `body` is None
    unless this is an environment that was closed, or left open until the end. `meaning` is that of an author's macro.
    """

    name: str
    span: Span
    arguments: tuple[Argument, ...] = ()
    own: tuple["Item", ...] = ()
    body: tuple["Item", ...] | None = None
    meaning: str | None = None
    is_closed: bool = True

    @property
    def last(self) -> Argument:
        return self.arguments[-1] if self.arguments else Argument("")

    @property
    def environment(self) -> str | None:
        return self.name[len(r"\begin{") : -1] if self.name.startswith(r"\begin{") else None

    @property
    def heading(self) -> Heading | None:
        return next((item for item in self.own if isinstance(item, Heading)), None)

    @property
    def children(self) -> tuple["Item", ...]:
        return (*self.own, *(item for each in self.arguments for item in each.content), *(self.body or ()))


Item = TextRun | Formula | Directive | Heading | Element


def elements(document: Document) -> tuple[Item, ...]:
    return _nest(document.flow, document, 0)


def walk(items: Sequence[Item]) -> Iterator[Item]:
    """Every item, each before those that it holds."""
    for item in items:
        yield item
        if isinstance(item, Element):
            yield from walk(item.children)


def _nest(flow: Sequence[Flowing], document: Document, depth: int) -> tuple[Item, ...]:
    if depth > MAX_DEPTH:
        return tuple(item for item in flow if not isinstance(item, Markup))
    bodies: list[list[Item]] = [[]]
    opened: list[Element] = []

    def close(end: int | None) -> None:
        element, body = opened.pop(), tuple(bodies.pop())
        span = Span(element.span.start, end or element.span.end)
        bodies[-1].append(replace(element, span=span, body=body, is_closed=end is not None))

    for item in _commands(flow, document, depth, opened):
        if not isinstance(item, Element):
            bodies[-1].append(item)
        elif item.environment and not commands.NOT_PROSE.fullmatch(item.environment):
            if depth + len(opened) < MAX_DEPTH:
                opened.append(item)
                bodies.append([])
            else:
                bodies[-1].extend(item.children)
        elif not item.name.startswith(r"\end{"):
            bodies[-1].append(item)
        elif (opener := item.name.replace(r"\end", r"\begin", 1)) in (each.name for each in opened):
            while opened[-1].name != opener:
                close(None)
            close(item.span.end)
    while opened:
        close(None)
    return tuple(bodies[0])


def _commands(flow: Sequence[Flowing], document: Document, depth: int, opened: Sequence[Element]) -> Iterator[Item]:
    """Each mark with the items that lie within it. `opened` grows as the caller meets environments."""
    unread = list(reversed(flow))
    while unread:
        mark = unread.pop()
        if not isinstance(mark, Markup):
            yield mark
            continue
        shares: list[list[Flowing]] = [[] for _ in range(len(mark.arguments) + 1)]
        cuts = [*(edge for span in mark.arguments for edge in span), mark.span.end]
        while unread and mark.span.start <= (start := unread[-1].span.start) < mark.span.end:
            item, *rest = _cut(unread.pop(), next(cut for cut in cuts if cut > start))
            unread += rest
            inside = (number for number, span in enumerate(mark.arguments) if span.start <= start < span.end)
            shares[next(inside, -1)].append(item)
        *contents, own = (_nest(share, document, depth + len(opened) + 1) if share else () for share in shares)
        arguments = tuple(map(Argument, map(document.excerpt, mark.arguments), contents))
        own = tuple(item for item in own if not (isinstance(item, Element) and item.name == GROUP and mark.arguments))
        yield _unfold_macro(Element(mark.name, mark.span, arguments, own, meaning=mark.meaning))


def _cut(item: Flowing, offset: int) -> tuple[Flowing, ...]:
    """Square brackets mean nothing to the scanners, so a scrap of text may run into an argument, or out of it."""
    start, end = item.span
    if not isinstance(item, TextRun) or end <= offset or len(item.text) != end - start:
        return (item,)
    return TextRun(item.text[: offset - start], Span(start, offset)), TextRun(
        item.text[offset - start :], Span(offset, end)
    )


def _unfold_macro(call: Element) -> Element:
    """An author's macro as the environment's edge, item or words that it stands for, or as its wrapped argument."""
    meaning = call.meaning
    if meaning is None or call.name.startswith((r"\begin{", r"\end{")) or call.heading:
        return call
    if any(isinstance(item, Formula) for item in call.own):
        return call
    aliases = list(_ALIAS.finditer(meaning))
    if "#" not in meaning:
        if len(aliases) == 1:
            return Element(aliases[0][0].replace(" ", ""), call.span)
        return replace(call, arguments=(), own=_text(meaning, call.span))
    given = [argument for argument in call.arguments if argument.source]
    if len(given) != 1:
        return replace(call, own=())
    before, after = meaning.partition("#")[0], meaning.rpartition("#")[2]
    argument = given[0]
    for name in reversed(_open_commands(before)):
        argument = Argument(argument.source, (Element(name, call.span, (argument,)),))
    content = (*_text(before, call.span), *argument.content, *_text(after, call.span))
    if any(units.kind_named(name) for name in re.findall(r"\\(\w++) \{$", before)):  # as `\exercise{Title}` is
        title = Element(r"\textbf", call.span, (Argument("", content),))
        content = (TextRun(PARAGRAPH, call.span), title, TextRun(PARAGRAPH, call.span))
    if len(aliases) > 1 and aliases[0][1] == "begin":
        return replace(call, arguments=(), own=(Element(aliases[0][0].replace(" ", ""), call.span, body=content),))
    return replace(call, arguments=(), own=content)


def _open_commands(before: str) -> list[str]:
    """The commands whose argument, and the switches whose group, is still open at the end of this LaTeX."""
    groups: list[list[str]] = [[]]
    for piece in _PIECE.finditer(before):
        if piece[0] == "}":
            groups = groups[:-1] or [[]]
        elif piece[0] == "{" or piece[2]:
            groups.append([piece[1]] if piece[1] in SIGNATURES else [])
        elif piece[1] not in SIGNATURES:
            groups[-1].append(piece[1])
    return [name for group in groups for name in group][:MAX_DEPTH]


def _text(latex: str, span: Span) -> tuple[Item, ...]:
    """The words and the counters of a piece of a macro. One that calls a package's internals has none to show."""
    if "@" in latex:
        return ()
    items: list[Item] = []
    position = 0
    for found in _COUNTER.finditer(latex):
        name, *arguments = found[0].replace("}", "").replace(" ", "").split("{")
        items += [
            TextRun(_words(latex[position : found.start()]), span),
            Element(name, span, tuple(map(Argument, arguments))),
        ]
        position = found.end()
    items.append(TextRun(_words(latex[position:]), span))
    wrapper = _PIECE.match(latex)
    return (
        (Element(wrapper[1], span, (Argument("", tuple(items)),)),)
        if wrapper and wrapper[1] in _STYLES
        else tuple(items)
    )


def _words(latex: str) -> str:
    spelled = re.sub(r"\\[A-Za-z]++ ?|\\.", lambda found: commands.TEXT.get(found[0].strip(), found[0]), latex)
    return _MARKUP.sub("", _SILENT.sub("", spelled)).replace("~", "\xa0")
