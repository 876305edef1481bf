"""A tree to standard LaTeX. Parsing the text gives the same tree again."""

import re
from typing import assert_never

from derive.syntax.tree import EMPTY, PERCENT, Node, once_a_node

_CLOSER = {"(": ")", "[": "]", r"\{": r"\}"}
_STANDARD = frozenset(
    [r"\log", r"\exp", r"\det", r"\sin", r"\cos", r"\tanh", r"\sinh", r"\cosh", r"\min", r"\max", r"\sum", r"\prod"]
)
_STANDARD |= {r"\tan", r"\arctan", r"\arcsin", r"\arccos", r"\lim", r"\sup", r"\inf", r"\bigcup", r"\bigcap"}
_RENAMED = {r"\vect": r"\operatorname{vec}", r"\argmin": r"\arg\min", r"\argmax": r"\arg\max"}
_RELATIONS = {f"={mark}": rf"\overset{{{mark}}}{{=}}" for mark in "!?+"} | {r"\sim_iid": r"\overset{iid}{\sim}"}
_SEPARATORS = {"|": r" \mid ", "": r" \mid ", r"\|": r" \| ", ";": "; "}
_LETTER = re.compile(r"(?:\\(?:hat|tilde|bar|check|dot|ddot|breve)\{)*(\\[A-Za-z]+(?!\{)\b|[A-Za-z0-9.]+)")


def relation_sign(sign: str) -> str:
    return _RELATIONS.get(sign, sign)


@once_a_node
def latex(node: Node) -> str:
    args, text = node.args, node.text
    match node.kind:
        case "number" | "name":
            return _in_font(text, node.font)
        case "words" | "unread":
            return text
        case "dots":
            return r"\dots"
        case "empty":
            return ""
        case "add":
            rest = (f" - {latex(term.args[0])}" if term.kind == "neg" else f" + {latex(term)}" for term in args[1:])
            return latex(args[0]) + "".join(rest)
        case "neg":
            return "-" + latex(args[0])
        case "product":
            return " ".join(map(_factor, args))
        case "binary" | "relation":
            return f"{latex(args[0])} {relation_sign(text)} {latex(args[1])}"
        case "frac" if text == PERCENT:
            return latex(args[0]) + r"\%"
        case "frac":
            return rf"\frac{{{latex(args[0])}}}{{{latex(args[1])}}}"
        case "sqrt":
            return rf"\sqrt{{{latex(args[0])}}}"
        case "root":
            return rf"\sqrt[{latex(args[0])}]{{{latex(args[1])}}}"
        case "factorial":
            return latex(args[0]) + "!"
        case "binomial":
            return rf"\binom{{{latex(args[0])}}}{{{latex(args[1])}}}"
        case "integral":
            differential = "" if args[3] == EMPTY else rf" \, d{latex(args[3])}"
            return rf"\int{_limits(args[0], args[1])} {latex(args[2])}{differential}"
        case "evaluated":
            return rf"\left. {latex(args[0])} \right|{_limits(args[1], args[2])}"
        case "sub":
            indices = _listed(args[1:])
            return f"{latex(args[0])}_{_script(indices.replace(' ', '') if _is_index_run(args[1]) else indices)}"
        case "sample":
            return f"{latex(args[0])}^{{({latex(args[1])})}}"
        case "sup" if args[0].kind == "call" and len(args[0].args) == 1 and args[0].args[0].kind != "group":
            return f"({latex(args[0])})^{_script(latex(args[1]))}"
        case "sup":
            return f"{_raised_base(args[0])}^{_script(latex(args[1]))}"
        case "transpose" | "pinv":
            return f"{_raised_base(args[0])}^{text}"
        case "prime":
            return _raised_base(args[0]) + "'"
        case "group":
            opener = text.rstrip("; ")
            inner = {"": ", ", ";": "; ", " ": r" \ "}[text[len(opener) :]].join(map(latex, args))
            tall = r"\frac" in inner or r"\sum" in inner
            return rf"\left{opener} {inner} \right{_CLOSER[opener]}" if tall else opener + inner + _CLOSER[opener]
        case "given":
            return latex(args[0]) + _SEPARATORS[text] + latex(args[1])
        case "list":
            return _listed(args)
        case "bars":
            return rf"\lvert {_listed(args)} \rvert"
        case "norm":
            inner = _listed(args)
            return rf"\lVert {inner} \rVert" if r"\|" in inner else rf"\|{inner}\|"
        case "inner":
            return rf"\langle {_listed(args)} \rangle"
        case "call" if text in (r"\floor", r"\ceil"):
            return rf"\l{text[1:]} {latex(args[0])} \r{text[1:]}"
        case "call":
            base = _limits(args[1], EMPTY) if len(args) > 1 else ""
            return _operator(text) + base + ("" if args[0].kind == "group" else " ") + latex(args[0])
        case "big":
            return f"{_operator(text)}{_limits(args[0], args[1])} {latex(args[2])}"
        case "derivative":
            return _derivative(node)
        case "matrix":
            rows = r" \\ ".join(map(latex, args))
            return rf"\begin{{{text}}} {rows} \end{{{text}}}"
        case "row":
            return " & ".join(map(latex, args))
        case "brace":
            return rf"\underbrace{{{latex(args[0])}}}_{{{latex(args[1])}}}"
        case _:
            assert_never(node.kind)


def _in_font(text: str, font: str) -> str:
    letter = _LETTER.match(text) if font.startswith("\\") else None
    if letter is None:
        return text
    return f"{text[: letter.start(1)]}{font}{{{letter[1]}}}{text[letter.end(1) :]}"


def _factor(node: Node) -> str:
    """In braces, a macro cannot take the next factor for its argument."""
    return f"{{{latex(node)}}}" if node.kind == "unread" else latex(node)


def _limits(lower: Node, upper: Node) -> str:
    return "".join(f"{sign}{{{latex(limit)}}}" for sign, limit in (("_", lower), ("^", upper)) if limit != EMPTY)


def _listed(nodes: tuple[Node, ...]) -> str:
    return ", ".join(map(latex, nodes))


def _is_index_run(node: Node) -> bool:
    return node.kind == "product" and all(arg.text in tuple("ijklmn") for arg in node.args)


def _script(text: str) -> str:
    return text if len(text) == 1 and text != "T" else f"{{{text}}}"


def _raised_base(node: Node) -> str:
    """TeX refuses two superscripts on one base."""
    inner = node.args[0] if node.kind == "sub" else node
    raised = inner.kind in ("sup", "sample", "transpose", "pinv", "prime") or inner.text[-2:-1] == "^"
    return f"{{{latex(node)}}}" if raised else latex(node)


def _operator(sign: str) -> str:
    return sign if sign in _STANDARD else _RENAMED.get(sign, rf"\operatorname{{{sign[1:]}}}")


def _derivative(node: Node) -> str:
    body, *variables = node.args
    order = "^2" if len(variables) == 2 else ""
    if node.text == r"\nabla":
        below = "" if variables[0] == EMPTY else f"_{{{latex(variables[0])}}}"
        return rf"\nabla{below}{order} {latex(body)}"
    below = " ".join(f"{node.text} {latex(variable)}" for variable in variables)
    return rf"\frac{{{node.text}{order} {latex(body)}}}{{{below}}}"
