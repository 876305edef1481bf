"""Cuts a formula into pieces at row ends, column marks, wide spaces, punctuation and words."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.syntax import spelling
from derive.syntax.brackets import depths, partners
from derive.syntax.lexemes import Lexeme, is_words, words_in

ROW_END = "\\\\"
LINKS = spelling.RELATIONS | spelling.ARROWS
OPERATORS = spelling.BINARY | {"+", "-", r"\pm", r"\mp"}
QUANTIFIERS = (r"\forall", r"\exists")
SEPARATORS = frozenset((ROW_END, "&", ",", ";", ".", *QUANTIFIERS))
_LINKING_WORDS = spelling.CONNECTIVES | spelling.CONDITIONS | spelling.REASONS
_TIMES = (r"\cdot", r"\times", "*")
_CONNECTIVES = {r"\wedge": r"\text{ and }", r"\vee": r"\text{ or }"}


@dataclass(slots=True)
class Piece:
    lexemes: list[Lexeme]
    starts_row: bool
    column: int  # the number of `&` before it in its row
    after: str  # what cut it from the piece before: `&`, `,`, `.`, " " for wide space, or "words"
    is_punctuated: bool  # a comma or a full stop stands before it
    has_link: bool = False

    @property
    def first(self) -> str:
        return self.lexemes[0].text

    @property
    def is_words(self) -> bool:
        return len(self.lexemes) == 1 and is_words(self.first)


def texts_of(lexemes: Sequence[Lexeme]) -> list[str]:
    return [lexeme.text for lexeme in lexemes]


def has_link(lexemes: Sequence[Lexeme]) -> bool:
    texts = texts_of(lexemes)
    return any(text in LINKS and not depth for text, depth in zip(texts, depths(texts), strict=True))


def awaits_operand(lexemes: Sequence[Lexeme]) -> bool:
    return bool(lexemes) and (lexemes[-1].text in OPERATORS or lexemes[-1].text in LINKS)


def join_rows(before: list[Lexeme], after: Sequence[Lexeme]) -> None:
    """Append the next row. A sign on both sides of the break counts once; a minus may not, so the break stays."""
    last, first = before[-1].text if before else "", after[0]
    if last == "-" and first.text in ("+", "-"):
        before.append(Lexeme(ROW_END, first.start, first.start))
    elif (last in _TIMES and first.text in _TIMES) or (last == first.text and last in OPERATORS):
        before.pop()
    before.extend(after)


def _with_rows_closed(lexemes: Sequence[Lexeme]) -> Sequence[Lexeme]:
    """A bracket that one row fails to close must not pair with a stray one after the `=` of a later row."""
    texts = [lexeme.text for lexeme in lexemes if lexeme.text != "&"]
    starts = [at for at in range(1, len(texts)) if texts[at] == "=" and texts[at - 1] == ROW_END]
    if not starts:
        return lexemes
    places = [at for at, lexeme in enumerate(lexemes) if lexeme.text != "&"]
    closed = list(lexemes)
    for opener, closer in partners(texts).items():
        if texts[opener] in "([" and bisect(starts, opener) < bisect(starts, closer):
            for at in (places[opener], places[closer]):
                closed[at] = closed[at]._replace(text=spelling.STRAYS[closed[at].text])
    return closed


def _is_equation(rows: Sequence[Lexeme]) -> bool:
    """Whether the first row has a relation in its first cell, or just after it. A case has a value there."""
    texts = texts_of(rows)
    for at, (text, depth) in enumerate(zip(texts, depths(texts), strict=True)):
        if not depth and at and (text in LINKS or text in ("&", ROW_END, ",") or is_words(text)):
            return not LINKS.isdisjoint(texts[at : at + 1 + (text == "&")])
    return False


def _without_system_braces(lexemes: Sequence[Lexeme]) -> Sequence[Lexeme]:
    """`cases` that are nobody's value hold a system of equations. Its rows become rows of the formula."""
    texts = texts_of(lexemes)
    if r"\begin{cases}" not in texts and r"\begin{dcases}" not in texts:
        return lexemes
    levels, closers, kept = depths(texts), partners(texts), list(lexemes)
    for at in sorted(closers, reverse=True):
        if "cases" not in texts[at] or levels[at]:
            continue
        before = next((texts[place] for place in range(at - 1, -1, -1) if texts[place] != "&"), ROW_END)
        stands_alone = before in SEPARATORS or before in spelling.ARROWS or is_words(before) or before in (":", r"\end")
        if stands_alone and _is_equation(lexemes[at + 1 : closers[at]]):
            kept[closers[at]] = kept[closers[at]]._replace(text=ROW_END)
            del kept[at]
    if len(kept) == len(lexemes):
        return lexemes
    # An equivalence holds with the whole system, and each row is only implied.
    return [each._replace(text=r"\implies") if each.text == r"\iff" else each for each in kept]


