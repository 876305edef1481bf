"""The lexer's place in the tokens and its output, with the rules for brackets, environments and unknown macros."""

import re
from collections.abc import Sequence

from derive.read.document import Token
from derive.syntax import spelling
from derive.syntax.brackets import partners
from derive.syntax.decorations import after_space, argument_end
from derive.syntax.lexemes import BEFORE_OPERAND, UNDEFINED_FONT, UNREAD_FONT, Lexeme, is_words, words_in
from derive.syntax.numerals import read_number

_LOOKBACK = 200  # lexemes
_LEFT_TRANSPOSE = re.compile(r"(?:\{ ?\} ?)?\^ ?(?:t|\{ ?(?:t|\\mathrm ?\{?t\}?) ?(?:\\!)?\})")
_DIFFERENTIALS = re.compile(r"[a-z]{0,3}?(?:d[a-zA-Z])*d[a-zA-Z]?")
_DIGITS = frozenset("0123456789")
_OPERATORS = frozenset([*spelling.OPERATORS.values(), *spelling.INTEGRALS, r"\ln", r"\sum", r"\prod", r"\nabla"])
_FACTOR_STARTS = spelling.GREEK | spelling.BOLD | spelling.ACCENTS | _OPERATORS | {"(", "[", r"\{", r"\|", r"\left"}
_FACTOR_STARTS |= {r"\frac", r"\sqrt", r"\binom", r"\mathbb", r"\mathcal", r"\mathrm", r"\operatorname"}
_BEFORE_NUMBER = _OPERATORS | {"|", r"\|", r"\pm", r"\mp", r"\$", ":"}
_IN_NUMERAL = re.compile(
    r" ?(?:\\(?!frac|[dt]frac|sqrt|log|ln|exp|binom)[a-z]+[ {]*\d|\(\d+\)|[eE][-+]?\d)"
)  # 1.\bar{3}
_NO_FACTOR = re.compile(r"T(?![\w(^_])")  # NumPy's transpose
_LABEL = re.compile(r" \([\d.]+[a-z]?\)")
_OVERLONG = re.compile(r"-\d+(?:\.\d+)?|\d+\.\d+|\.\d+|\d\d+")
_GLUED = re.compile(r"\d{1,2}(?![\w^!({]|\.\d|\\(?!cdot|times|right|le|ge|ne|quad|end)[A-Za-z{])")
_LONE_BARS = {r"\rvert": "|", r"\rVert": r"\|"}
_SIDED = {("left", "|"): r"\lvert", ("right", "|"): r"\rvert", ("left", r"\|"): r"\lVert", ("right", r"\|"): r"\rVert"}
_SIDED |= {("left", "<"): r"\langle", ("right", ">"): r"\rangle", ("middle", "|"): r"\mid"}
_PAIRS = {
    ("=", "="): "=",
    (":", "="): ":=",
    ("=", ":"): "=:",
    ("|", "|"): r"\|",
    ("<", "="): r"\le",
    (">", "="): r"\ge",
}
_PAIRS |= {(r"\not", "="): r"\ne"}
_PAIRS |= {(r"\arg", r"\min"): r"\argmin", (r"\arg", r"\max"): r"\argmax", ("=", ">"): r"\implies"}
_PAIRS |= {(".", "."): "..", ("..", "."): r"\dots", (r"\mid", r"\mid"): r"\|", (r"\perp", r"\perp"): r"\perp"}
_PAIRS |= {(r"\not", r"\in"): r"\notin", (r"\not", r"\equiv"): r"\ne", ("<", "<"): r"\ll", (">", ">"): r"\gg"}
_PAIRS |= {(r"\not", sign): r"\not" + sign for sign in (r"\sim", r"\perp", r"\implies", r"\iff", r"\to", "<", ">")}
_PAIRS |= {(r"\lim", r"\sup"): r"\limsup", (r"\lim", r"\inf"): r"\liminf", (r"\dots", r"\dots"): r"\dots"}


