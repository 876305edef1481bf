"""What a formula declares: a shape, a sign, a distribution, or the rows of a matrix."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

from derive.algebra.facts import Fact
from derive.algebra.sizes import ONE, Size, fixed, named
from derive.resolve import customs
from derive.resolve.customs import Distribution
from derive.resolve.hypotheses import (
    HasFact,
    HasLaw,
    HasRank,
    HasShape,
    HasTrait,
    Holds,
    Independent,
    IndependentGiven,
    Proposition,
    Ranges,
    Relation,
)
from derive.resolve.names import (
    EXPECTATION,
    VARIANCE,
    Name,
    arguments_of,
    call,
    innermost,
    is_call,
    is_index_letter,
    letter,
    name_of,
    operand,
    substituted,
    without_fonts,
)
from derive.resolve.shaping import shaped, shaped_formula
from derive.syntax.layout import Chain
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, ZERO, Node, bare, is_zero, joined, once_a_node, parts_of, walk

ORDERS = {"<": "<", r"\le": "<=", ">": ">", r"\ge": ">="}
_LARGEST_TRIED = 12  # a larger size is named by its digits, so that it can be tried small
_MOST_DIGITS = 12
_NUMBERS = (r"\mathbb{R}", "R", r"\mathcal{R}", r"\mathrm{IR}", r"\mathbb{N}", r"\mathbb{Z}", r"\mathbb{R}^*")
_SETS: dict[str, Fact] = {
    r"\{0, 1\}": "0 or 1",
    r"\{1, 0\}": "0 or 1",
    r"\{-1, 1\}": "-1 or 1",
    r"\{1, -1\}": "-1 or 1",
    "(0, 1)": "between 0 and 1",
    "[0, 1]": "between 0 and 1",
    r"(0, \infty)": "positive",
}
_AGAINST_ZERO: dict[str, Fact] = {
    ">": "positive",
    r"\ge": "non-negative",
    "<": "negative",
    r"\ne": "nonzero",
    r"\succ": "positive definite",
    r"\succeq": "positive semi-definite",
}
_MIRRORED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", r"\ne": r"\ne"}
# An equation in one matrix or vector, here A, that says what an adjective would.
_AS_FACTS: dict[str, Fact] = {
    "A^T = A": "symmetric",
    "A^T = -A": "skew-symmetric",
    "A^T = A^{-1}": "orthogonal",
    "A^T A = I": "orthonormal columns",
    "A A^T = I": "orthonormal rows",
    "A^T A = 1": "unit norm",
    r"\|A\| = 1": "unit norm",
    r"\|A\|_2 = 1": "unit norm",
    r"\|A\|^2 = 1": "unit norm",
    "A^2 = A": "idempotent",
    "A A = A": "idempotent",
    "1^T A = 0": "centred",
    "1^T A = 1": "sums to one",
}


@once_a_node
def size_in(node: Node) -> Size | None:
    """The size that the node writes, such as `d+1`; None if it is no polynomial in letters."""
    node = bare(node)
    if node.kind == "number":
        if not node.text.isdigit() or len(node.text) > _MOST_DIGITS:
            return None
        return fixed(int(node.text)) if int(node.text) <= _LARGEST_TRIED else named(str(int(node.text)))
    if name := name_of(node):
        return named(name.text)
    parts = [size_in(arg) for arg in node.args]
    sizes = [part for part in parts if part is not None]
    if len(sizes) < len(parts) or node.kind not in ("add", "neg", "product"):
        return None
    result = ONE if node.kind == "product" else fixed(0)
    for size in sizes:
        result = result.times(size) if node.kind == "product" else result.plus(size, -1 if node.kind == "neg" else 1)
    return result


def number_in(node: Node) -> Fraction | None:
    """The number that the node writes, with its sign."""
    node = bare(node)
    if node.kind == "neg":
        return None if (size := number_in(node.args[0])) is None else -size
    return Fraction(node.text) if node.kind == "number" and len(node.text) <= _MOST_DIGITS else None


def shape_from(name: Name, sizes: Node) -> HasShape | None:
    """From `n` or `n \\times d`."""
    sizes = bare(sizes)
    is_pair = (sizes.kind == "binary" and sizes.text in (r"\times", "*")) or (sizes.kind in ("list", "group"))
    found = [size_in(part) for part in (sizes.args if is_pair else [sizes])]
    if None in found or len(found) > 2:
        return None
    rows, columns = (*found, ONE)[:2]
    if columns == ONE:
        return HasShape(name, "scalar" if rows == ONE else "vector", rows, ONE)
    return HasShape(name, "row" if rows == ONE else "matrix", rows, columns)


def listed_names(node: Node) -> list[Name]:
    """The names in `a, b`. `x_1, \\dots, x_n` is the family x_i. Empty if anything else is listed."""
    node = node.args[0] if node.kind == "sub" and node.args[0].text == r"\{" else node
    items = node.args if node.kind == "list" or (node.kind == "group" and node.text == r"\{") else (node,)
    names = [name_of(item) for item in items if item.kind != "dots"]
    found = [name for name in names if name]
    if len(found) < len(names):
        return []
    if any(item.kind == "dots" for item in items):
        found = [replace(name, indices=(letter("i"),)) if len(name.indices) == 1 else name for name in found]
    return list(dict.fromkeys(found))


def in_set(name: Name, space: Node) -> Iterator[Proposition]:
    """What follows from the name's being in a set."""
    if space.kind == "product" and len(space.args) == 2 and space.args[0].text == "I":
        space = space.args[1]  # `I\!R` draws the doubled stem by hand
    power = space.args[1] if space.kind == "sup" else None
    base = space.args[0] if power else space
    core = innermost(base)
    marks = latex(base).removeprefix(latex(core)) + (latex(power) if power else "")
    if fact := _SETS.get(latex(base)):
        yield HasFact(name, fact)
    elif core.text == r"\mathbb{C}":
        yield HasTrait(name, "complex")
    elif core.text in (r"\mathbb{S}", "S") and power and (size := size_in(power)):
        yield HasShape(name, "matrix", size, size)
        yield HasFact(name, ("symmetric", "positive semi-definite", "positive definite")[min(marks.count("+"), 2)])
        return
    elif base.kind == "group" and (upper := _upper_limit(base.args)):
        yield Ranges(name, upper)
        return
    elif core.text not in _NUMBERS:
        yield HasTrait(name, "described")
        return
    elif (base.kind != "name" and re.search(r"\+|>", latex(base))) or core.text == r"\mathbb{N}":
        yield HasFact(name, "non-negative")
    if core.text in (r"\mathbb{N}", r"\mathbb{Z}"):
        yield HasTrait(name, "integer")
    if shape := (shape_from(name, power) if power else HasShape(name, "scalar", ONE, ONE)):
        yield shape