def _cuts(lexemes: Sequence[Lexeme], at: int) -> bool:
    """Whether this separator ends a piece. A comma between digits may be a decimal one."""
    if lexemes[at].text not in (",", ".") or not 0 < at < len(lexemes) - 1:
        return True
    before, comma, after = lexemes[at - 1 : at + 2]
    if comma.text == ".":
        return _is_full_stop(lexemes, at)
    return not (before.text.isdigit() and after.text.isdigit() and before.end == comma.start == after.start - 1)


def _is_full_stop(lexemes: Sequence[Lexeme], at: int) -> bool:
    """A point with mathematics hard on both sides of it may be a product or part of a number, so it must not cut."""
    before, point, after = lexemes[at - 1 : at + 2]
    if after.gap or is_words(before.text) or is_words(after.text) or before.text in (*SEPARATORS, r"\dots"):
        return True
    if after.text in OPERATORS:
        return after.text == "+" or (after.text != "-" and before.text.isdigit())
    is_first = at == 1 or lexemes[at - 2].text in (ROW_END, "&")
    numbers_row = is_first and before.text.isdigit() and point.end < after.start and not after.text[0].isdigit()
    return numbers_row or after.text in SEPARATORS or after.text in LINKS or after.text in spelling.CLOSERS


def _goes_on_in_words(lexemes: Sequence[Lexeme], at: int) -> bool:
    """Whether words carry on the arithmetic before them, as in `3 \\text{ out of } 4` or `a \\text{ + the rest}`."""
    words, before = words_in(lexemes[at].text).strip(), lexemes[at - 1].text
    if words.startswith("+") or (lexemes[at].gap < 2 and re.match(r"[-*/] ?(?:\d|[A-Za-z]?$)", words)):
        return True
    first = re.match(r"\(?(?:in |per )?([a-z]+?)s?\b", words)
    if first and first[1] in spelling.SCALES and before[-1].isdigit():
        return True
    after = lexemes[at + 1].text if at + 1 < len(lexemes) else ""
    is_between = before[-1].isdigit() and after[:1].isdigit() and words in spelling.BETWEEN_NUMBERS
    return lexemes[at].gap < 2 and (is_between or words.partition(" ")[0] in spelling.ARITHMETIC)


def _is_operand(words: Lexeme, before: Sequence[Lexeme]) -> bool:
    """Whether words are part of the expression: they follow a sign, or touch a factor as in `n \\text{sample mean}`."""
    if not before or before[-1].text in spelling.ARROWS:
        return False
    start = re.match(r"-?[a-z]+(?![a-z.])", words_in(words.text))
    return awaits_operand(before) or bool(start and not words.gap and start[0] not in _LINKING_WORDS)


def pieces_of(lexemes: Sequence[Lexeme]) -> Iterator[Piece]:
    lexemes = _with_rows_closed(_without_system_braces(lexemes))
    piece = Piece([], True, 0, "", False)
    tables, is_broken = 0, False
    remarks: list[Piece] = []  # words beside a row that ends inside a bracket
    for at, (lexeme, depth) in enumerate(zip(lexemes, depths(texts_of(lexemes)), strict=True)):
        text = lexeme.text
        tables += (text in spelling.TABLES) - (text == r"\end")
        if depth:
            if not tables and text in ("&", ROW_END):
                is_broken |= text == ROW_END
            elif not tables and is_words(text) and lexemes[at - 1].text == "&" and lexemes[at + 1].text == ROW_END:
                remarks.append(Piece([lexeme], False, piece.column + 2, "&", False))
            elif is_broken:
                join_rows(piece.lexemes, [lexeme])
                is_broken = False
            else:
                piece.lexemes.append(lexeme)
            continue
        if text in _CONNECTIVES and lexeme.gap:
            lexeme = lexeme._replace(text=(text := _CONNECTIVES[text]))
        if is_words(text) and piece.lexemes and not awaits_operand(piece.lexemes) and _goes_on_in_words(lexemes, at):
            piece.lexemes += [Lexeme(ROW_END, lexeme.start, lexeme.start), lexeme]  # which leaves the member unread
            continue
        words = is_words(text) and not _is_operand(lexeme, piece.lexemes)
        cuts = text in SEPARATORS and text not in QUANTIFIERS and _cuts(lexemes, at)
        if piece.lexemes and (cuts or words or lexeme.gap == 2 or text in QUANTIFIERS):
            yield piece
            piece = Piece([], False, piece.column, " ", False)
        if not cuts:
            piece.lexemes.append(lexeme)
            piece.has_link |= text in LINKS
            if words:
                yield piece
                piece = Piece([], False, piece.column, "words", False)
        elif text == ROW_END:
            yield from remarks
            remarks = []
            piece = Piece([], True, 0, "", piece.is_punctuated)
        elif text == "&":
            piece.column += 1
            piece.after = piece.after if piece.after in (",", "words") else "&"
        else:
            piece.after, piece.is_punctuated = "." if text == "." else ",", True
    if piece.lexemes:
        yield piece
    yield from remarks
