"""Glues the pieces of a formula into statements, and tells the remarks and conditions beside them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from derive.syntax import spelling
from derive.syntax.brackets import partners
from derive.syntax.lexemes import Lexeme, is_words, words_in
from derive.syntax.operators import BIG
from derive.syntax.pieces import (
    LINKS,
    OPERATORS,
    QUANTIFIERS,
    ROW_END,
    Piece,
    awaits_operand,
    has_link,
    join_rows,
    pieces_of,
    texts_of,
)

_EQUATION_NUMBER = re.compile(r"[(\[]([1-9][\d.]*[a-z']?|\*+|[ivx]+|\\dagger)[)\]]")
_ROW_LABEL = re.compile(r"\(?(\d[\d.]*|[a-h]|[ivx]+)\)")
_LONE_WORD = re.compile(r"\\mathrm\{([A-Za-z]{3,})\}")
_CONTINUING = LINKS | OPERATORS
_LONGEST_LIST = 12  # names that may share one relation, as in `x, y \in V`


@dataclass(frozen=True)
class Words:
    text: str
    aside: bool = False  # a comment on the row before, rather than a lead-in to what follows


@dataclass(eq=False, slots=True)
class LinkedChains:
    """One or more chains, joined by arrows."""

    lexemes: list[Lexeme]
    is_linked: bool = False
    column: int = 0  # where it starts
    is_aligned: bool = False  # one of its relations stands at a column mark
    is_aside: bool = False


def first_word(text: str) -> str:
    return next(iter(re.findall(r"[^\W\d]+", text.lower())), "")


def _lone_word(lexemes: Sequence[Lexeme]) -> str:
    match = _LONE_WORD.fullmatch(lexemes[0].text) if len(lexemes) == 1 else None
    return match[1] if match else ""


def is_remark(inside: Sequence[Lexeme]) -> bool:
    """Whether what a bracket holds is a remark, even though the bracket stands where a factor could."""
    if not inside or not is_words(inside[0].text):
        return False
    word = first_word(words_in(inside[0].text))
    return word in spelling.REASONS or word in spelling.CONDITIONS


def statements(lexemes: Sequence[Lexeme], *, is_aside: bool = False) -> list[LinkedChains | Words]:
    """The statements and words in the order in which they start. With `is_aside`, all of it is one remark."""
    builder = _Builder(list(pieces_of(lexemes)), is_aside)
    for at in range(len(builder.pieces)):
        builder.add(at)
    return builder.found


def remark(inside: Sequence[Lexeme]) -> list[LinkedChains | Words]:
    """A remark without its brackets. It always starts with words."""
    if word := _lone_word(inside):
        return [Words(word, aside=True)]
    found = statements(inside, is_aside=True)
    return [Words("with", aside=True), *found] if found and isinstance(found[0], LinkedChains) else found


class _Builder:
    def __init__(self, pieces: list[Piece], is_aside: bool) -> None:
        self.pieces = pieces
        self.is_aside = is_aside
        self.found: list[LinkedChains | Words] = []
        self.current: LinkedChains | None = None  # what a piece in the same row may continue
        self.main: LinkedChains | None = None  # what a new row may continue
        self.interrupted: LinkedChains | None = None  # the main statement before a row of prose
        self.columns: dict[int, LinkedChains] = {}  # the statement whose relation stands at each column mark
        self.row: list[LinkedChains] = []  # those that this row has started or continued
        self.in_remark = is_aside
        self.cue = ""  # the first word of the latest words in this row

    def following(self, at: int) -> Piece | None:
        return self.pieces[at + 1] if at + 1 < len(self.pieces) else None

    def precedes_relation(self, at: int, *, in_row: bool) -> bool:
        later = self.following(at)
        return later is not None and later.first in spelling.RELATIONS and not (in_row and later.starts_row)

    def is_before_relation(self, at: int) -> bool:
        """Whether the next piece, if any, starts a relation or words, and so takes no operand from this one."""
        later = self.following(at)
        if later is None or later.is_words or later.first == r"\dots":
            return True
        return later.first not in OPERATORS and (later.has_link or self.precedes_relation(at + 1, in_row=True))

    def add(self, at: int) -> None:
        piece = self.pieces[at]
        if piece.starts_row:
            self.start_row(at)
        if self.is_own_column(at):
            self.current, self.in_remark, self.cue = self.columns[piece.column], self.is_aside, ""
        is_awaited = self.current is not None and awaits_operand(self.current.lexemes)
        ends_row = (later := self.following(at)) is None or later.starts_row
        is_far = bool(self.row) and piece.column > self.pieces[at - 1].column + 1
        if ends_row and is_far and (word := _lone_word(piece.lexemes)):
            self.found.append(Words(word, aside=True))
        elif self.is_row_label(at) and not is_awaited:
            self.pieces[at + 1].starts_row = True
        elif piece.is_words:
            self.add_words(at, is_awaited and not (ends_row and later and piece.column > 1))
        elif is_awaited or self.current is None or not self.add_remark(at, ends_row):
            self.add_mathematics(at, is_awaited)

    def is_row_label(self, at: int) -> bool:
        """Whether the piece numbers its row, as in `(2) \\quad x = y`."""
        piece, later = self.pieces[at], self.following(at)
        if not piece.starts_row or len(piece.lexemes) > 5 or later is None or later.starts_row:
            return False
        return bool(_ROW_LABEL.fullmatch("".join(texts_of(piece.lexemes)))) and later.first not in _CONTINUING

    def start_row(self, at: int) -> None:
        """A row that starts and ends with words, as \\intertext does, leaves the chain above it open."""
        self.main = self.interrupted or self.main
        self.current, self.row, self.cue, self.in_remark = self.main, [], "", self.is_aside
        end = next((later for later in range(at + 1, len(self.pieces)) if self.pieces[later].starts_row), 0)
        is_prose = self.pieces[at].is_words and self.pieces[end - 1].is_words
        is_prose = is_prose and not any(piece.after == "&" for piece in self.pieces[at + 1 : end])
        self.interrupted = self.main if is_prose and self.main and self.main.is_aligned else None

    def is_own_column(self, at: int) -> bool:
        """Whether the piece continues the chain that a column other than the first holds."""
        piece = self.pieces[at]
        if piece.column < 2 or piece.column not in self.columns or (piece.first not in _CONTINUING):
            return False
        before = self.pieces[at - 1]
        return piece.starts_row or (before.column < piece.column - 1 and bool(self.row) and self.row[-1].is_linked)

    def add_words(self, at: int, is_awaited: bool) -> None:
        piece = self.pieces[at]
        text = words_in(piece.first)
        word, is_bracketed = first_word(text), text.lstrip(" ,")[:1] in ("(", "[")
        is_reason = is_bracketed or word in spelling.REASONS
        if is_awaited and not is_reason and word not in spelling.CONNECTIVES:
            self.add_mathematics(at, is_awaited)
            return
        if self.precedes_relation(at, in_row=True) and word and not is_reason and not self.in_remark:
            names = re.findall(r"[^\W_]+", text)
            is_whole = piece.after != " " or piece.lexemes[0].gap  # in `2 \text{ big ones} = ...` they are only a part
            if is_whole and spelling.CONNECTIVES.isdisjoint(names) and ":" not in text and len(names) <= 4:
                piece.lexemes = [piece.lexemes[0]._replace(text=rf"\mathrm{{{''.join(names)}}}")]
            if self.current is not None or not piece.is_words:  # they are the left side, as in `log odds = ...`
                self.start(piece, at)
                self.pieces[at + 1].after = "&"
                return
        is_beside = bool(self.row) and self.row[0].is_linked
        self.in_remark |= is_beside and (is_reason or piece.after == "&")
        if text.strip():
            self.found.append(Words(text, aside=self.in_remark))
        self.cue = word if word in spelling.CONDITIONS or word in spelling.REASONS else self.cue or word
        if self.in_remark and not self.is_aside and text.rstrip(" .,")[-1:] in (")", "]") and is_bracketed:
            self.in_remark, self.cue = False, ""

    def add_remark(self, at: int, ends_row: bool) -> bool:
        """Takes a piece that is no part of a statement: a number, a remark, a row of dots. Says whether it was one."""
        piece = self.pieces[at]
        texts = texts_of(piece.lexemes)
        if set(texts) == {r"\dots"} and piece.after != ",":
            return ends_row and (not self.row or piece.after == "&") and self.is_before_relation(at)
        is_beside = bool(self.row) and self.row[0].is_linked and piece.after != "words"
        if is_beside and ends_row and (word := _lone_word(piece.lexemes)):
            self.found.append(Words(word, aside=True))
            return True
        if is_beside and len(texts) == 1 and texts[0].startswith(r"\textcircled"):
            return True
        is_bar = texts[0] in ("|", r"\mid") and texts.count(texts[0]) % 2 and texts[1:2] not in (["_"], ["^"])
        if is_beside and is_bar:  # `| \cdot 2`: what is done next
            self.in_remark = True
            return True
        if is_beside and texts[0] == r"\dots" and _EQUATION_NUMBER.fullmatch("".join(texts[1:])):
            return True
        if texts[0] not in ("(", "[") or (not is_beside and self.precedes_relation(at, in_row=True)):
            return False
        if _EQUATION_NUMBER.fullmatch("".join(texts)) and (is_beside or not piece.starts_row):
            return True
        closer = partners(texts).get(0)
        if closer is None:
            is_opened = is_beside and len(texts) == 1
            self.in_remark |= is_opened
            return is_opened
        inside = piece.lexemes[1:closer]
        is_wordy = any(map(is_words, texts)) or bool(_lone_word(inside))
        is_sum = not {"+", "-"}.isdisjoint(texts[2:closer]) and piece.column == self.pieces[at - 1].column + 1
        is_size = len(inside) == 3 and texts[2] == r"\times" and piece.lexemes[0].gap == 2
        is_apart = is_size or (piece.after == "&" and not is_sum)
        is_note = is_wordy or has_link(inside) or (is_beside and is_apart and ends_row)
        if closer < len(texts) - 1 or not is_note or (piece.starts_row and not is_wordy):
            return False
        if not self.is_aside and inside and inside[0].text not in LINKS:
            self.found += remark(inside)
        return True

    def add_mathematics(self, at: int, is_awaited: bool) -> None:
        piece, current = self.pieces[at], self.current
        if current is not None and current.is_aside and not self.in_remark and self.row:
            current = self.current = self.row[0]
        starts_remark = self.in_remark and current is not None and not current.is_aside and not self.is_aside
        if starts_remark and (piece.first in LINKS or piece.first in OPERATORS) and piece.after != "words":
            return
        joint = None if current is None or starts_remark else self.joint(at, current, is_awaited)
        if current is None or joint is None:
            self.start(piece, at)
            return
        if joint:
            current.lexemes.append(Lexeme(joint, piece.lexemes[0].start, piece.lexemes[0].start))
        if self.row:
            current.lexemes += piece.lexemes
        else:
            join_rows(current.lexemes, piece.lexemes)
        self.place(current, at)

    def start(self, piece: Piece, at: int) -> None:
        is_aside = self.in_remark and self.cue not in spelling.CONDITIONS
        self.current = LinkedChains(list(piece.lexemes), column=piece.column, is_aside=is_aside)
        self.found.append(self.current)
        is_condition = self.cue in spelling.CONDITIONS or self.cue in spelling.REASONS or piece.first in QUANTIFIERS
        if (
            self.main is None
            or not (self.row or (is_condition and piece.column > self.main.column))
            or (self.row and not (is_condition or self.in_remark or self.main.is_aligned or self.is_range(at)))
        ):
            self.main = self.current
        self.place(self.current, at)

    def place(self, statement: LinkedChains, at: int) -> None:
        piece, later = self.pieces[at], self.following(at)
        statement.is_linked |= piece.has_link
        if statement not in self.row[-2:]:
            self.row.append(statement)
        is_at_mark = piece.first in spelling.RELATIONS and piece.column > 0 and piece.after in ("&", "words")
        if is_at_mark or (piece.lexemes[-1].text in spelling.RELATIONS and later and later.after == "&"):
            if not statement.is_aligned:
                self.columns[piece.column] = statement
                self.main = statement if piece.column < 2 else self.main
            statement.is_aligned = True

    def is_range(self, at: int) -> bool:
        """Whether the piece bounds a letter, as `x > 0` and `i = 1, \\dots, n` do."""
        piece, later = self.pieces[at], self.following(at)
        texts = texts_of(piece.lexemes)
        is_list = "," in texts or (later is not None and later.after == "," and not later.has_link)
        return piece.has_link and ("=" not in texts or is_list)

    def joint(self, at: int, current: LinkedChains, is_awaited: bool) -> str | None:
        """What joins the piece to the statement: nothing, a comma, or a row end that makes it unread. None if apart."""
        piece = self.pieces[at]
        first, is_new_row = piece.first, not self.row
        if first in LINKS:
            is_worded = piece.after == "words" and not is_new_row and not current.is_linked
            return ROW_END if is_worded else ""  # its left side is partly in words
        if is_awaited and not (is_new_row and self.precedes_relation(at, in_row=True) and current.is_aligned):
            return ""
        if first in QUANTIFIERS or (
            piece.after == "words" and (first not in OPERATORS or self.cue in spelling.CONNECTIVES)
        ):
            return None
        heads_chain = piece.has_link or self.precedes_relation(at, in_row=False)
        is_indented = piece.column > current.column or piece.lexemes[0].gap > current.lexemes[0].gap
        if piece.after == "," and not is_new_row:
            is_listed = r"\dots" in (first, current.lexemes[-1].text)
            is_apart = not is_listed and (heads_chain or self.list_precedes_link(at) or piece.lexemes[0].gap == 2)
            return None if current.is_linked and (is_apart or piece.has_link) else ","
        if first in OPERATORS:
            has_own_sign = piece.has_link or self.precedes_relation(at, in_row=True)
            is_apart = first == "-" and current.is_linked and has_own_sign and not (is_new_row and is_indented)
            return None if is_apart or (first == "-" and piece.is_punctuated and current.is_linked) else ""
        if not current.is_linked:
            if is_new_row or current.lexemes[0].text == r"\forall" or piece.is_punctuated:
                return None
            is_operand = (
                first in spelling.OPENERS
                or ":" in (first, current.lexemes[-1].text)
                or current.lexemes[0].text in (*BIG, r"\arg")
            )
            return ROW_END if piece.after == "&" and not is_operand else ""
        if piece.is_punctuated or piece.has_link or self.precedes_relation(at, in_row=True):
            return None
        if is_new_row and is_indented:  # a product over two rows
            return ""
        if is_new_row and (heads_chain or (current.is_aligned and not piece.column)):
            return None
        return ROW_END if is_new_row or piece.after == "&" else ""

    def list_precedes_link(self, at: int) -> bool:
        """In `A \\in M, x, y \\in V`, x starts a new statement; in `i = 1, \\dots, n`, the dots do not."""
        for piece in self.pieces[at + 1 : at + _LONGEST_LIST]:
            if piece.after != "," or piece.starts_row or piece.first == r"\dots":
                return False
            if piece.has_link:
                return True
        return False