def _upper_limit(items: Sequence[Node]) -> Size | None:
    """The n of `1, \\dots, n`."""
    is_range = len(items) > 2 and items[0].text == "1" and any(item.kind == "dots" for item in items)
    return size_in(items[-1]) if is_range else None


def declared_by(chain: Chain) -> list[Proposition] | None:
    """What the chain declares, if declaring is all that it does; None if it may be a step."""
    nodes = [shaped(member.node) for member in chain.members if member.node]
    signs = [member.sign for member in chain.members]
    if len(nodes) < len(signs) or signs[0]:
        return None
    if len(nodes) == 1:
        return [*_mapping(nodes[0], None), *sizes_below(nodes[0])]
    if signs[1:] == ["=", r"\sim"] and nodes[0].kind == "given":
        return list(_distributed(_with_value(*nodes[:2]), nodes[2], is_iid=False))
    names, sign, right = listed_names(nodes[0]), signs[1], nodes[1]
    if sign in (r"\to", r"\mapsto"):
        return list(_mapping(nodes[0], right))
    if sign == r"\in":
        return [says for name in names for says in in_set(name, right)] if len(nodes) == 2 else None
    if sign.startswith(r"\sim"):
        return list(_distributed(nodes[0], right, is_iid=sign != r"\sim"))
    if sign == r"\perp" and right.kind == "given":
        others, given = map(listed_names, right.args)
        return [
            IndependentGiven(name, other, tuple(given))
            for name in names
            for other in others
            if given and len(nodes) == 2
        ]
    if sign == r"\perp":
        pairs = list(product(names, listed_names(right)))
        return [*map(Independent, pairs), *(orthogonal(*map(node_of, pair)) for pair in pairs)]
    if sign == "=" and len(nodes) == 2 and right.kind == "list" and any(item.kind == "dots" for item in right.args):
        upper = _upper_limit(right.args)
        return [Ranges(name, upper) for name in names if upper] if all(len(name.text) < 5 for name in names) else None
    if signs[1:] == [r"\le", r"\le"] and nodes[0].text == "1" and (upper := size_in(nodes[2])) and listed_names(right):
        return [Ranges(name, upper) for name in listed_names(right)]
    return None


