"""Splits a formula into chains and words, undoing the rows and columns that only lay it out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive import messages
from derive.read.document import Span, Token
from derive.syntax import spelling
from derive.syntax.brackets import depths
from derive.syntax.lexer import Lexeme, ParseError, is_words, lex
from derive.syntax.parser import parse
from derive.syntax.tree import Node

_LINKS = spelling.RELATIONS | spelling.ARROWS
_OPERATORS = frozenset({"+", "-", r"\cdot", r"\times", r"\odot", "/", r"\pm"})
_QUANTIFIERS = (r"\forall", r"\exists")
_SEPARATORS = frozenset(("\\\\", "&", ",", ";", ".", *_QUANTIFIERS))
_EQUATION_NUMBER = re.compile(r"[(\[](\d[\d.]*[a-z']?|\*+|[ivx]+|\\dagger)[)\]]")


@dataclass(frozen=True)
class Member:
    """One side of a relation: its tree, or why it has none."""

    sign: str  # the relation before it; empty for the first of a chain
    span: Span  # without the sign
    start: int  # of the sign
    node: Node | None
    problem: str = ""


@dataclass(frozen=True)
class Chain:
    """`a = b \\le c`. If its first member has a sign, it continues the chain before it."""

    members: tuple[Member, ...]
    arrow: str = ""
    arrow_start: int | None = None
    aside: bool = False  # a reason given beside a row, which is no step of the derivation

    @property
    def span(self) -> Span:
        return Span(self.members[0].start, self.members[-1].span.end)


@dataclass(frozen=True)
class Words:
    text: str
    aside: bool = False  # a comment on the row before, rather than a lead-in to what follows


def split(tokens: Sequence[Token]) -> list[Chain | Words]:
    try:
        lexemes = lex(tokens)
    except ParseError as error:
        return [unreadable(Span(tokens[0].start, tokens[-1].end), str(error))]
    if lexemes and not any(each.gap == 2 or each.text in _SEPARATORS or is_words(each.text) for each in lexemes):
        return list(_chains(lexemes))
    items: list[Chain | Words] = []
    for statement in _statements(_with_named_heads(lexemes)):
        items.extend([statement] if isinstance(statement, Words) else _chains(statement))
    return items


def unreadable(span: Span, problem: str) -> Chain:
    return Chain((Member("=", span, span.start, None, problem),))


def _with_named_heads(lexemes: list[Lexeme]) -> list[Lexeme]:
    """In `\\text{log odds} = ...`, the words are a name."""
    texts = [lexeme.text for lexeme in lexemes[:3]]
    words = re.findall(r"[^\W\d]+", texts[0][len(r"\text") :]) if texts and is_words(texts[0]) else []
    if (
        not 0 < len(words) <= 4
        or spelling.CONNECTIVES.intersection(words)
        or "=" not in texts[1:]
        or texts[1] not in "&="
    ):
        return lexemes
    return [lexemes[0]._replace(text=rf"\mathrm{{{''.join(words)}}}"), *lexemes[1:]]


def _depths(lexemes: Sequence[Lexeme]) -> list[int]:
    """How deep each lexeme lies. Round and square brackets that are never closed do not count."""
    return depths([lexeme.text for lexeme in lexemes])


def _has_link(piece: Sequence[Lexeme]) -> bool:
    return any(lexeme.text in _LINKS and not depth for lexeme, depth in zip(piece, _depths(piece), strict=True))


def _pieces(lexemes: Sequence[Lexeme]) -> Iterator[tuple[str, list[Lexeme]]]:
    """The stretches between row ends, column marks, wide spaces, commas and words, each with what came before it."""
    piece: list[Lexeme] = []
    separator, matrices = "\\\\", 0
    for lexeme, depth in zip(lexemes, _depths(lexemes), strict=True):
        text = lexeme.text
        matrices += text.startswith(r"\begin{") - (text == r"\end")
        if depth:
            if matrices or text not in ("&", "\\\\"):
                piece.append(lexeme)
            continue
        awaited = bool(piece) and (piece[-1].text in _OPERATORS or piece[-1].text in _LINKS)
        words = is_words(text) and not (awaited and piece[-1].text not in spelling.ARROWS)
        cuts = text in ("\\\\", "&", ",", ";", ".") or words
        if piece and (cuts or lexeme.gap == 2 or text in _QUANTIFIERS):
            yield separator, piece
            piece, separator = [], " "
        if words:
            yield separator, [lexeme]
            separator = "words"
        elif not cuts:
            piece.append(lexeme)
        elif text == "\\\\" or separator not in ("\\\\", ","):
            separator = text
    if piece:
        yield separator, piece


def _is_comment(piece: list[Lexeme], separator: str) -> bool:
    if separator == "\\\\" or piece[0].text not in ("(", "["):
        return False
    if _EQUATION_NUMBER.fullmatch("".join(lexeme.text for lexeme in piece)):
        return True
    if separator == "&" and not _has_link(piece):
        return True
    enclosed = all(_depths(piece)[1:-1])
    wordy = any(is_words(lexeme.text) for lexeme in piece) or (piece[1:2] and piece[1].text.startswith(r"\mathrm{"))
    return bool(wordy) or (enclosed and _has_link(piece[1:-1]))


def _statements(lexemes: Sequence[Lexeme]) -> list[list[Lexeme] | Words]:
    """Glue pieces into statements."""
    found: list[list[Lexeme] | Words] = []
    current: list[Lexeme] = []
    linked = in_comment = False
    pieces = list(_pieces(lexemes))
    for at, (separator, piece) in enumerate(pieces):
        first = piece[0].text
        new_row = separator == "\\\\"
        awaited = bool(current) and (current[-1].text in _OPERATORS or current[-1].text in _LINKS)
        in_comment &= not new_row
        if is_words(first) and len(piece) == 1 and not awaited:
            in_comment |= linked and not new_row and first[len(r"\text{") :].lstrip(" ,")[:1] in ("(", "[")
            in_comment |= linked and separator == "&"
            found.append(Words(first[len(r"\text{") : -1], aside=in_comment))
            continue
        if in_comment or (not awaited and current and _is_comment(piece, separator)):
            in_comment |= separator == "&"
            if any(lexeme.text == "=" for lexeme in piece):  # a reason that is given, but is no step
                found.append(Words("by assumption", aside=True))
            continue
        has_link = _has_link(piece)
        following = pieces[at + 1][1][0].text if at + 1 < len(pieces) else ""
        heads_chain = has_link or following in spelling.RELATIONS
        if awaited or first in _LINKS or (first in _OPERATORS and first != "-"):
            glue = not (separator == "words" and not new_row and first in _LINKS and not linked)
        elif first in _QUANTIFIERS or separator == "words":
            glue = False
        elif first == "-" and separator != ",":
            next_row = at + 1 < len(pieces) and pieces[at + 1][0] == "\\\\"
            glue = not linked or not heads_chain or (not has_link and next_row) or (new_row and piece[0].gap == 2)
        elif separator in (",", ";"):
            glue = not linked or not (heads_chain or _list_precedes_link(pieces, at, current))
            if glue and current:
                current.append(Lexeme(",", piece[0].start, piece[0].start))
        else:
            glue = not heads_chain if linked else not new_row and current[:1] != [] and current[0].text != r"\forall"
            if glue and current and (new_row or separator in ("&", ".")):  # a product over two rows, or a stray?
                current.append(Lexeme("\\\\", piece[0].start, piece[0].start))
        if glue and current:
            current.extend(piece)
            linked |= has_link
        else:
            current, linked = list(piece), has_link
            found.append(current)
    return found


def _list_precedes_link(pieces: list[tuple[str, list[Lexeme]]], at: int, current: list[Lexeme]) -> bool:
    """In `A \\in M, x, y \\in V`, x starts a new statement; in `i = 1, \\dots, n`, the dots do not."""
    if any(lexeme.text == r"\dots" for lexeme in (*current[-1:], pieces[at][1][0])):
        return False
    for separator, piece in pieces[at + 1 : at + 12]:
        if separator != "," or piece[0].text == r"\dots":
            return False
        if _has_link(piece):
            return True
    return False


def _chains(statement: list[Lexeme]) -> Iterator[Chain | Words]:
    if statement[0].text in _QUANTIFIERS:
        yield Words("for all" if statement[0].text == r"\forall" else "for some", aside=True)
        statement = statement[1:]
    statement = _without_optimiser_braces(statement)
    members: list[Member] = []
    arrow: Lexeme | None = None
    sign: Lexeme | None = None
    side: list[Lexeme] = []
    end = Lexeme(r"\implies", 0, 0)
    for lexeme, depth in zip([*statement, end], [*_depths(statement), 0], strict=True):
        if depth or lexeme.text not in _LINKS:
            side.append(lexeme)
            continue
        if side:
            members.append(_member(sign, side))
        elif sign and sign.text != lexeme.text:
            members.append(Member(sign.text, Span(sign.start, sign.end), sign.start, None, messages.ENDS_EARLY))
        side, sign = [], lexeme
        if lexeme.text in spelling.ARROWS:
            if members:
                yield Chain(tuple(members), arrow.text if arrow else "", arrow.start if arrow else None)
            members, arrow, sign = [], lexeme, None


def _without_optimiser_braces(statement: list[Lexeme]) -> list[Lexeme]:
    """`\\min_a \\{ J(a) = ... \\}` names the objective, as it would without the braces."""
    if len(statement) < 6 or statement[0].text not in (r"\min", r"\max") or statement[-1].text != r"\}":
        return statement
    depths = _depths(statement)
    start = max(at for at, depth in enumerate(depths[:-1]) if not depth)
    inner = statement[start + 1 : -1]
    return statement[:start] + inner if _has_link(inner) else statement


def _is_remark(inside: list[Lexeme]) -> bool:
    return bool(inside) and (
        inside[0].text in _LINKS
        or inside[0].text == r"\text{ because }"
        or (is_words(inside[0].text) and len(inside) > 1)
    )


def _without_asides(side: list[Lexeme]) -> list[Lexeme]:
    """Drops a closing remark such as `(= 2x)`, and a bracket that closes one opened in the prose."""
    if side[-1].text != ")" or len(side) == 1:
        return side
    if sum(lexeme.text == ")" for lexeme in side) == 1 and not any(lexeme.text in spelling.OPENERS for lexeme in side):
        return side[:-1]
    start = max((at for at, depth in enumerate(_depths(side)[:-1]) if not depth), default=0)
    return (
        side[:start]
        if start
        and side[start].text == "("
        and _is_remark(side[start + 1 : -1])
        and side[start - 1].text not in _OPERATORS
        else side
    )


def _member(sign: Lexeme | None, side: list[Lexeme]) -> Member:
    colons = [at for at, lexeme in enumerate(side) if lexeme.text == ":"]
    depths = _depths(side) if colons else []
    colons = [at for at in colons if not depths[at]]
    if colons and sign is None and side[-1].text != ":" and not side[colons[0] + 1].text.startswith(r"\mathbb{R"):
        side = side[colons[-1] + 1 :]  # a label before the equation
    if side[-1].text == ":" and len(side) > 1:
        side = side[:-1]
    side = _without_asides(side)
    span = Span(min([lexeme.start for lexeme in side]), max([lexeme.end for lexeme in side]))
    text, start = (sign.text, min(sign.start, span.start)) if sign else ("", span.start)
    try:
        return Member(text, span, start, parse(side))
    except ParseError as error:
        return Member(text, span, start, None, str(error))
