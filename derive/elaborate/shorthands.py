"""Writes out the shorthands of statistics, such as Corr(X, Y) and \\mu_X, as the moments that they stand for."""

import re
import tomllib
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import pairwise

from derive import messages
from derive.elaborate.letters import outside_moments
from derive.elaborate.library import Library
from derive.elaborate.randomness import is_estimate
from derive.elaborate.reading import Reading
from derive.resolve import customs
from derive.resolve.declarations import node_of
from derive.resolve.names import (
    EXPECTATION,
    MOMENTS,
    Name,
    arguments_of,
    bound_variables,
    call,
    innermost,
    is_call,
    is_index_letter,
    is_moment,
    letter,
    name_of,
    names_in,
    operand,
    other_case,
    stems_in,
    without_estimate,
    without_fonts,
)
from derive.resolve.shaping import shaped_formula, with_innermost
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, MINUS_ONE, ONE, Node, bare, bracketed, joined, once_a_node, rewrite, walk


@dataclass(frozen=True)
class _Shorthand:
    names: list[str]
    parameters: list[str]
    value: str
    estimates: bool = False

    def at(self, arguments: Sequence[Node]) -> Node:
        return _filled(self.value, dict(zip(self.parameters, arguments, strict=True)))


_TABLE = tomllib.loads((files("derive.elaborate") / "shorthands.toml").read_text(encoding="utf-8"))
_FUNCTIONS = {name: _Shorthand(**row) for row in _TABLE["functions"] for name in row["names"]}
_LETTERS = {(name, len(row["parameters"])): _Shorthand(**row) for row in _TABLE["letters"] for name in row["names"]}
_LONGEST_NAME = max(map(len, _FUNCTIONS))
_UPRIGHT = re.compile(r"\\mathrm\{(\w+)\}")
Change = Callable[[Node], Node | None]


def _filled(formula: str, values: dict[str, Node]) -> Node:
    def value_of(part: Node) -> Node | None:
        return operand(values[part.text]) if part.kind == "name" and part.text in values else None

    return rewrite(shaped_formula(formula), value_of)


def with_shorthands(reading: Reading, library: Library, sides: Sequence[Node]) -> list[Node]:
    """The two sides with their shorthands written out, as far as the reading does so."""
    if not any(map(_may_have_shorthands, sides)):
        return list(sides)
    writer = _Writer(reading, library, sides)
    writer.apply(writer.energy)
    writer.offer("reach", writer.wider_reach, 0.8)
    writer.offer("shorthands", writer.function, 0.3)
    writer.offer("shorthands", writer.subscripted, 0.3)
    writer.offer("shorthands", writer.typical_member, 0.3)
    writer.offer("sample", lambda node: writer.of_sample(node, is_unbiased=False), 0.8)
    writer.offer("unbiased sample", lambda node: writer.of_sample(node, is_unbiased=True), 0.9)
    return writer.sides


@once_a_node
def _may_have_shorthands(side: Node) -> bool:
    return not stems_in(side).isdisjoint(MOMENTS) or any(map(_applied, walk(side)))


@dataclass(frozen=True)
class _Applied:
    """A shorthand at its arguments, within a product."""

    name: str
    head: Node  # with any label and power
    bracket: Node  # with any power
    before: Sequence[Node] = ()
    after: Sequence[Node] = ()


def _spelling(head: Node) -> str:
    return _UPRIGHT.sub(r"\1", innermost(head).text)


def _applied(node: Node) -> _Applied | None:
    """The first shorthand that the node applies, whether it is set upright or letter by letter."""
    if node.kind != "product":
        return None
    if is_call(node):
        name = _spelling(node.args[0])
        return _Applied(name, node.args[0], node.args[1]) if name in _FUNCTIONS else None
    for at, factor in enumerate(node.args):
        core, run = innermost(factor), list(node.args[:at])
        if is_call(core):
            run, factor = [*run, core.args[0]], with_innermost(factor, core.args[1])
        elif core.kind != "group":
            continue
        for start in range(max(0, len(run) - _LONGEST_NAME), len(run) - is_call(core)):
            name = "".join(part.text if part.kind == "name" else "?" for part in run[start:-1])
            if (name := name + _spelling(run[-1])) in _FUNCTIONS:
                return _Applied(name, with_innermost(run[-1], letter(name)), factor, run[:start], node.args[at + 1 :])
    return None