def _with_value(left: Node, rest: Node) -> Node:
    """Joins `x | y = 0, w` again, which was split at its sign."""
    (*known, last), (value, *more) = left.args[1].args, parts_of("list", rest)
    return left.with_args(left.args[0], Node("list", (*known, Node("relation", (last, value), "="), *more)))


def _mapping(left: Node, target: Node | None) -> Iterator[Proposition]:
    if left.kind == "relation" and left.text == ":" and (name := name_of(left.args[0])):
        yield HasTrait(name, "function")
    elif target is not None and left.kind == "relation":
        yield from _mapping(left.args[0], None)


def sizes_below(node: Node) -> Iterator[Proposition]:
    """`X_{n \\times p}` declares X."""
    for part in walk(node):
        name = name_of(part) if part.kind == "sub" and part.args[1].text == r"\times" else None
        if name and name.stem != "I" and (shape := shape_from(name, part.args[1])):
            yield shape


def moment(operator: str, subject: Node, value: Node) -> Relation:
    return Relation(call(letter(operator), subject), "=", value, "claim")


def orthogonal(first: Node, second: Node) -> Relation:
    product = Node("product", (Node("transpose", (operand(first),), "T"), operand(second)))
    return Relation(product, "=", ZERO, "condition")


def node_of(name: Name) -> Node:
    node = Node("name", text=name.stem, font=r"\mathbf" if name.bold else "")
    for kind, mark in (("sample", "^"), ("sub", "_")):
        if scripts := [index for index, each in zip(name.indices, name.form, strict=True) if each == mark]:
            node = Node("sub" if kind == "sub" else "sample", (node, *scripts))
    return node


def _distributed(left: Node, right: Node, *, is_iid: bool) -> Iterator[Proposition]:
    main, given = arguments_of(call(EMPTY, left))
    subjects = joined("list", main)
    family, parameters = _law(right)
    distribution = customs.DISTRIBUTIONS.get(family)
    is_complete = distribution is not None and len(parameters) == len(distribution.parameters)
    if is_complete and subjects.kind == "sup" and subjects.args[1].text == "2" and (root := name_of(subjects.args[0])):
        yield HasLaw(root, subjects, given, family, parameters)
    for name in listed_names(left.args[0] if left.kind == "given" else left) or listed_names(subjects):
        yield HasTrait(name, "random")
        if is_iid or (distribution and distribution.independent):
            yield from (HasTrait(name, "independent"), HasTrait(name, "identical"))
        if distribution and distribution.gaussian:
            yield HasTrait(name, "gaussian")
        if distribution is None or (distribution.gaussian and is_complete and may_be_deviation(parameters[1])):
            yield HasTrait(name, "described")  # its law is stated, and we cannot be sure which it is
        if distribution is None or not is_complete:
            continue
        subject = node_of(name)
        yield HasLaw(name, subject, given, family, parameters)
        for role, node in zip(("x", *distribution.parameters), (subject, *parameters), strict=True):
            if role in distribution.facts and (own := name_of(node)) and not (role == "x" and own.is_capital):
                yield HasFact(own, distribution.facts[role])
        if given:
            subject = Node("given", (Node("list", (subject,)), Node("list", given)), "|")
        for operator, formula in ((EXPECTATION, distribution.mean), (VARIANCE, distribution.variance)):
            if formula:
                yield moment(operator, subject, with_parameters(distribution, formula, parameters))


def may_be_deviation(spread: Node) -> bool:
    """Whether the second parameter of a normal law is a letter that is seldom a variance."""
    return (name := name_of(spread)) is not None and name.letter in customs.letters("deviations")


def _law(node: Node) -> tuple[str, tuple[Node, ...]]:
    """The name of a distribution and its parameters. The name may have been read as letters side by side, or as exp."""
    if node.kind == "call" and node.text == r"\exp":
        return r"\mathrm{Exponential}", (bare(node.args[0]),)
    *before, last = (node,) if is_call(node) else parts_of("product", node)
    if is_call(last):
        before.append(last.args[0])
    elif last.kind == "group" and last.text != r"\{":
        last = call(EMPTY, *last.args)
    else:
        return "", ()
    if last.args[1].text == r"\{":  # a set of values
        return "", ()
    name = name_of(before[0]) if len(before) == 1 else None
    word = re.sub(r"\\(?:text|mathrm)|[{} -]", "", "".join(map(latex, before)))
    main, given = arguments_of(last)
    return name.stem if name and "-" not in name.stem else rf"\mathrm{{{word}}}", given or main


