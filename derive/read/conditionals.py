"""The commands by which macros choose between texts, build names and repeat.

Each takes its arguments from the queue and returns what replaces it, or None if it cannot be decided. The command then
stays in the formula, unread.
"""

import re
import string
from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType

from derive import messages
from derive.read.definitions import FALSE, NO_VALUE, Table
from derive.read.document import Token
from derive.read.known import standard_commands
from derive.read.pending import MacroError, Pending, TokenQueue, spelt, texts

Expander = Callable[[TokenQueue, Table], list[Pending] | None]
Test = Callable[[TokenQueue, Table], bool | None]

_EMPTY = (r"\empty", r"\@empty")
_UNDEFINED = (r"\undefined", r"\@undefined")
_PRIMITIVE_IF = re.compile(r"\\if(?:x|num|dim|odd|case|cat|[mhv]mode|inner|defined|csname|true|false)?")
_LETTER_RANGE = re.compile(r"([A-Za-z]),\.\.\.,([A-Za-z])")


def _branches(test: Test, outcomes: str, queue: TokenQueue, known: Table) -> list[Pending] | None:
    """A test followed by a group for each of `outcomes`, which are T and F."""
    holds = test(queue, known)
    if holds is None:
        return None
    return {outcome: queue.argument() for outcome in outcomes}.get("T" if holds else "F", [])


def _until_fi(test: Test, queue: TokenQueue, known: Table) -> list[Pending] | None:
    """A test followed by `... \\else ... \\fi`."""
    holds = test(queue, known)
    if holds is None:
        return None
    branches: list[list[Pending]] = [[]]
    depth = 0
    while (text := (pending := queue.take())[0].text) != r"\fi" or depth:
        queue.looked_at += 1
        depth += bool(_PRIMITIVE_IF.fullmatch(text)) - (text == r"\fi")
        if text == r"\else" and not depth:
            branches.append([])
        else:
            branches[-1].append(pending)
    return [*branches, []][not holds]


def _is_defined(name: str, known: Table) -> bool:
    return name in known or name in standard_commands()


def _is_blank(queue: TokenQueue, known: Table) -> bool:
    return not spelt(queue.argument())


def _are_equal(queue: TokenQueue, known: Table) -> bool | None:
    first, second = (texts(queue.argument()) for _ in range(2))
    if first != second and any(text in known for text in first + second):
        return None  # they may be equal once expanded
    return [text for text in first if text not in _EMPTY] == [text for text in second if text not in _EMPTY]


def _contains(queue: TokenQueue, known: Table) -> bool:
    whole, part = ("\0" + "\0".join(texts(queue.argument())) + "\0" for _ in range(2))
    return part in whole


def _ifthen_test(queue: TokenQueue, known: Table) -> bool | None:
    test = TokenQueue(token for token, _ in queue.argument())
    match test.token()[0].text:
        case r"\equal":
            holds = _are_equal(test, known)
        case r"\isempty":
            holds = _is_blank(test, known)
        case r"\isundefined":
            holds = not _is_defined(spelt(test.argument()), known)
        case _:
            return None
    return None if spelt(test.stack) else holds


def _same_meaning(queue: TokenQueue, known: Table) -> bool:
    def meaning(name: str) -> object:
        if name in _EMPTY or (name != r"\relax" and name in known):
            return known[name].body if name in known else ()
        return None if name in _UNDEFINED or (name[1:].isalpha() and not _is_defined(name, known)) else name

    return meaning(queue.token()[0].text) == meaning(queue.token()[0].text)


def _nothing_between(queue: TokenQueue, known: Table) -> bool | None:
    """The idiom `\\if\\relax\\detokenize{#1}\\relax`, the only use of `\\if` that is decided."""
    if not (queue.accept(r"\relax") and queue.accept(r"\detokenize")):
        return None
    blank = _is_blank(queue, known)
    return blank if queue.accept(r"\relax") else None