class _Writer:
    def __init__(self, reading: Reading, library: Library, sides: Sequence[Node]) -> None:
        self.reading, self.library, self.sides = reading, library, list(sides)
        self._customs: list[tuple[Node, Node]] = []

    def apply(self, change: Change) -> None:
        self.sides = [rewrite(side, change) for side in self.sides]

    def offer(self, subject: str, change: Change, cost: float) -> None:
        """Offers the change if it changes anything. A failure then proves nothing, since it rests on a custom."""
        self._customs = []
        changed = [rewrite(side, change) for side in self.sides]
        if self._customs and self.reading.opts("moments", subject, cost):
            self.sides = changed
            self.reading.leave_open(messages.GUESSED_RANDOM)
            for short, full in self._customs:
                self.reading.assume(messages.BY_CUSTOM.format(f"{latex(short)} = {latex(bare(full))}"))

    def _meaning(self, short: Node, full: Node) -> Node:
        self._customs.append((short, full))
        return full if is_call(full) else replace(operand(full), span=short.span)

    def _is_defined(self, node: Node, stem: str) -> bool:
        """By a definition, or as the value of a stated moment."""
        stated = (rule for rule in self.library.equations(stem) if is_moment(rule.value))
        return any(rule.match(node) is not None for rule in (*self.library.definitions(stem), *stated))

    def _moments(self) -> Iterator[Node]:
        return (part for side in self.sides for part in walk(side) if is_moment(part))

    def _inside(self) -> list[Name]:
        """The names that moments are taken of."""
        return [name for part in self._moments() for item in arguments_of(part)[0] for name in names_in(item)]

    def energy(self, node: Node) -> Node | None:
        """E(v, h) is no expectation."""
        if not is_call(node) or innermost(node.args[0]).text != EXPECTATION or len(arguments_of(node)[0]) < 2:
            return None
        return node.with_args(with_innermost(node.args[0], letter("E")), node.args[1])

    def wider_reach(self, node: Node) -> Node | None:
        """E(X - a)^2 is often the mean of the square, and E(X - a)(Y - b) that of the product."""
        factors = node.args if node.kind == "product" and not is_call(node) else ()
        for at, (first, second) in enumerate(pairwise(factors)):
            if _is_mean_of_sum(first) and bare(second.args[0] if second.kind == "transpose" else second).kind == "add":
                short, body = joined("product", [first, second]), joined("product", [_argument(first), second])
                if full := self._mean_of(first, body):
                    rest = [rewrite(each, self.wider_reach) for each in factors[at + 2 :]]
                    return joined("product", [*factors[:at], self._meaning(short, full), *rest])
        if node.kind == "sup" and node.args[1].kind == "number" and _is_mean_of_sum(node.args[0]):
            full = self._mean_of(node.args[0], node.with_args(_argument(node.args[0]), node.args[1]))
            return full and self._meaning(node, full)
        return None

    def _mean_of(self, written: Node, body: Node) -> Node | None:
        """None if the statement has that mean too, since its author then tells the two apart."""
        full = written.with_args(written.args[0], Node("group", (body,), "[", span=written.span))
        return None if without_fonts(full) in map(without_fonts, self._moments()) else full

    def function(self, node: Node) -> Node | None:
        found = _applied(node)
        if found is None or self._is_defined(node, innermost(found.head).text):
            return None
        shorthand, group = _FUNCTIONS[found.name], innermost(found.bracket)
        arguments = list(group.args)
        if shorthand.estimates and len(arguments) == 1 and (target := self._estimated(bare(arguments[0]))):
            arguments.append(target)
        if len(arguments) != len(shorthand.parameters) or any(item.kind == "given" for item in arguments):
            return None
        if shorthand.estimates and not any(map(is_estimate, names_in(arguments[0]))):
            return None
        head = found.head.args[0] if found.head.kind == "sup" else found.head
        full = shorthand.at(arguments)
        if head.kind == "sub":  # its label is that of the moments in it
            full = rewrite(full, lambda part: with_innermost(head, part) if part.text in MOMENTS else None)
        value = self._meaning(call(head, *group.args), full)
        value = found.head.with_args(value, found.head.args[1]) if head is not found.head else value
        before, after = ([rewrite(each, self.function) for each in part] for part in (found.before, found.after))
        after = [rewrite(joined("product", after), self.function)] if after else []
        return joined("product", [*before, with_innermost(found.bracket, value), *after])

    def _estimated(self, estimate: Node) -> Node | None:
        """The same without its hat. The n of \\hat\\theta_n goes too, unless the statement has \\theta_n."""
        name = name_of(estimate.args[0] if is_call(estimate) else estimate)
        if name is None or not is_estimate(name):
            return None
        plain = replace(name, stem=without_estimate(name.stem))
        written = [each for side in self.sides for each in names_in(side) if each.stem == plain.stem]
        target = node_of(plain if plain in written or len(set(written)) != 1 else written[0])
        return estimate.with_args(target, estimate.args[1]) if is_call(estimate) else target

    def subscripted(self, node: Node) -> Node | None:
        """\\mu_X and its like, where the statement takes a moment of X."""
        is_square = node.kind == "sup" and node.args[1].text == "2"
        name = name_of(node.args[0] if is_square else node)
        shorthand = _LETTERS.get((name.stem, len(name.indices))) if name and set(name.form) == {"_"} else None
        if name is None or shorthand is None or self._is_defined(node, name.stem):
            return None
        subjects = [subject for index in name.indices if (subject := self._subject(index))]
        if len(subjects) < len(name.indices) or self._is_defined(node_of(name), name.stem):
            return None
        full = shorthand.at(subjects)
        if is_square and full.kind == "sqrt":
            return self._meaning(node, full.args[0])
        return None if is_square else self._meaning(node, full)

    def _subject(self, index: Node) -> Node | None:
        if index.kind != "name" or is_index_letter(index):
            return None
        inside = self._inside()
        for stem in (index.text, other_case(index.text)):
            if found := [name for name in inside if name.stem == stem]:
                is_sample = self.reading.scope.trait(found[0], "identical")
                return next((node_of(name) for name in found if not name.indices), None) or (
                    letter(stem) if is_sample else None
                )
        return None

    def typical_member(self, node: Node) -> Node | None:
        """Beside a sample X_i, a moment of X is that of any member."""
        if not is_moment(node):
            return None
        members = {name.stem: name for name in self._inside() if len(name.indices) == 1}
        own = [name for name in names_in(node.args[1]) if _may_be_random(name, members)]
        if len(own) != 1 or own[0].indices or own[0].stem not in members:
            return None
        member, scope = members[own[0].stem], self.reading.scope
        if not scope.trait(member, "identical") or self.library.definitions(member.stem) or own[0].bold != member.bold:
            return None
        first = node_of(replace(member, indices=(ONE,)))
        return self._meaning(node, rewrite(node, lambda part: first if name_of(part) == own[0] else None))

    def of_sample(self, node: Node, *, is_unbiased: bool) -> Node | None:
        """Var(x) and Cov(x, y), where the statement sums over the x_i and takes no expectation."""
        if not is_moment(node) or node.args[0].kind != "name" or EXPECTATION in stems_in(*self.sides):
            return None
        main, given = arguments_of(node)
        names = [name for name in map(name_of, main) if name and not name.indices]
        sums = (part for side in self.sides for part in walk(side) if part.text == r"\sum" and part.args[1] != EMPTY)
        for binder in sums if not given and len(names) == len(main) else ():
            summed = {name.stem for name in outside_moments(binder.args[2]) if len(name.indices) == 1}
            if len(bound_variables(binder)) == 1 and summed.issuperset(name.stem for name in names):
                first, second, count = names[0].stem, names[-1].stem, binder.args[1]
                values = {
                    "a": node_of(Name(first, "_", (letter("i"),))),
                    "b": node_of(Name(second, "_", (letter("i"),))),
                    "c": letter(rf"\bar{{{first}}}"),
                    "d": letter(rf"\bar{{{second}}}"),
                    "n": count,
                    "m": Node("add", (count, MINUS_ONE)) if is_unbiased else count,
                }
                return self._meaning(node, self.library.grammar.settled(_filled(_TABLE["sample"]["value"], values)))
        return None


def _may_be_random(name: Name, members: Container[str]) -> bool:
    return name.stem in members or name.letter in customs.letters("random")


def _is_mean_of_sum(node: Node) -> bool:
    if not is_moment(node) or innermost(node.args[0]).text != EXPECTATION or node.args[0].kind == "sup":
        return False
    items = node.args[1].args
    return len(items) == 1 and items[0].kind == "add" and any(term.kind == "neg" for term in items[0].args)


def _argument(node: Node) -> Node:
    return bracketed(node.args[1].args[0])