def with_parameters(
    distribution: Distribution, formula: str, parameters: Sequence[Node], point: Node | None = None
) -> Node:
    """One of the formulas of a distribution, at the author's own parameters."""
    values = dict(zip(map(letter, distribution.parameters), parameters, strict=True))
    return substituted(shaped_formula(formula), values | ({letter("x"): point} if point else {}))


def as_facts(left: Node, sign: str, right: Node) -> list[Proposition]:
    """The facts that say the same as a relation, such as `\\lambda > 0` or `Q^T Q = I`; or none."""
    if is_zero(left) and sign in _MIRRORED:
        left, sign, right = right, _MIRRORED[sign], left
    if sign in _AGAINST_ZERO and is_zero(right):
        if left.kind == "call" and left.text == r"\det" and (name := name_of(bare(left.args[0]))):
            return (
                [HasFact(name, "positive determinant" if sign == ">" else "invertible")]
                if sign in (">", r"\ne")
                else []
            )
        return [HasFact(name, _AGAINST_ZERO[sign]) for name in listed_names(left)]
    if sign != "=":
        return []
    if left.kind == "call" and left.text == r"\rank" and (name := name_of(bare(left.args[0]))):
        return [HasRank(name, size)] if (size := size_in(right)) else []
    ours, theirs = name_of(left), name_of(right)
    if (
        ours
        and theirs
        and ours.stem == theirs.stem
        and len(ours.indices) == 2
        and ours.indices == theirs.indices[::-1]
        and all(map(is_index_letter, ours.indices))
    ):
        return [HasFact(Name(ours.stem), "symmetric")]
    for one, other in ((left, right), (right, left)):
        for name in dict.fromkeys(filter(None, map(name_of, walk(one)))):
            if fact := _AS_FACTS.get(f"{_with_a(one, name)} = {_with_a(other, name)}"):
                return [HasFact(name, fact)] if name.is_capital or name.bold or fact != "idempotent" else []
    return []


def are_contrary(one: Relation, other: Relation) -> bool:
    """Whether two bounds on one expression plainly cannot both hold."""
    if one.sign not in ORDERS or other.sign not in ORDERS:
        return False
    if one.left == other.right:
        other = replace(other, left=other.right, sign=_MIRRORED[other.sign], right=other.left)
    if one.left != other.left or ORDERS[one.sign][0] == ORDERS[other.sign][0]:
        return False
    upper, lower = (one, other) if ORDERS[one.sign][0] == "<" else (other, one)
    bounds = [latex(each.right) for each in (upper, lower)]
    is_numeric = all(re.fullmatch(r"-?\d+(?:\.\d+)?", bound) for bound in bounds)
    return bounds[0] == bounds[1] or (is_numeric and float(bounds[0]) < float(bounds[1]))


def _with_a(node: Node, name: Name) -> str:
    def visit(part: Node) -> Node:
        if (found := name_of(part)) and (found.text == name.text or found.stem == "I"):
            return letter("A" if found.text == name.text else "I")
        if part.kind == "prime":
            return Node("transpose", (visit(part.args[0]),), "T")
        return part.with_args(*map(visit, part.args))

    return latex(without_fonts(visit(node))) if len(walk(node)) < 14 else ""


def stacked(name: Name, value: Node) -> Holds | None:
    """From `X = [x_1, \\dots, x_n]^T`, or a column of `x_i^T` with dots in it."""
    flipped = value.kind in ("transpose", "prime")
    value = value.args[0] if flipped else value
    if value.kind == "group" and len(value.args) == 1:
        value = (
            value.args[0] if value.args[0].kind == "matrix" else value.with_args(*parts_of("product", value.args[0]))
        )
    is_column = value.kind == "matrix" and all(len(row.args) == 1 for row in value.args)
    if value.kind == "matrix":
        cells = [row.args[0] for row in value.args] if is_column else list(value.args[0].args) * (len(value.args) == 1)
    else:
        cells = list(value.args) if value.kind == "group" and value.text != r"\{" else []
    names = [
        name_of(bare(cell.args[0]) if cell.kind in ("transpose", "prime") else cell)
        for cell in cells
        if cell.kind != "dots" and cell != EMPTY
    ]
    first = names[0] if names else None
    if (
        first is None
        or len(names) == len(cells)
        or len(first.indices) != 1
        or any(not each or each.stem != first.stem for each in names)
    ):
        return None
    member = first if is_index_letter(first.indices[0]) else replace(first, indices=(letter("i"),))
    return Holds(name, member, "rows" if is_column != flipped or not name.is_capital else "columns")
