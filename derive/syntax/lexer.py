"""TeX tokens to lexemes: one spelling for each sign, every argument in braces, and no decoration.

Braces that are no argument are dropped, since a reader does not see them: `{AB}^T` shows as `AB^T`.
"""

import re
import string
from collections.abc import Sequence
from itertools import groupby

from derive import messages
from derive.read.document import Span, Token
from derive.syntax import spelling
from derive.syntax.annotations import annotated
from derive.syntax.brackets import depths
from derive.syntax.decorations import argument_end, undecorated
from derive.syntax.lexemes import (
    LEFT_TRANSPOSE,
    MAX_NESTING,
    UNDEFINED_FONT,
    Lexeme,
    NestingError,
    ParseError,
    is_words,
)
from derive.syntax.scanner import Scanner
from derive.syntax.words import KNOWN_WORD, as_words, named, operator_at_start

__all__ = ["MAX_NESTING", "UNDEFINED_FONT", "Lexeme", "ParseError", "is_words", "lex", "lex_with_notes"]

_LETTERS, _DIGITS = frozenset(string.ascii_letters), frozenset(string.digits)
_LONGEST_WORD = 30
_LONG_WORD = re.compile(r"[A-Za-z][a-z]{3,}")
_PLAIN_SIGNS = frozenset([*"+-),[]&", r"\|", r"\times", r"\cdot", r"\sum", r"\partial"])
_ARGUMENTS = dict.fromkeys([*spelling.ACCENTS, "^", "_", r"\underbrace", r"\sqrt"], 1) | {r"\frac": 2, r"\binom": 2}
_ABBREVIATION = re.compile("|".join(map(re.escape, spelling.ABBREVIATIONS)))
_FORMULA = re.compile(r"^\S*[^\s.]$|\\[A-Za-z]|[_^+=]")
_WORD = re.compile(r"[A-Za-z]{2,}|[A-Za-z]+[0-9]+")
_NARROW = re.compile(r" ?(?:-.*|(?:0?\.\d+ ?em|0?\.[0-2]\d* ?cm|[0-2](?:\.\d+)? ?mm|\d(?:\.\d+)? ?(?:pt|mu))) ?")
_OVER_A_SET = frozenset({r"\min", r"\max", r"\sup", r"\inf", r"\lim", r"\plim"})
_INFIXES = {r"\over": r"\frac", r"\choose": r"\binom"}
_TAKE_LIMITS = frozenset([*spelling.OPERATORS.values(), *spelling.INTEGRALS, r"\sum", r"\prod", r"\mathbb{E}", "E"])
_TAKE_LIMITS |= {r"\bigcup", r"\bigcap", r"\mathrm{Var}", r"\mathrm{Cov}"}
_DERIVATIVES = {r"\pdv": r"\partial", r"\dv": "d"}
_WRAPPERS = {r"\norm": (r"\lVert", r"\rVert"), r"\abs": (r"\lvert", r"\rvert")}


def lex(tokens: Sequence[Token]) -> list[Lexeme]:
    return lex_with_notes(tokens)[0]


def lex_with_notes(tokens: Sequence[Token]) -> tuple[list[Lexeme], list[Sequence[Token]]]:
    """The lexemes, and the reasons that are written over relation signs."""
    lexer = _Lexer(undecorated(tokens))
    while lexer.at < len(lexer.tokens):
        lexer.group("")
    return lexer.out, lexer.notes


