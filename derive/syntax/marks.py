"""Marks on a symbol: accents, scripts, and the signs that follow a factor."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.read.document import Span
from derive.syntax.cursor import SCRIPT_SIGNS
from derive.syntax.lexemes import UNREAD_FONT, Lexeme
from derive.syntax.printer import latex
from derive.syntax.tree import MINUS_ONE, PERCENT, POSTFIX, Node, parts_of

if TYPE_CHECKING:
    from derive.syntax.parser import Parser

TRANSPOSES = ("T", r"\top")


def _is_sample_mark(base: Node, texts: list[str]) -> bool:
    """`x^{(i)}` and `w^{(t+1)}` are labels; `e^{(a+b)}` is a power."""
    return base.text != "e" or len(texts) == 3


def _split_marks(script: Sequence[Lexeme]) -> list[Sequence[Lexeme]]:
    """`^{(i)T}`, `^{*T}` and `^{-1^T}` are two marks each."""
    texts = [lexeme.text for lexeme in script]
    if texts and all(text in ("'", r"\prime") for text in texts):
        return [[lexeme] for lexeme in script]
    for size in (1, 4):
        head, tail = texts[:-size], texts[-size:]
        if size == 4 and tail[:2] != ["^", "{"]:
            continue
        closed = head in (["*"], ["-", "1"], ["'"]) or (head[:1] == ["("] and len(head) == 3)
        mark = tail[0 if size == 1 else 2] if head else ""
        if closed and (mark in TRANSPOSES or mark in (r"\prime", "'") or (mark == "2" and head[0] in "(*")):
            return [script[:-size], [script[-1 if size == 1 else -2]]]
    if texts[:2] == ["^", "{"] and len(texts) == 4:
        return [script[2:3]]
    return [script] if script else []


def accented(accent: str, node: Node, span: Span) -> Node:
    """`\\hat{\\mu_1}` is `\\hat{\\mu}_1`; an accent over a whole expression makes a name of it."""
    if node.kind == "name":
        stem, star, _ = node.text.partition("^*")
        return Node("name", (), f"{accent}{{{stem}}}{star}", node.font, span)
    if node.kind in POSTFIX and not (accent == r"\bar" and node.kind == "sup"):
        return Node(node.kind, (accented(accent, node.args[0], span), *node.args[1:]), node.text, span=span)
    return Node("name", (), f"{accent}{{{latex(node)}}}", span=span)


def _are_limits(below: Sequence[Sequence[Lexeme]], above: Sequence[Sequence[Lexeme]]) -> bool:
    """Whether the scripts of a square bracket are those of `[F]_a^b`, and not of `[A]_{ij}^2` or `[x_i]_{i=1}^n`."""
    if len(below) != 1 or len(above) != 1:
        return False
    lower, upper = ("".join(lexeme.text for lexeme in script) for script in (below[0], above[0]))
    is_index = set(lower.partition("=")[0]) <= set("ijklmn+") or "," in lower
    is_power = upper in ("2", "-1") and not re.fullmatch(r"(\w=)?-?([\d.]+|\\infty)", lower)
    return not (is_index or is_power or upper in ("", "'", "*", r"\top") or (upper == "T" and lower != "0"))


def suffixed(parser: Parser, node: Node, first: int) -> Node:
    """Attach scripts, a factorial sign and a percent sign."""
    node = _scripted(parser, node, first)
    if parser.take("!"):
        if parser.take("!"):
            return parser.unread(first)
        node = _scripted(parser, parser.make("factorial", first, node), first)
    if parser.take(r"\%"):
        return parser.make("frac", first, node, parser.make("number", parser.at - 1, text="100"), text=PERCENT)
    return node


def _scripted(parser: Parser, node: Node, first: int) -> Node:
    """Attach scripts as they are seen, whatever the order in which they were typed."""
    if parser.texts[parser.at] not in SCRIPT_SIGNS:
        return node
    below, above = parser.scripts()
    if node.kind == "group" and node.text == "[" and len(node.args) == 1 and _are_limits(below, above):
        return parser.make("evaluated", first, node.args[0], parser.inside(below[0]), parser.inside(above[0]))
    if node.kind == "bars" and _are_limits(below, above) and (below[0][0].text == "0" or above[0][0].text == r"\infty"):
        return parser.unread(first)  # bars that stand for the brackets of [F]_a^b
    marks = [mark for script in above for mark in _split_marks(script)]
    while marks and node.kind in ("name", "sample"):
        texts = [lexeme.text for lexeme in marks[0]]
        if node.kind == "name" and (set(texts) == {"*"} or (texts in (["+"], ["-"]) and node.text.islower())):
            node = Node(
                "name",
                (),
                f"{node.text}^{texts[0]}" if len(texts) == 1 else f"{node.text}^{{{''.join(texts)}}}",
                node.font,
                parser.span_from(first),
            )
        elif texts[0] == "(" and texts[-1] == ")" and texts.count("(") == 1 and _is_sample_mark(node, texts):
            node = parser.make("sample", first, node, parser.inside(marks[0][1:-1]))
        else:
            break
        del marks[0]
    for script in below:
        if script:
            node = parser.make("sub", first, node, *parts_of("list", label(parser, script)))
    for mark in marks:
        node = _raised(parser, node, mark, first)
    return node


def label(parser: Parser, script: Sequence[Lexeme]) -> Node:
    """A subscript; one that is no expression, such as `+` or `<t`, is just part of a name."""
    node = parser.inside(script)
    if node.kind != "unread" or any(lexeme.font == UNREAD_FONT for lexeme in script):
        return node
    text = re.sub(r"\\text|[\\{}^_]", "", " ".join(lexeme.text for lexeme in script))
    return Node("words", text=rf"\text{{{text}}}", span=node.span)


def _raised(parser: Parser, node: Node, mark: Sequence[Lexeme], first: int) -> Node:
    texts = [lexeme.text for lexeme in mark]
    if len(texts) == 1 and texts[0] in TRANSPOSES:
        return parser.make("transpose", first, node, text=texts[0])
    if len(texts) == 2 and texts[0] == "-" and texts[1] in TRANSPOSES:
        return parser.make("transpose", first, parser.make("sup", first, node, MINUS_ONE), text=texts[1])
    if texts in (["'"], [r"\prime"]):
        return parser.make("prime", first, node)
    if texts in (["+"], [r"\dagger"]) or (
        texts in (["-"], ["g"]) and node.kind == "group" and node.args[0].kind == "product"
    ):
        return parser.make("pinv", first, node, text=texts[0])
    return parser.make("sup", first, node, parser.inside(mark))
