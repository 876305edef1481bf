"""The commands that define macros, each read from a queue of tokens."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from derive.read.document import Token

Pending = tuple[Token, int]  # a token, and how many macro calls deep it was produced


class MacroError(Exception):
    """A macro that cannot be defined or expanded. The message becomes the formula's `problem`."""


class TokenQueue:
    """Tokens yet to be read, onto the front of which a macro puts its expansion."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.stack: list[Pending] = [(token, 0) for token in tokens][::-1]
        self.end = 0  # where the last token that was taken ends

    def take(self) -> Pending:
        if not self.stack:
            raise MacroError("a macro lacks an argument, or a closing brace")
        pending = self.stack.pop()
        self.end = max(self.end, pending[0].end)
        return pending

    def accept(self, text: str) -> bool:
        """Take `text`, and any space before it, if it comes next."""
        ahead = [token.text for token, _ in self.stack[:-3:-1]]
        count = 1 if ahead[:1] == [text] else 2 if ahead == [" ", text] else 0
        for _ in range(count):
            self.take()
        return count > 0

    def until(self, closer: str) -> list[Pending]:
        """Everything up to `closer`, which is taken too. One inside braces does not count."""
        taken: list[Pending] = []
        depth = 0
        while (text := (pending := self.take())[0].text) != closer or depth:
            depth += (text == "{") - (text == "}")
            taken.append(pending)
        return taken

    def argument(self) -> list[Pending]:
        while (pending := self.take())[0].text == " ":
            pass
        return self.until("}") if pending[0].text == "{" else [pending]

    def option(self) -> list[Pending] | None:
        return self.until("]") if self.accept("[") else None


@dataclass(frozen=True)
class Parameter:
    default: tuple[str, ...] | None = None  # present if the argument is optional, in square brackets
    closer: str | None = None  # the token that ends the argument, as in \def\pair#1,#2;{...}


@dataclass(frozen=True)
class Macro:
    body: tuple[str | int, ...]  # tokens, and the positions of arguments
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()  # tokens that must follow the name
    starred: bool = False  # whether a star may follow the name
    primitive: bool = False  # the body is TeX's own command, even if that name has been redefined since


Table = Mapping[str, Macro]
Definer = Callable[[TokenQueue, Table], Table]
_REQUIRED = Parameter()


def texts(pending: Iterable[Pending]) -> tuple[str, ...]:
    return tuple(token.text for token, _ in pending)


def _name(queue: TokenQueue) -> str:
    queue.accept("*")
    return "".join(texts(queue.argument())).strip()


def _body(pending: Iterable[Pending], arity: int) -> tuple[str | int, ...]:
    body: list[str | int] = []
    after_hash = False
    for text in texts(pending):
        if after_hash and len(text) == 1 and "1" <= text <= str(arity):
            body[-1] = int(text) - 1
        elif not (after_hash and text == "#"):  # a doubled # belongs to a definition within this one
            body.append(text)
        after_hash = text == "#" and not after_hash
    return tuple(body)


def _signature_and_body(queue: TokenQueue) -> Macro:
    count = "".join(texts(queue.option() or ())).strip() or "0"
    if len(count) != 1 or count not in "0123456789":
        raise MacroError("a macro takes from 0 to 9 arguments")
    parameters = [_REQUIRED] * int(count)
    if (default := queue.option()) is not None and parameters:
        parameters[0] = Parameter(default=texts(default))
    return Macro(_body(queue.argument(), len(parameters)), tuple(parameters))


def _new_command(queue: TokenQueue, known: Table) -> Table:
    name = _name(queue)
    return {name: _signature_and_body(queue)}


def _provide_command(queue: TokenQueue, known: Table) -> Table:
    return {name: macro for name, macro in _new_command(queue, known).items() if name not in known}


def _new_environment(queue: TokenQueue, known: Table) -> Table:
    name = _name(queue)
    opening = _signature_and_body(queue)
    return {rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": Macro(texts(queue.argument()))}


def _document_command(queue: TokenQueue, known: Table) -> Table:
    name = _name(queue)
    signature = TokenQueue(token for token, _ in queue.argument() if token.text not in " +")
    body = queue.argument()
    parameters = []
    while signature.stack:
        kind = signature.take()[0].text
        if kind not in "mO":
            return {}  # the rest need conditionals, so the name is better left unknown
        parameters.append(Parameter(default=texts(signature.argument())) if kind == "O" else _REQUIRED)
    return {name: Macro(_body(body, min(len(parameters), 9)), tuple(parameters))}


def _def(queue: TokenQueue, known: Table) -> Table:
    name = _name(queue)
    prefix, *markers = _split_at_hashes(text for text in texts(queue.until("{")) if text != " ")
    body = _body(queue.until("}"), min(len(markers), 9))
    if "@" in prefix or any(len(marker) > 2 for marker in markers):  # package internals
        return {}
    parameters = tuple(Parameter(closer=marker[1] if marker[1:] else None) for marker in markers)
    return {name: Macro(body, parameters, tuple(prefix))}


def _split_at_hashes(tokens: Iterable[str]) -> list[list[str]]:
    pieces: list[list[str]] = [[]]
    for text in tokens:
        if text == "#":
            pieces.append([])
        else:
            pieces[-1].append(text)
    return pieces


def _let(queue: TokenQueue, known: Table) -> Table:
    name = _name(queue)
    queue.accept("=")
    target = "".join(texts(queue.argument()))
    if target in (r"\relax", r"\undefined"):  # the idiom that frees a name for a new definition
        return {name: Macro((name,), primitive=True)}
    return {name: known.get(target) or Macro((target,), primitive=True)}


def _math_operator(queue: TokenQueue, known: Table) -> Table:
    name = _name(queue)
    return {name: Macro((r"\operatorname", "{", *texts(queue.argument()), "}"))}


def _paired_delimiter(queue: TokenQueue, known: Table) -> Table:
    name = _name(queue)
    left, right = texts(queue.argument()), texts(queue.argument())
    size = Parameter(default=())
    return {name: Macro((r"\left", *left, 1, r"\right", *right), (size, _REQUIRED), starred=True)}


def theorem_key(environment: str) -> str:
    """The name under which the table holds the title of an environment declared by `\\newtheorem`."""
    return rf"\newtheorem{{{environment}}}"


def _new_theorem(queue: TokenQueue, known: Table) -> Table:
    queue.option()
    name = _name(queue)
    queue.option()
    title = texts(queue.argument()) if queue.stack else ()
    queue.stack.clear()  # counters and styles
    return {theorem_key(name): Macro(title)}


# Each command's reader, and its arguments as `Source.arguments` finds them in running text.
DEFINERS: Mapping[str, tuple[Definer, str]] = MappingProxyType(
    {
        r"\newcommand": (_new_command, "smoom"),
        r"\renewcommand": (_new_command, "smoom"),
        r"\DeclareRobustCommand": (_new_command, "smoom"),
        r"\providecommand": (_provide_command, "smoom"),
        r"\newenvironment": (_new_environment, "smoomm"),
        r"\renewenvironment": (_new_environment, "smoomm"),
        r"\NewDocumentCommand": (_document_command, "mmm"),
        r"\RenewDocumentCommand": (_document_command, "mmm"),
        r"\DeclareDocumentCommand": (_document_command, "mmm"),
        r"\def": (_def, "mpm"),
        r"\gdef": (_def, "mpm"),
        r"\edef": (_def, "mpm"),
        r"\let": (_let, "m=m"),
        r"\DeclareMathOperator": (_math_operator, "smm"),
        r"\newtheorem": (_new_theorem, "sgogo"),
        r"\spnewtheorem": (_new_theorem, "sgogogg"),
        r"\newmdtheoremenv": (_new_theorem, "ogogo"),
        r"\newtcbtheorem": (_new_theorem, "ogggg"),
        r"\declaretheorem": (_new_theorem, "ogo"),
        r"\DeclarePairedDelimiter": (_paired_delimiter, "mmm"),
    }
)
