"""One pass over a file, for all that Markdown and LaTeX share: formulas, macros, TeX in prose, directives."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

from derive import messages
from derive.read import bare, commands, flow, preamble, units
from derive.read.blocks import PARAGRAPH, Blocks
from derive.read.definitions import DEFINERS, theorem_key
from derive.read.delimiters import OPENER, Ending, closer_of, find_ending, is_display, split_at_formulas
from derive.read.document import Boundary, Directive, Formula, Heading, Markup, Prose, TextRun, Token, UnitKind
from derive.read.macros import Macros
from derive.read.pending import MacroError
from derive.read.source import Source
from derive.read.tokens import joined, tokenize, trimmed

_DIRECTIVE = re.compile(r"[\s%]*+derive\s*+:\s*+(?:(skip)|(resume)|assume)\b:?", re.IGNORECASE)
_COMMAND = re.compile(r"\\[A-Za-z]++")
_ACCENTED = re.compile(r" ?(?:\{\\?([A-Za-z])\}|\\(i)\b ?|([A-Za-z]))")
_ENVIRONMENT = re.compile(r"\\(begin|end)\{([^{}]{1,60})\}")
_ITEM_LABEL = re.compile(r"\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]{1,2}")
_MARKUP = re.compile(r"\\[A-Za-z]++ ?\*?|[\\{}#]")

# Reads the file, or if told so only its macros, and returns what went wrong, if anything.
Include = Callable[[preamble.Request, bool], str | None]


class SourceScanner(ABC):
    """Each handler takes what it recognises, and returns the position at which to go on."""

    landmarks: ClassVar[re.Pattern[str]]

    def __init__(self, source: Source, macros: Macros, blocks: Blocks, include: Include) -> None:
        self.include = include
        self.source = source
        self.text = source.text
        self.macros = macros
        self.blocks = blocks
        self.flow = blocks.flow  # an aside has other blocks, but the same flow
        self.limit = len(self.text)
        self.in_aside = False  # within a title or a directive, where no other can start
        self._endings: list[tuple[int, str]] = []  # of the units whose extent is known from their start

    @abstractmethod
    def landmark(self, found: re.Match[str]) -> int:
        """Handle a match of `landmarks`."""

    def scan(self, position: int = 0) -> None:
        while position < self.limit:
            found = self.landmarks.search(self.text, position, self.limit)
            stop = found.start() if found else self.limit
            if stop > position:
                self.write(self.text[position:stop], position, stop)
            position = self.landmark(found) if found else stop
            while self._endings and self._endings[-1][0] <= position and not self.in_aside:
                end, name = self._endings.pop()
                self.blocks.leave(name, self.source.span(end, end))
        self.blocks.end_prose()

    def write(self, text: str, start: int, end: int, shown: str | None = None) -> int:
        """Add to the prose. A report has `shown` in its place, if that is given."""
        span = self.source.span(start, end)
        self.blocks.write(text, span)
        self.flow.append(TextRun(text if shown is None else shown, span))
        return end

    def add(self, block: Formula | Heading | Directive) -> None:
        self.blocks.add(block)
        self.flow.append(block)

    def mark(self, name: str, start: int, end: int, *arguments: tuple[int, int]) -> int:
        spans = tuple(self.source.span(*argument) for argument in arguments)
        self.flow.append(Markup(name, self.source.span(start, end), spans))
        return end

    def mark_group(self, start: int) -> None:
        if end := self.source.group_end(start):
            self.mark(flow.GROUP, start, end, (start + 1, end - 1))

    def skip_past(self, closer: re.Pattern[str], start: int) -> int:
        """Skip to the end of `closer`. If there is none, skip nothing: hiding the rest could hide a mistake."""
        found = self.source.search(closer, start, self.limit)
        return found.end() if found else start

    # Formulas

    def tokens(self, start: int, end: int) -> tuple[Token, ...]:
        return tokenize(self.text[start:end], self.source.offset + start)

    def ending(self, opener: str, start: int) -> Ending:
        return find_ending(self.source, opener, start, self.limit, self._meaning)

    def delimited(self, opener: str, start: int, content: int, ending: Ending, *, display: bool) -> int:
        """Add the formula that `opener`, or a macro for it, opens between `start` and `content`."""
        problem = None if ending.closed else messages.UNCLOSED.format(opener, closer_of(opener))
        is_environment = opener.startswith(r"\begin")
        tokens = self.tokens(start, ending.end) if is_environment else self.tokens(content, ending.content_end)
        return self.formula(tokens, start, ending.end, display=display, problem=problem)

    def open_formula(self, opener: str, start: int, content: int) -> int:
        return self.delimited(opener, start, content, self.ending(opener, content), display=is_display(opener))

    def formula(
        self, tokens: Sequence[Token], start: int, end: int, *, display: bool, problem: str | None = None
    ) -> int:
        try:
            tokens = self.macros.expand(tokens)
        except MacroError as error:
            problem = problem or str(error)
        if (tokens := trimmed(tokens)) or problem:
            self.add(Formula(tokens, display, self.source.span(start, end), problem))
        else:
            self.mark(flow.HIDDEN, start, end)  # it only defines macros
        return end

    def symbol(self, start: int, head_end: int) -> int:
        end = max(min(bare.run_end(self.source, start, self._maths_signature), self.limit), head_end)
        return self.formula(self.tokens(start, end), start, end, display=False)

    def _meaning(self, command: str) -> str:
        return self.macros.preview(command).replace(" ", "") if command in self.macros.table else command

    def _maths_signature(self, command: str) -> str | None:
        macro = self.macros.table.get(command)
        if macro is None or command == r"\ensuremath":
            return bare.builtin_signature(command)
        preview = self.macros.preview(command)
        if OPENER.search(preview) or bare.MATHS_COMMANDS.isdisjoint(_COMMAND.findall(preview)):
            return None
        return macro.signature

    # Units

    def unit(self, kind: UnitKind, start: int, content: int, end: int) -> None:
        """Start a unit that lasts until `end`."""
        if not self.in_aside:
            self.blocks.enter(f"until {end}", kind, self.source.span(start, content))
            self._endings.append((end, f"until {end}"))

    def item(self, start: int, end: int) -> None:
        self.blocks.add(Boundary("item", True, self.source.span(start, end)))

    def _item(self, name: str, start: int, end: int) -> int:
        [_, (first, last)], after = self.source.arguments(end, "<o")
        if name != r"\item" or self.blocks.in_numbered_list() or _ITEM_LABEL.fullmatch(self.text, first, last):
            self.item(start, end)
        return self.write(PARAGRAPH, start, first if "$" in self.text[first:last] else after)

    def _kind(self, environment: str) -> UnitKind | None:
        if declared := self.macros.table.get(theorem_key(environment)):
            title = "".join(map(str, declared.body))
            return units.kind_titled(title) or units.kind_named(environment) or "statement"
        opening = rf"\begin{{{environment}}}"
        wrapped = _ENVIRONMENT.findall(self._meaning(opening)) if opening in self.macros.table else []
        return next(filter(None, map(units.kind_named, [environment, *(name for _, name in wrapped)])), None)

    def _macro_units(self, meaning: str, start: int, end: int, call_end: int) -> None:
        """Start and end the environments that a macro does."""
        for command, name in _ENVIRONMENT.findall(meaning):
            if rf"\begin{{{name}}}" in meaning and rf"\end{{{name}}}" in meaning:
                if command == "begin" and (kind := self._kind(name)):
                    self.unit(kind, start, end, call_end)
            elif command == "begin":
                self.blocks.enter(name, self._kind(name), self.source.span(start, end))
            else:
                self.blocks.leave(name, self.source.span(start, end))

    # Titles and directives

    def aside(self, start: int, end: int) -> tuple[Prose | Formula, ...]:
        """The blocks of a stretch of text, kept out of the document's own."""
        outer = self.blocks, self.limit, self.in_aside
        self.blocks, self.limit, self.in_aside = Blocks(), end, True
        self.scan(start)
        found = self.blocks.finish()
        self.blocks, self.limit, self.in_aside = outer
        return tuple(block for block in found if isinstance(block, Prose | Formula))

    def heading(self, level: int, title: tuple[int, int], start: int, end: int, label: str = "") -> int:
        if self.in_aside:
            return title[0] if title[0] > start else end
        blocks = self.aside(*title)
        words = "".join(each.text if isinstance(each, Prose) else f"${joined(each.tokens)}$" for each in blocks)
        self.add(Heading(" ".join(f"{label} {words}".split()), level, self.source.span(start, end)))
        formulas = [block for block in blocks if isinstance(block, Formula)]
        if any(token.text in ("=", r"\in") for formula in formulas for token in formula.tokens):
            for block in blocks:  # a title that states something is also read as text
                if isinstance(block, Prose):
                    self.blocks.write(block.text, block.span)
                else:
                    self.blocks.add(block)
            self.write(PARAGRAPH, end, end)
        return end

    def comment(self, content: tuple[int, int], start: int, end: int) -> int:
        found = _DIRECTIVE.match(self.text, *content)
        if found and not self.in_aside:
            span = self.source.span(start, end)
            if found.lastindex:
                self.add(Directive("skip" if found[1] else "resume", (), span))
            else:
                length = len(self.flow)
                blocks = self.aside(found.end(), content[1])
                del self.flow[length:]
                self.add(Directive("assume", blocks, span))
        return end

    # TeX in prose

    def include_text(self, request: preamble.Request, start: int, end: int) -> int:
        self.blocks.end_prose()
        if not self.in_aside and (problem := self.include(request, False)):
            self.add(Formula((), True, self.source.span(start, end), problem))
        else:
            self.mark(flow.INCLUDED, start, end)
        return end

    def _load(self, command: str, start: int, end: int) -> int:
        requests, end = preamble.requests(self.source, command, end)
        for request in requests:
            # Markdown shows LaTeX's includes only in print, where they mostly bring macros.
            if request.suffix == ".tex" and self.source.has_comments and command != r"\InputIfFileExists":
                self.include_text(request, start, end)
            else:
                self.include(request, True)
        return end

    def marked_command(self, name: str, start: int, end: int) -> int:
        """Handle a command, and put its mark in the flow before all that it gives."""
        first = len(self.flow)
        after = self.command(name, start, end)
        if name in (r"\begin", r"\end"):
            [(name_start, name_end)], end = self.source.arguments(end, "g")
            name += "{" + self.text[name_start : min(name_end, name_start + 60)].strip() + "}"
        last = self.flow[-1] if len(self.flow) == first + 1 else None
        if isinstance(last, Formula | Markup) and last.span == self.source.span(start, after):
            return after  # it opened a formula
        signature, meaning = self._signature(name)
        if signature is None and (name in DEFINERS or name in preamble.LOADERS or name == r"\iffalse"):
            name = flow.HIDDEN
        ranges, end = self.source.arguments(end, (signature or "").lower())
        for kind, argument in zip(signature or "", ranges, strict=True):
            if kind.isupper() and argument[0] < argument[1] < after and not self.in_aside:
                self._read_for_show(*argument, since=first)
        spans = tuple(self.source.span(*each) for each in ranges)
        self.flow.insert(first, Markup(name, self.source.span(start, max(end, after)), spans, meaning))
        return after

    def _signature(self, name: str) -> tuple[str | None, str | None]:
        """The arguments of a command, if they are known, and its meaning if it is the author's."""
        if name in self.macros.table and (name not in flow.SIGNATURES or name in commands.EXAM_ITEMS):
            return self.macros.table[name].signature, self.macros.preview(name)
        return flow.SIGNATURES.get(name, flow.ENVIRONMENT_SIGNATURE if name.startswith(r"\begin{") else None), None

    def _read_for_show(self, start: int, end: int, *, since: int) -> None:
        """Add an argument to the flow, unless it is there. One that defines a macro is left, lest it sway a check."""
        is_read = any(each.span.start >= self.source.offset + start for each in self.flow[since:])
        if not is_read and not any(name in DEFINERS for name in _COMMAND.findall(self.text, start, end)):
            self.aside(start, end)

    def command(self, name: str, start: int, end: int) -> int:
        if name in (r"\(", r"\["):
            return self.open_formula(name, start, end)
        if name in (r"\begin", r"\end"):
            [(first, last)], end = self.source.arguments(end, "g")
            return self.environment(name, self.text[first : min(last, first + 60)].strip(), start, end)
        if definition_end := preamble.take_definition(self.source, self.macros, name, start, end):
            return definition_end
        if name in preamble.LOADERS:
            return self._load(name, start, end)
        if name in commands.STRUCK_OUT and name not in self.macros.table:
            return self.source.arguments(end, "og")[1]
        if name == r"\item" or (name in commands.EXAM_ITEMS and self._is_exam_item(name)):
            return self._item(name, start, end)
        if name == r"\frame" and (after := self.source.arguments(end, "<og")[1]) > end:
            self.unit("frame", start, end, after)
            return self.write(PARAGRAPH, start, self.source.arguments(end, "<o")[1])
        if name in commands.SECTION_LEVELS:
            [*_, title], after = self.source.arguments(end, "<sog")
            if title[0] < after:
                return self.heading(commands.SECTION_LEVELS[name], title, start, after)
        if name in commands.HIDDEN_ARGUMENTS:
            after = self.source.arguments(end, commands.HIDDEN_ARGUMENTS[name])[1]
            return end if self.text.find(PARAGRAPH, end, after) >= 0 else after  # a brace was forgotten
        if self._maths_signature(name) is not None:
            return self.symbol(start, end)
        if name in self.macros.table:
            return self._macro(name, start, end)
        if name in commands.ACCENTS and (letter := _ACCENTED.match(self.text, end, self.limit)):
            return self.write(letter[letter.lastindex or 0] + commands.ACCENTS[name], start, letter.end())
        if name == "\\\\" and self.text.startswith("[", end):
            [(first, last)], after = self.source.arguments(end, "o")
            end = end if "$" in self.text[first:last] else after
        return self.write(commands.TEXT.get(name, ""), start, end)

    def _is_exam_item(self, name: str) -> bool:
        return name not in self.macros.table and (name == r"\question" or self.blocks.in_numbered_list())

    def environment(self, command: str, name: str, start: int, end: int) -> int:
        whole = f"{command}{{{name}}}"
        if OPENER.fullmatch(whole):
            return self.open_formula(whole, start, end)
        if whole in self.macros.table and OPENER.match(self._meaning(whole)):
            return self._macro(whole, start, end)
        if command == r"\begin" and commands.NOT_PROSE.fullmatch(name):
            return self.skip_past(re.compile(re.escape(closer_of(whole))), end)
        if command == r"\end":
            self.write(PARAGRAPH, start, end)
            self.blocks.leave(name, self.source.span(start, end))
            return end
        self.blocks.enter(name, self._kind(name), self.source.span(start, end))
        if name == "frame":
            [*_, title], after = self.source.arguments(end, "<oog")
            if title[0] < title[1] and "\n" not in self.text[end:after]:
                return self.heading(commands.SECTION_LEVELS[r"\frametitle"], title, start, after)
            return self.write(PARAGRAPH, start, self.source.arguments(end, "<oo")[1])
        if commands.STATEMENT.fullmatch(name):
            [title], end = self.source.arguments(end, "o")
            return self.heading(commands.STATEMENT_LEVEL, title, start, end, name.rstrip("*").capitalize())
        end = self.source.arguments(end, commands.ENVIRONMENT_ARGUMENTS.get(name, ""))[1]
        return self.write(PARAGRAPH, start, end)

    def _macro(self, name: str, start: int, end: int) -> int:
        """A macro of the author's, in prose: it may open a formula, hold some, start a section, or stand for words."""
        preview = self.macros.preview(name)
        meaning = preview.replace(" ", "")
        arguments, call_end = self.source.arguments(end, self.macros.table[name].signature)
        if opening := OPENER.search(meaning):
            if closer_of(opening[0]) not in meaning[opening.end() :]:
                return self.open_formula(opening[0], start, call_end)
            return self._macro_with_formulas(start, call_end)
        if any(f"{each}{{#}}" in meaning for each in commands.STRUCK_OUT) and meaning.count("#") == 1:
            return call_end
        self._macro_units(meaning, start, end, call_end)
        if meaning.startswith(r"\item") and self.blocks.in_numbered_list():
            self.item(start, end)
        section = next((each for each in _COMMAND.findall(preview) if each in commands.SECTION_LEVELS), None)
        if section and len(arguments) < 2:
            title = arguments[0] if arguments else (call_end, call_end)
            return self.heading(commands.SECTION_LEVELS[section], title, start, call_end, _words(preview))
        # Arguments are read in place, as they may hold whole paragraphs.
        return end if "#" in preview else self.write(_words(preview), start, call_end)

    def _macro_with_formulas(self, start: int, end: int) -> int:
        try:
            tokens = self.macros.expand(self.tokens(start, end))
        except MacroError as error:
            return self.formula((), start, end, display=True, problem=str(error))
        for opener, piece in split_at_formulas(tokens):
            if opener:
                self.add(Formula(trimmed(piece), is_display(opener), self.source.span(start, end)))
            else:
                self.write("".join(token.text for token in piece if not _MARKUP.match(token.text)), start, end)
        return end


def _words(preview: str) -> str:
    return _MARKUP.sub("", _ENVIRONMENT.sub(" ", preview.replace("begin {", "begin{").replace("end {", "end{")))
