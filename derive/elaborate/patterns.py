"""Whole numbers in subscripts and exponents, and the general term of a series whose first terms are written."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import factorial

from derive.resolve.names import is_call, letter, operand
from derive.syntax.tree import MINUS_ONE, ZERO, Node, bare, bracketed, joined, rewrite, walk

_MOST_NUMBERS = 5
_LARGEST = 12  # of an exponent or a factorial that is worked out
_FACTORIALS = {str(factorial(n)): Node("factorial", (Node("number", text=str(n)),)) for n in range(3, 8)}
_Monomial = tuple[Fraction, tuple[tuple[Hashable, int], ...]]  # a number, and the other factors with their powers
Linear = dict[str, int]  # the coefficient of each letter, and under "" the constant


def linear(node: Node | None) -> Linear | None:
    if node is None or node.kind in ("name", "number"):
        is_whole = node is not None and node.text.isdigit() and len(node.text) < 6
        return {"": int(node.text)} if node and is_whole else {node.text: 1} if node and node.kind == "name" else None
    if node.kind not in ("add", "neg", "group") or (node.kind == "group" and len(node.args) > 1):
        return None
    return combined(*((linear(arg), -1 if node.kind == "neg" else 1) for arg in node.args))


def combined(*parts: tuple[Linear | None, int]) -> Linear | None:
    total: Counter[str] = Counter()
    for form, weight in parts:
        if form is None:
            return None
        total.update({text: weight * count for text, count in form.items()})
    return {text: count for text, count in total.items() if count}


def written(form: Linear | None) -> Node | None:
    if form is None or any(abs(count) > 1 for text, count in form.items() if text):
        return None
    ordered = sorted(form.items(), key=lambda item: (not item[0], item[1] < 0))
    terms = [(letter(text) if text else Node("number", text=str(abs(count))), count) for text, count in ordered]
    return joined("add", [Node("neg", (term,)) if count < 0 else term for term, count in terms]) if terms else ZERO


def general_term(terms: Sequence[Node], index: Node) -> tuple[Node, int, int] | None:
    """The term at each index of the series that goes on from these, its first index, and how many of them it has.

    Each number in the last term may rise by 1 or 2 a term. That must explain three terms, or two with a subscript.
    """
    is_negative = [term.kind == "neg" for term in terms]
    alternates = len(terms) > 1 and is_negative[-1] != is_negative[-2]
    last = rewrite(terms[-1].args[0] if is_negative[-1] else terms[-1], _with_factorial)
    numbers = [part for part in walk(last) if linear(part) is not None and part.kind == "number"]
    below = [
        number
        for part in walk(last)
        if part.kind in ("sub", "sample")
        for each in part.args[1:]
        for number in walk(each)
    ]
    if len(terms) < 2 or len(numbers) > _MOST_NUMBERS:
        return None
    forms = [_monomial(term) for term in reversed(terms[:-1])]
    best, count = (0,) * len(numbers), 1
    for steps in product((0, 1, 2), repeat=len(numbers)):
        matched = 1
        while any(steps) and matched < len(terms):
            earlier = _filled(
                last, (_shifted(number, {"": -step * matched}) for number, step in zip(numbers, steps, strict=True))
            )
            is_negated = is_negative[-1] != (alternates and matched % 2 == 1)
            form = _monomial(Node("neg", (earlier,)) if is_negated else earlier)
            if form is None or form != forms[matched - 1]:
                break
            matched += 1
        best, count = (steps, matched) if matched > count else (best, count)
    moving = [(number, step) for number, step in zip(numbers, best, strict=True) if step]
    if count < 3 - any(number is each for number, _ in moving for each in below):
        return None
    at = max(count - 1, min((int(number.text) for number, step in moving if step == 1), default=0))
    body = _filled(
        last, (_shifted(number, {index.text: step, "": -step * at}) for number, step in zip(numbers, best, strict=True))
    )
    if alternates:
        exponent = written({index.text: 1, **({"": 1} if (at + is_negative[-1]) % 2 else {})}) or index
        body = Node("product", (Node("sup", (bracketed(MINUS_ONE), exponent)), operand(body)))
    elif is_negative[-1]:
        body = bracketed(Node("neg", (body,)))
    return body, at - count + 1, count


def _with_factorial(node: Node) -> Node | None:
    """The 6 under x^3 is 3!."""
    is_under_power = node.kind == "frac" and any(part.kind == "sup" for part in walk(node.args[0]))
    found = _FACTORIALS.get(node.args[1].text) if is_under_power else None
    exponents = [part.args[1] for part in walk(node) if part.kind == "sup"]
    return node.with_args(node.args[0], found) if found and found.args[0] in exponents else None


def _shifted(number: Node, change: Linear) -> Node:
    form = combined((linear(number), 1), (change, 1)) or {}
    doubled = {
        text: Node("product", (Node("number", text="2"), letter(text))) for text in form if text and form[text] == 2
    }
    plain = written({text: 1 if text in doubled else count for text, count in form.items()}) or ZERO
    return rewrite(plain, lambda part: doubled.get(part.text))


def _filled(node: Node, numbers: Iterator[Node], *, is_script: bool = False) -> Node:
    """The node with these in place of its whole numbers, in order."""
    if node.kind == "number" and linear(node) is not None:
        return next(numbers) if is_script else operand(next(numbers))
    has_scripts = node.kind in ("sub", "sample", "sup")
    return node.with_args(
        *(_filled(arg, numbers, is_script=has_scripts and at > 0) for at, arg in enumerate(node.args))
    )


def _constant(node: Node) -> int | None:
    form = linear(node)
    return form.get("", 0) if form is not None and set(form) <= {""} else None


def _key(node: Node) -> Hashable:
    """The same for t + 1 - 1 as for t."""
    form = linear(node)
    return (
        (node.kind, node.text, *map(_key, node.args))
        if form is None
        else frozenset(item for item in form.items() if item[1])
    )


def _monomial(node: Node) -> _Monomial | None:
    """The same for terms that differ only in factors of 1 and in how numbers are written. None if it has no value."""
    node = bare(node)
    value = _constant(node.args[0] if node.kind == "factorial" else node)
    if value is not None and node.kind == "factorial":
        return (Fraction(factorial(value)), ()) if 0 <= value <= _LARGEST else None
    if value is not None or node.text == "I" or (node.kind == "sup" and _constant(node.args[0]) == 1):
        return Fraction(1 if value is None else value), ()
    exponent = _constant(node.args[1]) if node.kind == "sup" else None
    if exponent is not None and abs(exponent) <= _LARGEST:
        base = _monomial(node.args[0])
        is_whole = base is not None and len(base[1]) > 1 and exponent not in (0, 1)  # (AB)^2 is not A^2 B^2
        return _product([((Fraction(1), ((base, 1),)) if is_whole else base, exponent)])
    if node.kind == "neg":
        return _product([((Fraction(-1), ()), 1), (_monomial(node.args[0]), 1)])
    if node.kind == "frac" or node.text == "/":
        return _product([(_monomial(node.args[0]), 1), (_monomial(node.args[1]), -1)])
    if (node.kind == "product" and not is_call(node)) or node.text in (r"\cdot", r"\times"):
        return _product([(_monomial(arg), 1) for arg in node.args])
    return Fraction(1), ((_key(node), 1),)


def _product(parts: Sequence[tuple[_Monomial | None, int]]) -> _Monomial | None:
    number, factors = Fraction(1), []
    for part, exponent in parts:
        if part is None or (exponent < 0 and not part[0]):
            return None
        number *= part[0] ** exponent
        factors += [(factor, power * exponent) for factor, power in part[1] if exponent]
    return number, tuple(factors) if number else ()
