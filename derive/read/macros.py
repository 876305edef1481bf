"""A document's macros, and their expansion within fixed limits."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise

from derive import messages
from derive.errors import InputError
from derive.read import known, limits
from derive.read.conditionals import EXPANDERS, by_mode
from derive.read.definitions import DEFINERS, TRUE, Macro, MacroParameter, Table
from derive.read.document import Token
from derive.read.pending import MacroError, Pending, TokenQueue, spelt, texts
from derive.read.tokens import tokenize

# Authors redefine these for their looks. Their meaning stays.
_STRUCTURAL = re.compile(r"\\(?:begin|end|left|right|[\\\[\]()]|label|tag|eqref|text|frac|sum|prod|sqrt|ensuremath)")
_SILENT = (r"\xspace", r"\protect", r"\relax", r"\global", r"\long", r"\noexpand", r"\nonscript")
# A macro that draws its own sign says less by its expansion than by its name.
_DRAWING = re.compile(
    r"\\(?:mathpalette|setbox|sbox|ooalign|[hi]align|vbox|vcenter|mathaccent|mathchar|futurelet|tikz|catcode|[A-Za-z]*@.*)"
)
_REQUIRE, _IF_MATHS = r"\require", r"\ifmmode"
_ENSURE_MATH = r"\ensuremath"


class Macros:
    def __init__(self) -> None:
        self.table = {name: Macro(()) for name in _SILENT} | {_ENSURE_MATH: Macro((0,), (MacroParameter(),))}
        self._active = {*self.table, *DEFINERS, *EXPANDERS, _REQUIRE, _IF_MATHS}
        self.packages: list[str] = []  # those of derive's own that were loaded
        self._previews: dict[str, str] = {}
        self._spent = 0

    def adopt(self, table: Table) -> None:
        for name, macro in table.items():
            if name.startswith("\\") and not _STRUCTURAL.fullmatch(name) and name not in DEFINERS:
                self.table[name] = macro
                self._active.add(name.partition("{")[0])
        self._previews.clear()

    @contextmanager
    def separate_budget(self) -> Iterator[None]:
        """Within this, expansion has a tenth of a document's limit, and is not counted against the document."""
        spent, self._spent = self._spent, limits.DOCUMENT_EXPANSION * 9 // 10
        try:
            yield
        finally:
            self._spent = spent

    def load_package(self, name: str) -> bool:
        """Take derive's own definitions for a package, and say whether it has any. The author's stay."""
        if name in known.package_names() and name not in self.packages:
            self.packages.append(name)
            self.adopt({key: macro for key, macro in package_table(name).items() if key not in self.table})
        return name in self.packages

    def makes_definitions(self, name: str, depth: int = 2) -> bool:
        """Whether this is a macro whose job is to define others, from its arguments."""
        macro = self.table.get(name)
        if macro is None or not macro.parameters:
            return False
        self._spend(len(macro.body) // 4)
        if not macro.commands.isdisjoint(DEFINERS):
            return r"\csname" in macro.commands or _names_argument(macro.body)
        return depth > 0 and any(self.makes_definitions(each, depth - 1) for each in macro.commands - {name})

    def expand(self, tokens: Sequence[Token], *, in_prose: bool = False) -> Sequence[Token]:
        """Carry out the definitions and calls in `tokens`. In prose, `\\ensuremath` stays, as it starts a formula."""
        if self._active.isdisjoint([token.text for token in tokens]):
            return tokens
        queue = TokenQueue(tokens)
        expanded: list[Token] = []
        allowed = self._spent + limits.FORMULA_EXPANSION + 10 * len(tokens)
        while queue.stack:
            token, depth = queue.stack.pop()
            name = token.text
            if name not in self._active or (in_prose and name == _ENSURE_MATH):
                expanded.append(token)
                continue
            queue.end = token.end
            if name in DEFINERS:
                self.adopt(DEFINERS[name][0](queue, self.table))
                continue
            if name == _REQUIRE:
                self.load_package(spelt(queue.argument()))
                continue
            if name in EXPANDERS or name == _IF_MATHS:
                choice = (
                    by_mode(queue, self.table, in_prose=in_prose)
                    if name == _IF_MATHS
                    else EXPANDERS[name](queue, self.table)
                )
                if choice is None:
                    expanded.append(token)
                queue.push(choice or [])
                self._charge(0, queue, allowed)
                continue
            if name in (r"\begin", r"\end"):
                name = self._environment(name, queue)
            macro = self.table.get(name)
            if macro is None or self._draws(macro) or self._only_loads_font(name, macro):
                expanded.append(token)
            elif macro.primitive:
                expanded.append(token._replace(text=str(macro.body[0])))
            elif depth >= limits.MACRO_DEPTH:
                raise MacroError(messages.MACRO_TOO_DEEP.format(name, limits.MACRO_DEPTH))
            else:
                self._call(macro, token, depth + 1, queue, allowed)
        return expanded

    def preview(self, name: str) -> str:
        """What a macro expands to, with `#` for each required argument. Empty if it cannot be expanded."""
        if name not in self._previews:
            macro = self.table[name]
            stand_ins = [("#",) if each.default is None else each.default for each in macro.parameters]
            pieces = (stand_ins[item] if isinstance(item, int) else (item,) for item in macro.body)
            body = [Token(text, 0, 0) for piece in pieces for text in piece]
            try:
                expanded = body if macro.primitive else self.expand(body, in_prose=True)
            except MacroError:
                expanded = []
            # The space keeps a command's name apart from a letter that follows it.
            self._previews[name] = "".join(text + " " * (text[1:].isalpha()) for text, _, _ in expanded).strip()
        self._spend((len(self._previews[name]) + len(self.table[name].body)) // 4)
        return self._previews[name]

    def _draws(self, macro: Macro) -> bool:
        return any(_DRAWING.fullmatch(name) and name not in self._active for name in macro.commands)

    def _only_loads_font(self, name: str, macro: Macro) -> bool:
        """Whether a standard alphabet was given a typeface that is declared in a way that is not read."""
        standard = known.standard_commands()
        return name.startswith(r"\math") and name in standard and bool(macro.commands - standard - self._active)

    def _environment(self, command: str, queue: TokenQueue) -> str:
        """The name under which the author defined this `\\begin` or `\\end`. Its group is taken only if they did."""
        ahead = texts(queue.stack[:-40:-1])
        length = ahead.index("}") + 1 if "}" in ahead else 0
        name = command + "".join(ahead[:length]).lstrip()
        if name in self.table and not self._draws(self.table[name]):
            queue.argument()
        return name

    def _spend(self, tokens: int) -> None:
        self._spent += tokens
        if self._spent > limits.DOCUMENT_EXPANSION:
            raise InputError(f"macros expand past the limit of {limits.DOCUMENT_EXPANSION:,} tokens a document")

    def _charge(self, size: int, queue: TokenQueue, allowed: int) -> None:
        """Pay for `size` new tokens, and for the searching since the last payment."""
        self._spend(queue.looked_at // 4 + 1)
        queue.looked_at = 0
        if self._spent + size > allowed:
            raise MacroError(messages.MACRO_TOO_LONG.format(f"{limits.FORMULA_EXPANSION:,}"))
        self._spend(size)

    def _call(self, macro: Macro, call: Token, depth: int, queue: TokenQueue, allowed: int) -> None:
        if macro.starred:
            queue.accept("*")
        if not all(queue.accept(text) for text in macro.prefix):
            raise MacroError(messages.MACRO_MISUSED.format(call.text))
        found = _arguments(macro.parameters, queue)

        def own(text: str) -> Pending:
            return Token(text, call.start, queue.end), depth

        arguments = [
            [own(text) for text in parameter.default or ()] if argument is None else argument
            for parameter, argument in zip(macro.parameters, found, strict=True)
        ]
        size = sum(len(arguments[item]) if isinstance(item, int) else 1 for item in macro.body)
        queue.looked_at += len(macro.body)
        self._charge(size, queue, allowed)
        for item in reversed(macro.body):
            if isinstance(item, int):
                queue.stack.extend(reversed(arguments[item]))
            else:
                queue.stack.append(own(item))


@cache
def package_table(name: str) -> Table:
    """The macros of a package among `known.package_names`."""
    macros = Macros()
    built_in = set(macros.table)
    macros.expand(tokenize(known.package_source(name)))
    return {key: macro for key, macro in macros.table.items() if key not in built_in}


def _names_argument(body: tuple[str | int, ...]) -> bool:
    """Whether a definition within `body` takes its name from an argument."""
    bare = [item for item in body if item not in ("{", " ", "*")]
    return any(item in DEFINERS and isinstance(following, int) for item, following in pairwise(bare))


def _arguments(parameters: Sequence[MacroParameter], queue: TokenQueue) -> list[list[Pending] | None]:
    found: list[list[Pending] | None] = []
    for at, parameter in enumerate(parameters):
        found.append(_argument(parameter, queue))
        if at and parameter.kind == parameters[at - 1].kind == "script" and found[-2] is None:  # in either order
            found[-2] = _argument(parameters[at - 1], queue)
    return found


def _argument(parameter: MacroParameter, queue: TokenQueue) -> list[Pending] | None:
    if parameter.kind == "flag":
        return [(Token(TRUE, queue.end, queue.end), 0)] if queue.accept(parameter.opener) else None
    if parameter.kind == "script":
        return queue.argument() if queue.accept(parameter.opener) else None
    if parameter.kind == "adjacent" and queue.comes_next(" "):
        return None
    if parameter.default is not None:
        return queue.option(parameter.opener, parameter.closer)
    return queue.until(parameter.closer) if parameter.closer else queue.argument()
