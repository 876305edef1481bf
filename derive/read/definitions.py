"""The commands that define macros, each read from a queue of tokens."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from types import MappingProxyType
from typing import Literal

from derive import messages
from derive.read.document import Token
from derive.read.pending import MacroError, Pending, TokenQueue, spelt, texts

# What an optional argument and a flag stand for in a body, as in LaTeX's `\NewDocumentCommand`.
NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"


@dataclass(frozen=True)
class MacroParameter:
    """An argument is optional if it has a default. It then stands between `opener` and `closer`, or is a flag."""

    default: tuple[str, ...] | None = None
    opener: str = ""
    closer: str = ""  # of a required argument, the token that ends it, as in \def\pair#1,#2;{...}
    kind: Literal["text", "flag", "script", "adjacent"] = "text"  # "adjacent" may not follow a space


def optional(default: tuple[str, ...] = (NO_VALUE,)) -> MacroParameter:
    return MacroParameter(default, "[", "]")


@dataclass(frozen=True)
class Macro:
    body: tuple[str | int, ...]  # tokens, and the positions of arguments
    parameters: tuple[MacroParameter, ...] = ()
    prefix: tuple[str, ...] = ()  # tokens that must follow the name
    starred: bool = False  # whether a star may follow the name
    primitive: bool = False  # the body is TeX's own command, even if that name has been redefined since

    @property
    def signature(self) -> str:
        """The arguments, as `Source.arguments` finds them in running text."""
        letters = {"": "m", "[": "o", "{": "g", "*": "s"}
        return "s" * self.starred + "".join(letters.get(each.opener, "") for each in self.parameters)

    @cached_property
    def commands(self) -> frozenset[str]:
        return frozenset(item for item in self.body if isinstance(item, str) and item.startswith("\\"))


Table = Mapping[str, Macro]
Definer = Callable[[TokenQueue, Table], Table]
_REQUIRED = MacroParameter()


def _name(queue: TokenQueue) -> str:
    queue.accept("*")
    return spelt(queue.argument())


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


def _arity(queue: TokenQueue) -> int:
    count = spelt(queue.option() or ()) or "0"
    if len(count) != 1 or count not in "0123456789":
        raise MacroError(messages.MACRO_ARITY)
    return int(count)


def _signature_and_body(queue: TokenQueue) -> Macro:
    parameters = [_REQUIRED] * _arity(queue)
    if (default := queue.option()) is not None and parameters:
        parameters[0] = optional(texts(default))
    return Macro(_body(queue.argument(), len(parameters)), tuple(parameters))


def _new_command(queue: TokenQueue, known: Table) -> Table:
    name = _name(queue)
    return {name: _signature_and_body(queue)}


def _if_new(definer: Definer) -> Definer:
    return lambda queue, known: {name: macro for name, macro in definer(queue, known).items() if name not in known}


def _xargs_command(queue: TokenQueue, known: Table) -> Table:
    """`\\newcommandx{\\f}[2][1=a, 2=b]{...}`, where any argument may have a default."""
    name = _name(queue)
    parameters = [_REQUIRED] * _arity(queue)
    listed = queue.option() or []
    defaults = TokenQueue([*(token for token, _ in listed), Token(",", 0, 0)])
    while defaults.stack:
        entry = [text for text in texts(defaults.until(",")) if text != " "]
        key, value = entry[:1], entry[2:]
        if key and "1" <= key[0] <= str(len(parameters)):
            is_group = value[:1] == ["{"] and value[-1:] == ["}"] and "{" not in value[1:]
            parameters[int(key[0]) - 1] = optional(tuple(value[1:-1] if is_group else value))
    return {name: Macro(_body(queue.argument(), len(parameters)), tuple(parameters))}


def _new_environment(queue: TokenQueue, known: Table) -> Table:
    name = _name(queue)
    opening = _signature_and_body(queue)
    return {rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": Macro(texts(queue.argument()))}


def _environment_with_body(queue: TokenQueue, known: Table) -> Table:
    """`\\NewEnviron`, whose definition holds `\\BODY` where the content goes."""
    name, whole = _name(queue), _signature_and_body(queue)
    if whole.body.count(r"\BODY") != 1:
        return {}
    at = whole.body.index(r"\BODY")
    closing = tuple(item for item in whole.body[at + 1 :] if isinstance(item, str))
    return {rf"\begin{{{name}}}": Macro(whole.body[:at], whole.parameters), rf"\end{{{name}}}": Macro(closing)}


def _xparse_parameters(letters: list[Pending]) -> tuple[MacroParameter, ...] | None:
    """The arguments that a signature such as `s O{n} m` gives, or None if one of them is of a kind that is not read."""
    signature = TokenQueue(token for token, _ in letters if token.text != " ")
    parameters = []
    while signature.stack:
        signature.accept("+")
        adjacent = signature.accept("!")
        letter = signature.take()[0].text
        if letter == "m":
            parameters.append(_REQUIRED)
        elif letter == "u":
            parameters.append(MacroParameter(closer=spelt(signature.argument())))
        elif letter in ("s", "t"):
            parameters.append(
                MacroParameter((FALSE,), "*" if letter == "s" else spelt(signature.argument()), kind="flag")
            )
        elif letter == "e":
            parameters += [MacroParameter((NO_VALUE,), sign, kind="script") for sign in texts(signature.argument())]
        elif letter.lower() in ("o", "g", "d", "r"):
            brackets = {"o": "[]", "g": "{}"}.get(letter.lower()) or texts([signature.take(), signature.take()])
            default = texts(signature.argument()) if letter.isupper() else (NO_VALUE,)
            parameters.append(MacroParameter(default, brackets[0], brackets[1], "adjacent" if adjacent else "text"))
        else:
            return None
    return tuple(parameters)


def _document_command(queue: TokenQueue, known: Table) -> Table:
    name, parameters, body = _name(queue), _xparse_parameters(queue.argument()), queue.argument()
    return {} if parameters is None else {name: Macro(_body(body, min(len(parameters), 9)), parameters)}


def _document_environment(queue: TokenQueue, known: Table) -> Table:
    opening, closing = _document_command(queue, known), Macro(texts(queue.argument()))
    return {
        rf"{command}{{{name}}}": macro
        for name in opening
        for command, macro in ((r"\begin", opening[name]), (r"\end", closing))
    }


def _def(queue: TokenQueue, known: Table) -> Table:
    name = _name(queue)
    prefix, *markers = _split_at_hashes(text for text in texts(queue.until("{")) if text != " ")
    body = _body(queue.until("}"), min(len(markers), 9))
    if any(len(marker) > 2 for marker in markers):  # an argument that ends at several tokens
        return {}
    parameters = tuple(MacroParameter(closer=marker[1] if marker[1:] else "") for marker in markers)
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
    return {
        name: Macro((r"\left", *(left or "."), 1, r"\right", *(right or ".")), (optional(()), _REQUIRED), starred=True)
    }


def _paired_delimiter_with_body(queue: TokenQueue, known: Table, *, surrounded: bool = False) -> Table:
    """`\\DeclarePairedDelimiterX`, and with `surrounded`, the XPP form that has text before and after the brackets."""
    name, arity = _name(queue), _arity(queue)
    before = _body(queue.argument(), arity) if surrounded else ()
    left, right = texts(queue.argument()) or (".",), texts(queue.argument()) or (".",)
    after = _body(queue.argument(), arity) if surrounded else ()
    whole = (*before, r"\left", *left, *_body(queue.argument(), arity), r"\right", *right, *after)
    body = tuple(item + 1 if isinstance(item, int) else r"\middle" if item == r"\delimsize" else item for item in whole)
    return {name: Macro(body, (optional(()), *[_REQUIRED] * arity), starred=True)}


def theorem_key(environment: str) -> str:
    """The name under which the table holds the title of an environment declared by `\\newtheorem`."""
    return rf"\newtheorem{{{environment}}}"


def _new_theorem(queue: TokenQueue, known: Table) -> Table:
    queue.option()
    name = _name(queue)
    queue.option()
    return {theorem_key(name): Macro(texts(queue.option("{", "}") or ()))}


def _each(names: str, definer: Definer, signature: str) -> dict[str, tuple[Definer, str]]:
    return {f"\\{name}": (definer, signature) for name in names.split()}


# Each command's reader, and its arguments as `Source.arguments` finds them in running text.
DEFINERS: Mapping[str, tuple[Definer, str]] = MappingProxyType(
    _each("newcommand renewcommand DeclareRobustCommand newrobustcmd renewrobustcmd", _new_command, "smoom")
    | _each("providecommand providerobustcmd", _if_new(_new_command), "smoom")
    | _each("newcommandx renewcommandx DeclareRobustCommandx", _xargs_command, "smoom")
    | _each("newenvironment renewenvironment", _new_environment, "smoomm")
    | _each("NewEnviron RenewEnviron", _environment_with_body, "moom")
    | _each("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand", _document_command, "mmm")
    | _each("NewExpandableDocumentCommand", _document_command, "mmm")
    | _each("ProvideDocumentCommand", _if_new(_document_command), "mmm")
    | _each("NewDocumentEnvironment RenewDocumentEnvironment DeclareDocumentEnvironment", _document_environment, "mmmm")
    | _each("def gdef edef xdef", _def, "mpm")
    | _each("let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy", _let, "m=m")
    | _each("DeclareMathOperator", _math_operator, "smm")
    | _each("DeclarePairedDelimiter", _paired_delimiter, "mmm")
    | _each("DeclarePairedDelimiterX", _paired_delimiter_with_body, "mommm")
    | _each("DeclarePairedDelimiterXPP", partial(_paired_delimiter_with_body, surrounded=True), "mommmmm")
    | _each("newtheorem", _new_theorem, "sgogo")
    | _each("spnewtheorem", _new_theorem, "sgogogg")
    | _each("newmdtheoremenv", _new_theorem, "ogogo")
    | _each("newtcbtheorem", _new_theorem, "ogggg")
    | _each("declaretheorem", _new_theorem, "ogo")
)