class Scanner:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.texts = [token.text for token in tokens] + [""]
        self.at = 0
        self.out: list[Lexeme] = []
        self.gap = 0
        self.depth = 0
        self.subscripts = 0  # how many hold the place
        self.tables: list[bool] = []  # for each open environment, whether it is a matrix
        self.lefts: list[tuple[int, str]] = []  # the place and the sign of each open \left
        self.notes: list[Sequence[Token]] = []

    def peek(self) -> str:
        while (text := self.texts[self.at]) == " ":
            self.at += 1
        return text

    def emit(self, text: str, start: int, font: str = "") -> None:
        if text in _LONE_BARS and text.replace("r", "l", 1) not in self.unclosed():
            text = _LONE_BARS[text]
        if is_words(text) and words_in(text).strip() == "and" and self.is_in_probability():
            text = r"\cap"
        if self.out and (pair := _PAIRS.get((self.out[-1].text, text))) and (text != "|" or self.doubles_bar()):
            text, (_, start, _, _, self.gap) = pair, self.out.pop()
        self.out.append(Lexeme(text, start, max(start, self.tokens[self.at - 1].end), font, self.gap))
        self.gap = 0

    def unclosed(self) -> list[str]:
        """The latest lexemes that are in no closed bracket, last first, back to the bracket that is still open."""
        texts, depth = [], 0
        for lexeme in reversed(self.out[-_LOOKBACK:]):
            depth += lexeme.text in spelling.CLOSERS
            if not depth:
                texts.append(lexeme.text)
            depth -= lexeme.text in spelling.OPENERS
            if depth < 0:
                break
        return texts

    def is_in_probability(self) -> bool:
        """Whether a bracket of P is open here, and an event has just ended."""
        texts = [lexeme.text for lexeme in self.out[-_LOOKBACK:]]
        closers = partners(texts)
        opened = (at for at in range(1, len(texts)) if texts[at] in ("(", "[") and at not in closers)
        return any(texts[at - 1] in ("P", r"\mathbb{P}") for at in opened) and not (
            self.awaits_operand() or is_words(texts[-1])
        )

    def doubles_bar(self) -> bool:
        """Whether a second bar makes `\\|` of the first, which it does not in `|a||b|` or `E[X | |Y|]`."""
        if len(self.out) < 2 or self.out[-2].text in BEFORE_OPERAND:
            return True
        earlier = self.unclosed()[1:]
        return bool(earlier.count(r"\|") % 2) or not (
            earlier.count("|") % 2 or self.texts[self.at - 3 : self.at - 1] == ["|", " "]
        )

    def raw(self, opener: str = "{", closer: str = "}") -> str:
        """The text of the next argument, unread."""
        is_enclosed, start = self.peek() == opener, self.at
        self.at = min(argument_end(self.texts, start, opener, closer), len(self.tokens))
        return "".join(self.texts[start + is_enclosed : self.at - is_enclosed])

    def skip(self, text: str) -> None:
        self.at += self.peek() == text

    def number(self, token: Token, font: str, alone: bool) -> None:
        text, is_certain = token.text, True
        if not alone and self.texts[self.at] not in ("}", ""):
            in_brackets = "," in self.texts[self.at : self.at + 3] and not spelling.OPENERS.isdisjoint(self.unclosed())
            text, length, is_certain = read_number(self.texts, self.at - 1, in_brackets=in_brackets)
            self.at += length - 1
        self.symbol(text, token.start, font if is_certain else UNREAD_FONT)

    def symbol(self, text: str, start: int, font: str) -> None:
        if font in spelling.ALPHABETS:
            text, font = f"{font}{{{text}}}", ""
        self.emit(text, start, font)

    def is_decimal_point(self) -> bool:
        """Whether the point just read starts a number. The one in `(a + b).5` may as well be a product."""
        if self.texts[self.at] not in _DIGITS:
            return False
        is_apart = self.texts[self.at - 2] in (" ", r"\,", *spelling.GAPS)
        return is_apart or self.awaits_operand() or self.out[-1].text in _BEFORE_NUMBER

    def overlong_argument(self) -> bool:
        """Reads the script of `A^-1` or `2^10`, of which TeX takes one token though the author meant them all."""
        self.peek()
        first, ahead = self.at, "".join(text if len(text) == 1 else "?" for text in self.texts[self.at : self.at + 12])
        base, sign = ("", "", *(lexeme.text for lexeme in self.out[-3:-1]))[-2:]
        match = _OVERLONG.match(ahead) or (re.match(r"-[\w?(]", ahead) if (base, sign) == ("e", "^") else None)
        is_square = sign == "^" and not base[:1].isdigit() and re.match(r"2\d[a-zA-Z?(]", ahead)
        if match is None or is_square or (base == r"\log" and ahead[0] == "2"):  # `\sigma^22\pi`, `\log_23`
            return False
        if sign == "^" and re.fullmatch(r"-\d", match[0]):
            for text in match[0]:
                self.at += 1
                self.emit(text, self.tokens[self.at - 1].start)
        else:
            self.at += match.end()
            self.unread(first)
        return True

    def glued_digits(self) -> str:
        """The digits that end a name typed as in code, such as `x1`. Those of `n2^n` or `a2b` are a factor."""
        if self.subscripts or self.texts[self.at] not in _DIGITS:
            return ""
        match = _GLUED.match("".join(self.texts[self.at : self.at + 8]))
        return match[0] if match else ""

    def starts_operand(self, at: int) -> bool:
        text = self.texts[after_space(self.texts, at)]
        return (len(text) == 1 and text.isalnum()) or spelling.SIGNS.get(text, text) in _FACTOR_STARTS

    def is_mark_in_use(self) -> bool:
        """Whether the box or triangle just read is a symbol or a sign, and does not end a proof or start a comment."""
        after = self.peek()
        is_operand = after in ("+", "-", "=", "^", "_", *spelling.BINARY) and not self.gap
        is_sign = self.gap < 2 and self.starts_operand(self.at) and after not in spelling.UPRIGHT
        return bool(self.out) and (is_operand or is_sign)

    def awaits_operand(self) -> bool:
        return not self.out or self.out[-1].text in BEFORE_OPERAND

    def is_product_dot(self) -> bool:
        """Whether a full stop stands between two factors, as in `a.b` or `a . b`, and does not end a sentence."""
        if self.awaits_operand() or self.out[-1].text in (".", "..", r"\dots") or is_words(self.out[-1].text):
            return False
        ahead = "".join(self.texts[self.at : self.at + 8])
        before = self.out[-1].text
        if before == "0" or (_IN_NUMERAL if before.isdigit() else _NO_FACTOR).match(ahead):
            return False
        if (
            self.texts[self.at] == " " and self.texts[self.at - 2] != " "
        ):  # a full stop, unless it stands between brackets
            return before in (")", "}") and ahead.startswith((" (", r" \left", r" \frac")) and not _LABEL.match(ahead)
        is_number = self.texts[after_space(self.texts, self.at)] in _DIGITS
        return self.starts_operand(self.at) and not is_number

    def left_transpose(self, token: Token) -> bool:
        """Reads the French `{}^t A`, or a `^t` that has nothing before it to stand on."""
        ahead = [text for text in self.texts[self.at - 1 : self.at + 9] if text]
        if "t" not in ahead or (token.text == "^" and not self.awaits_operand()):
            return False
        for length in range(len(ahead), 1, -1):
            if _LEFT_TRANSPOSE.fullmatch("".join(ahead[:length])):
                self.at += length - 1
                return True
        return False

    def is_prose(self, content: str, word: str) -> bool:
        """Whether a lone word links two formulas, as in `p \\text{ implies } q`, and so is no name."""
        is_between = not self.awaits_operand() and self.peek() not in (*BEFORE_OPERAND, *spelling.CLOSERS, "_", "^", "")
        return word.lower() in spelling.CONNECTIVES or (content == f" {word} " and word.islower() and is_between)

    def is_differential(self, letters: str) -> bool:
        """Whether letters such as `dxdy` end an integral, and so are no word."""
        return bool(_DIFFERENTIALS.fullmatch(letters)) and not spelling.INTEGRALS.keys().isdisjoint(self.texts)

    def unknown(self, command: str, start: int) -> None:
        """An undefined macro: a name if it stands alone, and unread together with its arguments."""
        first = end = self.at
        if self.texts[first] == "[":
            self.at = min(argument_end(self.texts, first, "[", "]"), len(self.tokens))
        while self.peek() == "{" and self.texts[self.at + 1] not in ("}", "^", "_"):
            self.raw()
            end = self.at
        self.at = end
        if end == first:
            self.emit(command, start, UNDEFINED_FONT)
        else:
            self.unread(first - 1)

    def unread(self, first: int) -> None:
        """The tokens from `first` to here, as one lexeme."""
        spaced = " ".join(text for text in self.texts[first : self.at] if text != " ")
        source = re.sub(r"(\\[A-Za-z]+ (?=[A-Za-z])|\\[A-Za-z]+|\\.)| ", lambda match: match[1] or "", spaced)
        self.emit(source, self.tokens[first].start, UNREAD_FONT)

    def delimiter(self, sizer: str, start: int) -> None:
        sign = spelling.SIGNS.get(self.peek(), self.peek())
        sign = sign[1] if sign in (r"\(", r"\)") else sign  # escaped for Markdown
        side = {"t": "left" if "left" in sizer else "right", "l": "left", "r": "right", "e": "middle"}.get(sizer[-1])
        if sign in ("", "{", "}"):
            return
        self.at += 1
        sign = _SIDED.get((side or "", sign), sign)
        if sign == r"\lvert" and self.peek() == "_":
            sign = "|"
        if sizer.endswith("left"):
            self.lefts.append((len(self.out), sign))
        elif sizer.endswith("right") and self.lefts:
            sign = self.paired(*self.lefts.pop(), sign)
        if sign != ".":
            self.emit(sign, start)

    def paired(self, at: int, left: str, right: str) -> str:
        """The sign that a \\right stands for, given its \\left. A bar with an invisible partner encloses nothing."""
        if at >= len(self.out):
            return right
        if left == "." and right == r"\}" and self.gap == 2:  # after an environment, it gathers the rows
            return "."
        if left == "." and right == r"\rvert" and self.peek() in ("_", "^"):
            texts = [lexeme.text for lexeme in self.out[at:]]
            if texts.count("{") == texts.count("}") and "\\\\" not in [each.text for each in self.out[at - 2 : at]]:
                self.out.insert(at, Lexeme(r"\left.", self.out[at].start, self.out[at].start))
                return r"\right|"
        elif left == self.out[at].text == r"\lvert" and right not in (r"\rvert", r"\lvert"):
            self.out[at] = self.out[at]._replace(text="|")
        elif left == self.out[at].text == r"\lVert" and right not in (r"\rVert", r"\lVert"):
            self.out[at] = self.out[at]._replace(text=r"\|")
        return right

    def environment(self, command: str, start: int) -> None:
        name = self.raw().rstrip("*")
        if command == r"\end":
            if self.tables and self.tables.pop():
                self.emit(command, start)
            elif self.precedes_row():
                self.emit("\\\\", start)
            else:
                self.gap = 2
            return
        if self.peek() == "[" and self.at + 2 < len(self.tokens) and self.tokens[self.at + 2].text == "]":
            self.raw("[", "]")
        if name in ("array", "alignat", "alignedat", "IEEEeqnarray"):
            self.raw()
        in_brackets = bool(self.out) and self.out[-1].text in ("(", "[", r"\{", r"\lvert", "|")
        is_cases = bool(self.out) and self.out[-1].text == r"\{" and (name == "array" or self.lacks_right_brace())
        self.tables.append(name in spelling.MATRICES or (name == "array" and in_brackets) or is_cases)
        if is_cases:
            name, start = "cases", self.out.pop().start
        if self.tables[-1]:
            self.emit(rf"\begin{{{name}}}", start)

    def precedes_row(self) -> bool:
        """Whether a left side and an aligned sign come next, so that they start a row of their own."""
        ahead = [text for text in self.texts[self.at : self.at + _LOOKBACK] if text != " "]
        stops = (at for at, text in enumerate(ahead) if text in ("&", "\\\\", r"\end", r"\right", *spelling.RELATIONS))
        at = next(stops, 0)
        return at > 0 and ahead[at : at + 2] == ["&", "="]

    def lacks_right_brace(self) -> bool:
        """Whether the environment that has just begun is followed by something other than a closing brace."""
        end = argument_end([r"\begin", *self.texts[self.at :]], 0, r"\begin", r"\end") + self.at - 1
        end = argument_end(self.texts, min(end, len(self.tokens)))
        return {r"\}", r"\rbrace"}.isdisjoint(self.texts[end : end + 4])