def _if_star(queue: TokenQueue, known: Table) -> list[Pending]:
    starred, plain = queue.argument(), queue.argument()
    return starred if queue.accept("*") else plain


def _if_next(queue: TokenQueue, known: Table) -> list[Pending]:
    wanted, present, absent = spelt(queue.argument()), queue.argument(), queue.argument()
    return present if queue.comes_next("{" if wanted == r"\bgroup" else wanted) else absent


def _built_name(queue: TokenQueue, known: Table) -> list[Pending]:
    letters = queue.until(r"\endcsname")
    if not letters:
        raise MacroError(messages.MACRO_WITHOUT_NAME)
    name = "\\" + spelt(letters).replace(" ", "")
    return [(Token(name, letters[0][0].start, queue.end), max(depth for _, depth in letters))]


def _expand_after(queue: TokenQueue, known: Table) -> list[Pending]:
    """Only a name that is being built is expanded early, which is all that a definition needs."""
    first = queue.token()
    return [first, *_built_name(queue, known)] if queue.accept(r"\csname") else [first]


def _for_each(queue: TokenQueue, known: Table) -> list[Pending] | None:
    variable = queue.token()[0].text
    if not (queue.accept("i") and queue.accept("n")):
        return None
    listed, body = spelt(queue.argument()).replace(" ", ""), queue.argument()
    letters = string.ascii_letters
    listed = _LETTER_RANGE.sub(
        lambda ends: ",".join(letters[letters.find(ends[1]) : letters.find(ends[2]) + 1]), listed
    )
    if "..." in listed or len(listed) * len(body) > 20_000:
        return None
    return [
        (token._replace(text=text), depth)
        for item in listed.split(",")
        for token, depth in body
        for text in (re.findall(r"\\[A-Za-z]+|.", item) if token.text == variable else [token.text])
    ]


def by_mode(queue: TokenQueue, known: Table, *, in_prose: bool) -> list[Pending] | None:
    """`\\ifmmode`."""
    return _until_fi(lambda *_: not in_prose, queue, known)


_XPARSE_TESTS: Mapping[str, Test] = {
    r"\IfValue": lambda queue, _: spelt(queue.argument()) != NO_VALUE,
    r"\IfNoValue": lambda queue, _: spelt(queue.argument()) == NO_VALUE,
    r"\IfBoolean": lambda queue, _: spelt(queue.argument()) != FALSE,
    r"\IfBlank": _is_blank,
}
EXPANDERS: Mapping[str, Expander] = MappingProxyType(
    {name + end: partial(_branches, test, end) for name, test in _XPARSE_TESTS.items() for end in ("TF", "T", "F")}
    | {name: partial(_branches, _is_blank, "TF") for name in (r"\ifblank", r"\ifstrempty", r"\@ifmtarg")}
    | {name: partial(_branches, _are_equal, "TF") for name in (r"\ifstrequal", r"\IfStrEq")}
    | {name: partial(_until_fi, lambda *_: False) for name in (r"\iffalse", r"\ifinner", r"\ifhmode", r"\ifvmode")}
    | {
        r"\notblank": partial(_branches, _is_blank, "FT"),
        r"\IfSubStr": partial(_branches, _contains, "TF"),
        r"\ifthenelse": partial(_branches, _ifthen_test, "TF"),
        r"\ifx": partial(_until_fi, _same_meaning),
        r"\if": partial(_until_fi, _nothing_between),
        r"\ifdefined": partial(_until_fi, lambda queue, known: _is_defined(queue.token()[0].text, known)),
        r"\iftrue": partial(_until_fi, lambda *_: True),
        r"\@ifstar": _if_star,
        r"\@ifnextchar": _if_next,
        r"\mathchoice": lambda queue, _: [queue.argument() for _ in range(4)][0],  # noqa: RUF015 (all four are taken)
        r"\csname": _built_name,
        r"\expandafter": _expand_after,
        r"\foreach": _for_each,
    }
)
