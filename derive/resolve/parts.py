"""What a sentence says of the rows, columns or entries of an array."""

import re
from collections.abc import Iterator
from typing import Literal

from derive.resolve import lexicon, stance
from derive.resolve.declarations import listed_names
from derive.resolve.hypotheses import HasFact, HasTrait, Holds, Proposition
from derive.resolve.names import Name, name_of
from derive.resolve.sentences import Sentence
from derive.syntax.tree import Node

_ITEM, _COPULA = r"§\d+", lexicon.words("grammar", "copula")
_FILL = rf"(?:\s|{lexicon.words('grammar', 'article')}|{_COPULA}|given by|equal to|de)*"
_ROWS, _COLUMNS, _LINE, _ENTRY = (lexicon.words("measures", entry) for entry in ("rows", "columns", "line", "entry"))
_ALL_LINES = re.compile(rf"({_ROWS}|{_COLUMNS}) (?:of|de) *({_ITEM}) *{_COPULA}{_FILL}({_ITEM}|[\w ]+)", re.I)
_ONE_PART = re.compile(
    rf"({_ITEM}) *{_COPULA}[^§,;]{{0,12}}(?:{_ITEM}[ -]*)?\w* *(?:({_LINE})|{_ENTRY}) (?:of|de) *({_ITEM})", re.I
)


def holds(name: Name, value: Node, way: Literal["rows", "columns"]) -> Iterator[Proposition]:
    """That the array holds the family which `value` writes, if it writes one."""
    members = listed_names(value.args[0] if value.kind in ("transpose", "prime") else value)
    if members and members[0].indices:
        yield Holds(name, members[0], way)


def said_of_parts(sentence: Sentence, nodes: list[Node | None], placed: set[int]) -> Iterator[tuple[Proposition, int]]:
    """Each statement, with the formula that it is about. `placed` gains the starts of the properties that were read."""
    yield from _of_one_part(sentence, nodes)
    yield from _of_all_lines(sentence, nodes, placed)


def _of_one_part(sentence: Sentence, nodes: list[Node | None]) -> Iterator[tuple[Proposition, int]]:
    """As in "$a_i$ is the i-th column of $A$" and "$a_{ij}$ are the entries of $A^{-1}$"."""
    for found in _ONE_PART.finditer(sentence.text):
        own, at = int(found[1][1:]), int(found[3][1:])
        member, whole = nodes[own], nodes[at]
        if member is None or whole is None or stance.is_denied(sentence.text[: found.end()]):
            continue
        array = name_of(whole)
        if array and found[2]:
            way: Literal["rows", "columns"] = "rows" if found[2].lower() in ("row", "ligne") else "columns"
            yield from ((says, at) for says in holds(array, member, way))
        if (part := name_of(member)) and not (array and array.letter.lower() == part.letter.lower()):
            yield HasTrait(part, "of another array"), own


def _of_all_lines(sentence: Sentence, nodes: list[Node | None], placed: set[int]) -> Iterator[tuple[Proposition, int]]:
    """As in "the rows of $X$ are $x_i^T$" and "the columns of $Q$ are orthonormal"."""
    for found in _ALL_LINES.finditer(sentence.text):
        at = int(found[2][1:])
        subject = nodes[at]
        name = name_of(subject) if subject else None
        are_rows = lexicon.pattern("measures", "rows").match(found[1]) is not None
        if name is None or lexicon.pattern("grammar", "unasserted").search(sentence.text[: found.end()]):
            continue
        if found[3][0] == "§" and (value := nodes[int(found[3][1:])]):
            yield from ((says, at) for says in holds(name, value, "rows" if are_rows else "columns"))
        elif not are_rows and lexicon.pattern("facts", "centred").match(found[3]):
            placed.add(found.start(3))
            yield HasFact(name, "centred"), at
        elif re.match(r"orthonorm", found[3], re.IGNORECASE):
            placed.add(found.start(3))
            yield HasFact(name, "orthonormal rows" if are_rows else "orthonormal columns"), at
        elif re.match(r"lin\w+ ind[eé]pend", found[3], re.IGNORECASE):
            yield HasFact(name, "full row rank" if are_rows else "full column rank"), at