class _Lexer(Scanner):
    def group(self, font: str) -> None:
        """Read up to and including the next closing brace."""
        first = len(self.out)
        while text := self.peek():
            if text == "}":
                self.at += 1
                return
            if text in spelling.FONT_SWITCHES:
                font = spelling.FONT_SWITCHES[text]
                self.at += 1
            elif text in _INFIXES:
                self.infix(first, font)
            else:
                self.item(font, alone=False)

    def infix(self, first: int, font: str) -> None:
        """`a \\over b` and `n \\choose k`, which reach to the ends of their group, cell or sized bracket."""
        token, lefts = self.tokens[self.at], len(self.lefts)
        self.at += 1
        cells = [at + 1 for at in range(first, len(self.out)) if self.out[at].text in ("&", "\\\\", *spelling.TABLES)]
        first = max([first, *cells[-1:], *(at + (sign != ".") for at, sign in self.lefts[-1:])])
        start = self.out[first].start if first < len(self.out) else token.start
        self.out[first:first] = [Lexeme(_INFIXES[token.text], start, start), Lexeme("{", start, start)]
        self.emit("}", token.start)
        self.emit("{", token.start)
        while (text := self.peek()) not in ("", "}", "&", "\\\\", r"\end"):
            if text == r"\right" and len(self.lefts) == lefts:
                break
            self.item(font, alone=False)
        self.emit("}", self.out[-1].end)

    def visible(self, font: str, start: int | None = None) -> None:
        """Read an argument whose braces do not show; the command's own text joins its first and last lexemes."""
        first = len(self.out)
        if self.peek() not in ("", "}"):
            self.item(font, alone=True)
        if start is not None and len(self.out) == first + 1:
            self.out[-1] = self.out[-1]._replace(start=start, end=max(start, self.tokens[self.at - 1].end))

    def argument(self, font: str, *, is_last: bool = True) -> None:
        self.out.append(Lexeme("{", self.tokens[self.at - 1].end, self.tokens[self.at - 1].end))
        is_subscript = len(self.out) > 1 and self.out[-2].text == "_"
        self.subscripts += is_subscript
        if not (is_last and self.overlong_argument()):
            self.visible(font)
        self.subscripts -= is_subscript
        self.gap = 0
        self.emit("}", self.out[-1].end)

    def item(self, font: str, alone: bool) -> None:
        token = self.tokens[self.at]
        self.at += 1
        self.depth += 1
        if self.depth > 3 * MAX_NESTING:
            raise NestingError(Span(token.start, token.end))
        text = token.text
        if text in _LETTERS:
            self.letters(token, font, alone)
        elif text in _DIGITS or (text == "." and self.is_decimal_point()):
            self.number(token, font, alone)
        elif text == "." and self.is_product_dot():
            self.emit(r"\cdot", token.start)
        elif text in "{^" and self.left_transpose(token):
            self.emit(LEFT_TRANSPOSE, token.start)
        elif text == "{":
            self.group(font)
        else:
            self.command(spelling.SIGNS.get(text, text), token.start, font)
        self.depth -= 1

    def letters(self, token: Token, font: str, alone: bool) -> None:
        """One letter, or the word that starts here."""
        run, end = token.text, self.at
        while not alone and self.texts[end] in _LETTERS and len(run) < _LONGEST_WORD:
            run, end = run + self.texts[end], end + 1
        text = word = token.text
        if self.texts[end] == "." and (short := _ABBREVIATION.match("".join(self.texts[self.at - 1 : self.at + 5]))):
            word, text, font = short[0], rf"\text{{ {spelling.ABBREVIATIONS[short[0]]} }}", ""
        elif run in spelling.CONNECTIVES and (len(run) > 3 or (self.gap and run in ("for", "and", "if", "or"))):
            word, text, font = run, rf"\text{{ {run} }}", ""
        elif run == "Ln" and self.starts_operand(end):
            word, text = run, r"\log"
        elif len(run) == 1 and not (alone or font) and (digits := self.glued_digits()):
            word, text = run + digits, named(run + digits)
        elif len(run) > 1 and not (self.at > 1 and self.tokens[self.at - 2].text.isalpha() and run[0].islower()):
            if known := operator_at_start(run, is_applied=self.texts[end] in ("(", r"\left")):
                word, text = known, named(known)
            elif _LONG_WORD.fullmatch(run) and not set(run) <= set("ijklmn") and not self.is_differential(run):
                word, text = run, named(run)
        elif len(run) > 1 and KNOWN_WORD.fullmatch(run):
            word, text = run, named(run)
        self.at += len(word) - 1
        self.symbol(text, token.start, font)

    def command(self, text: str, start: int, font: str) -> None:
        if text in spelling.IGNORED or (text in spelling.END_MARKS and not self.is_mark_in_use()):
            return
        if text in spelling.GAPS:
            self.gap = min(self.gap + spelling.GAPS[text], 2) if text != r"\;" else max(self.gap, 1)
        elif text in _PLAIN_SIGNS:
            self.emit(text, start)
        elif text in spelling.RELATIONS:
            self.relation(text, start)
        elif text in spelling.GREEK:
            self.emit(text, start, "" if font in spelling.ALPHABETS else font)
        elif text in _ARGUMENTS:
            self.emit(text, start)
            if text in (r"\sqrt", r"\underbrace") and self.peek() == "[":
                self.option(font)
            for left in reversed(range(_ARGUMENTS[text])):
                self.argument("" if text in "^_" else font, is_last=not left)
        elif text in spelling.BOLD:
            self.visible(font if font in spelling.ALPHABETS else text, start)
        elif text in spelling.ALPHABETS:
            self.visible(spelling.ALPHABETS[text], start)
        elif text in spelling.UPRIGHT or text in spelling.TEXT:
            self.upright(text, start, font)
        elif text in spelling.SIZERS:
            self.delimiter(text, start)
        elif text in (r"\begin", r"\end"):
            self.environment(text, start)
        else:
            self.decoration(text, start, font)

    def relation(self, sign: str, start: int) -> None:
        """A relation, with any note that is attached as a script: `=^d`, `\\sim_{iid}`."""
        is_alone = bool(self.out) and self.out[-1].text == "{"
        while not is_alone and self.texts[self.at] in ("_", "^") and "t" not in self.texts[self.at + 1 : self.at + 3]:
            self.at += 1
            sign = annotated(sign, self.raw())
        if sign == "=" and self.texts[max(self.at - 3, 0) : self.at] == [" ", "!", "="] and self.out:
            sign, start = r"\ne", self.out.pop().start
        elif sign == "<" and self.texts[self.at : self.at + 2] == ["-", " "] and self.texts[self.at - 2] == " ":
            sign, self.at = r"\gets", self.at + 1
        self.emit(sign, start)

    def option(self, font: str) -> None:
        """An argument in square brackets."""
        end = min(argument_end(self.texts, self.at, "[", "]"), len(self.tokens))
        if end - self.at == 2:
            self.at = end
        while self.peek() and self.at < end:
            self.item(font, alone=False)

    def struck(self, start: int, font: str) -> None:
        """A cancelled term is part of the value, but a cancelled equation is not claimed."""
        first = len(self.out)
        self.visible(font)
        texts = [lexeme.text for lexeme in self.out[first:]]
        if texts == ["="]:
            self.out[-1] = self.out[-1]._replace(text=r"\ne", start=start)
        elif any(text in spelling.RELATIONS and not depth for text, depth in zip(texts, depths(texts), strict=True)):
            del self.out[first:]

    def decoration(self, text: str, start: int, font: str) -> None:
        if text in spelling.STRIKES and self.peek() == "{":
            self.struck(start, font)
        elif text in (r"\hspace", r"\mspace"):
            self.skip("*")
            self.gap = max(self.gap, 1 if _NARROW.fullmatch(self.raw()) else 2)
        elif text in spelling.LONG_ARROWS:
            below = self.raw("[", "]") if self.peek() == "[" else ""
            self.emit(annotated(annotated(spelling.LONG_ARROWS[text], self.raw()), below), start)
        elif text == r"\substack":
            first = len(self.out)
            self.visible(font)
            self.out[first:] = [each._replace(text=",") if each.text == "\\\\" else each for each in self.out[first:]]
            self.out[first:] = [
                next(run) for _, run in groupby(self.out[first:], lambda each: each.text == "," or each)
            ]
        elif text in (r"\intertext", r"\shortintertext"):
            self.emit("\\\\", start)
            self.emit(r"\text{ }", start)
            self.prose(start)
            self.emit(r"\text{ }", start)
            self.emit("\\\\", start)
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            self.stacked(text, start, font)
        elif text in _DERIVATIVES and self.peek() == "{":
            self.derivative(_DERIVATIVES[text], start, font)
        elif text in _WRAPPERS and (self.peek() not in ("(", "[") or self.texts[self.at + 1] in spelling.SIZERS):
            self.skip("*")
            if self.peek() == "[":
                self.raw("[", "]")
            self.emit(_WRAPPERS[text][0], start)
            self.visible(font)
            self.emit(_WRAPPERS[text][1], self.out[-1].end)
        elif text == "\\\\":
            self.emit(text, start)
            following = "".join(token.text for token in self.tokens[self.at : self.at + 12])
            if re.match(r"\[ ?-?[\d.]+ ?[a-z]{2} ?\]", following):
                self.raw("[", "]")
        elif text == "(" and self.peek() == r"\#":  # a bookdown label
            while self.peek() and self.raw() != ")":
                pass
        elif text[1:] in spelling.OPERATORS or text[1:] in spelling.WORDS or text[1:] in spelling.CAPITALISED:
            self.emit(named(text[1:]), start)
            self.operand(font)
        elif text == r"\mathbb{E}":
            self.emit(text, start)
            self.operand(font)
        elif text in spelling.UNDEFINED_FONTS and self.peek() == "{":
            self.visible(UNDEFINED_FONT, start)
        elif text in spelling.DIFFERENTIALS and self.is_differential("d"):
            self.emit("d", start, r"\mathrm")
        elif text[0] == "\\" and text[1:].isalpha() and text not in spelling.NOT_NAMES:
            self.unknown(text, start)
        else:
            self.emit(text, start)

    def operand(self, font: str) -> None:
        """The braces of `\\exp{a + b}` or `\\E{X Y}` do not show, but say how far the operator reaches."""
        first, operator = len(self.out), self.out[-1].text
        if self.peek() != "{" or operator.startswith(r"\arg"):
            return
        self.visible(font)
        if operator == r"\mathrm{Cov}" and self.peek() == "{" and len(self.out) > first:
            self.emit(",", self.out[-1].end)
            self.visible(font)
        texts = [lexeme.text for lexeme in self.out[first:]]
        outside = [text for text, depth in zip(texts, depths(texts), strict=True) if not depth]
        if operator in _OVER_A_SET:
            is_operand = "," in outside
        else:
            goes_on = self.peek() in ("(", "[", r"\left", "^", "_", "'") and {"+", "-"}.isdisjoint(outside[1:])
            is_operand = bool(texts) and not goes_on and not (len(outside) == 2 and outside[0] in spelling.OPENERS)
        if is_operand and texts[0] not in ("^", "_"):
            self.out.insert(first, Lexeme("(", self.out[first].start, self.out[first].start))
            self.emit(")", self.out[-1].end)

    def derivative(self, sign: str, start: int, font: str) -> None:
        """The physics package's `\\pdv{f}{x}` and `\\pdv{x}`, as the fractions that they show."""
        parts: list[list[Lexeme]] = []
        while len(parts) < 3 and self.peek() == "{":
            first = len(self.out)
            self.visible(font)
            parts.append(self.out[first:])
            del self.out[first:]
        above, *below = parts if len(parts) > 1 else [[], *parts]
        if len(below) > 1:  # a mixed derivative, or a braced factor after a plain one
            raise ParseError(messages.UNKNOWN_SIGN.format(sign), Span(start, self.tokens[self.at - 1].end))
        self.emit(r"\frac", start)
        for part in (above, *below):
            self.emit("{", start)
            self.emit(sign, start)
            self.out.extend(part)
            self.emit("}", start)

    def upright(self, command: str, start: int, font: str) -> None:
        self.skip("*")
        before = self.at
        content = self.raw()
        word = re.sub(r"\\[,;!]|\\rm\b", "", content).strip()
        in_text = command in spelling.TEXT
        squeezed = word.replace(" ", "")
        if squeezed in spelling.OPERATORS or squeezed in spelling.WORDS:
            self.emit(named(squeezed), start)
        elif squeezed in spelling.SPOKEN and (is_words(spelling.SPOKEN[squeezed]) or not self.awaits_operand()):
            self.emit(spelling.SPOKEN[squeezed], start)
        elif word in (",", ".", ";", "", r"\%"):
            self.gap = max(self.gap, content != ".")
            if word:
                self.emit(word, start)
        elif len(word) == 2 and word[0] == "d" and self.is_differential(word):
            self.at = before
            self.visible(font, start)
        elif (
            _WORD.fullmatch(word) and (in_text or len(word) > 2 or word.isalpha()) and not self.is_prose(content, word)
        ):
            self.emit(named(word), start)
        elif not word.isalpha() and not in_text and _FORMULA.search(word):
            self.at = before
            self.visible(font, start)
        elif (len(content) == 1 and word.isalnum() and word.isascii()) or word in spelling.GREEK:
            self.emit(word, start, r"\mathbf" if command == r"\textbf" else font or r"\mathrm")
        else:
            self.at = before
            self.prose(start)

    def prose(self, start: int) -> None:
        """An argument in text mode, as words and the formulas between them."""
        self.peek()
        end = min(argument_end(self.texts, self.at), len(self.tokens))
        words, in_formula = "", False
        while self.at < end:
            text = self.texts[self.at]
            if in_formula and text not in ("$", r"\)", " ", "}"):
                self.item("", alone=False)
                continue
            self.at += 1
            words += "" if in_formula else text
            if text in ("$", r"\(", r"\)") or self.at == end:
                words = as_words(words.removeprefix("{").removesuffix("}").removesuffix("$").removesuffix(r"\("))
                closes = words.rstrip(" .,").endswith(")") and "(" not in words and self.unclosed()[-1:] == ["("]
                words = words.rstrip(" .,")[:-1] if closes else words
                if text != "}" and re.fullmatch(r"[A-Za-z]+\(", words):  # a function, as in `\text{SE($x$)}`
                    self.emit(named(words[:-1]), start)
                    self.emit("(", start)
                elif words.strip():
                    self.emit(rf"\text{{{words}}}", start)
                if closes:  # a remark that was opened in the formula, as in `(A \text{ is fixed)}`
                    self.emit(")", start)
                words, in_formula, start = "", not in_formula, self.tokens[self.at - 1].end

    def stacked(self, command: str, start: int, font: str) -> None:
        """A note above or below a sign: `\\overset{!}{=}`, `\\underset{w}{\\arg\\min}`."""
        note_at, first = self.at, len(self.out)
        note = self.raw()
        self.visible(font, start)
        after, shown = self.at, [lexeme.text for lexeme in self.out[first:]]
        last = self.out[-1].text if self.out else ""
        if last in spelling.RELATIONS or last in spelling.ARROWS:
            is_law = "(d)" in note and "(c)" not in "".join(self.texts)  # else the fourth of the labelled steps
            self.out[-1] = self.out[-1]._replace(text=annotated(last, "d" if is_law else note))
            if self.out[-1].text == last and re.search(r"[=<>]|\\text.*[a-z]{4}.*\}", note):
                self.notes.append(self.tokens[note_at : argument_end(self.texts, note_at)])
        elif shown and (last in _TAKE_LIMITS or (shown[0] == r"\underbrace" and last == "}")):
            self.at = note_at
            self.emit("_" if command == r"\underset" else "^", start)
            self.argument("")
            self.at = after
        elif r"\times" not in note:  # a size written under a matrix is decoration
            del self.out[first:]
            self.unread(note_at - 1)
