"""Marks on a symbol: accents, and superscripts that hold more than one thing."""

import re
from collections.abc import Sequence

from derive.read.document import Span
from derive.syntax.lexer import Lexeme
from derive.syntax.printer import latex
from derive.syntax.tree import POSTFIX, Node

TRANSPOSES = ("T", r"\top")


def is_sample_mark(base: Node, texts: list[str]) -> bool:
    """`x^{(i)}` and `w^{(t+1)}` are labels; `e^{(a+b)}` is a power."""
    return base.text != "e" or len(texts) == 3


def split_marks(script: Sequence[Lexeme]) -> list[Sequence[Lexeme]]:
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


def are_limits(below: Sequence[Sequence[Lexeme]], above: Sequence[Sequence[Lexeme]]) -> bool:
    """Whether the scripts of a square bracket are those of `[F]_a^b`, and not of `[A]_{ij}^2` or `[x_i]_{i=1}^n`."""
    if len(below) != 1 or len(above) != 1:
        return False
    lower, upper = ("".join(lexeme.text for lexeme in script) for script in (below[0], above[0]))
    is_index = set(lower.partition("=")[0]) <= set("ijklmn+") or "," in lower
    is_power = upper in ("2", "-1") and not re.fullmatch(r"(\w=)?-?([\d.]+|\\infty)", lower)
    return not (is_index or is_power or upper in ("", "'", "*", r"\top") or (upper == "T" and lower != "0"))
