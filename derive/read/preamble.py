"""Macro definitions and the commands that load other files, as they stand in running text."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from derive.read.definitions import DEFINERS
from derive.read.macros import Macros
from derive.read.pending import MacroError
from derive.read.source import Source
from derive.read.tokens import tokenize, with_at_as_letter

INCLUDES = frozenset({r"\input", r"\include", r"\subfile", r"\subfileinclude", r"\InputIfFileExists"})
IMPORTS = frozenset({r"\import", r"\subimport", r"\inputfrom", r"\subinputfrom", r"\includefrom", r"\subincludefrom"})
# The name of the file that each of these loads, around the name that it is given.
_PACKAGES = {
    **dict.fromkeys((r"\usepackage", r"\RequirePackage", r"\require"), ("", ".sty")),
    **dict.fromkeys((r"\documentclass", r"\LoadClass"), ("", ".cls")),
    r"\usetheme": ("beamertheme", ".sty"),
}
LOADERS = INCLUDES | IMPORTS | set(_PACKAGES)

_LANDMARK = re.compile(r"\\begin\{(?P<code>[vV]erbatim|lstlisting|minted|comment)\}|\\[A-Za-z]++|\\.|%[^\n]*+")
_BUILT_NAME = re.compile(r"\s*+(\\[A-Za-z]++)\s*+\\csname[^\n]{1,80}?\\endcsname")
_LOOP = re.compile(r"\s*+\\[A-Za-z]++\s*+in")
_CONDITIONAL = re.compile(r"\\(?:if(?!f\b|thenelse)[a-z]*+|else|fi)(?![A-Za-z])")
_BARE_FILE_NAME = re.compile(r"[ \t]*+([\w./-]++)")
_COMMENT = re.compile(r"%[^\n]*+")


class Request(NamedTuple):
    """A file that a document asks for. `suffix` is ".tex" for text, and ".sty" or ".cls" for a package."""

    name: str
    suffix: str


def requests(source: Source, command: str, position: int) -> tuple[list[Request], int]:
    """The files named after one of `LOADERS`, which ends at `position`, and where its arguments end."""
    text = source.text
    if command in _PACKAGES:
        [_, (first, last)], end = source.arguments(position, "og")
        prefix, suffix = _PACKAGES[command]
        names = _COMMENT.sub("", text[first:last]).split(",")
        return [Request(prefix + name.strip(), suffix) for name in names if name.strip()], end
    ranges, end = source.arguments(position, "gg" if command in IMPORTS else "g")
    if end == position and (bare := _BARE_FILE_NAME.match(text, position)):
        ranges, end = [bare.span(1)], bare.end()
    name = "/".join(piece for first, last in ranges if (piece := text[first:last].strip().strip('"')))
    return [Request(name, ".tex")], end


def define(macros: Macros, latex: str) -> None:
    with suppress(MacroError):  # the name stays unknown, which each formula that uses it will report
        tokens = tokenize(latex)
        macros.expand(with_at_as_letter(tokens) if "@" in latex else tokens)


def take_definition(source: Source, macros: Macros, command: str, start: int, position: int) -> int | None:
    """If the command between `start` and `position` begins a definition, carry it out and return where it ends."""
    text = source.text
    if command in DEFINERS:
        end = source.arguments(position, DEFINERS[command][1])[1]
    elif command == r"\expandafter" and (built := _BUILT_NAME.match(text, position)) and built[1] in DEFINERS:
        end = source.arguments(built.end(), DEFINERS[built[1]][1].partition("m")[2])[1]
    elif command == r"\foreach" and (loop := _LOOP.match(text, position)):
        end = source.arguments(loop.end(), "gg")[1]
        if text.find(r"\csname", start, end) < 0:
            return None
    elif macros.makes_definitions(command):
        macro = macros.table[command]
        end = source.arguments(position, macro.signature)[1]
        if command in macro.commands:  # a loop over letters, which ends where its name comes again
            end = max(end, text.find(command, position, position + 500) + len(command))
    else:
        return None
    define(macros, text[start:end])
    return end


def false_branch_end(source: Source, start: int, limit: int) -> int:
    """Where the text after an `\\iffalse` is read again: at once, if nothing closes it."""
    depth = 1
    position = start
    while found := source.search(_CONDITIONAL, position, limit):
        position = found.end()
        depth += found[0].startswith(r"\if") - (found[0] == r"\fi")
        if depth == 0 or (depth == 1 and found[0] == r"\else"):
            return position
    return start


def take_definitions(source: Source, macros: Macros, load: Callable[[Request], object]) -> None:
    """Take the macros of a text that is not itself read. `load` is given each file that the text asks for."""
    position, limit = 0, len(source.text)
    while found := _LANDMARK.search(source.text, position):
        command, position = found[0], found.end()
        if found["code"]:
            closer = source.search(re.compile(rf"\\end\{{{found['code']}\}}"), position, limit)
            position = closer.end() if closer else position
        elif command == r"\iffalse":
            position = false_branch_end(source, position, limit)
        elif command in LOADERS:
            asked, position = requests(source, command, position)
            for request in asked:
                load(request)
        else:
            position = take_definition(source, macros, command, found.start(), position) or position
