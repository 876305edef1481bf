"""Changes that an author may make in silence, and that would have the effect of a repair.

A constant absorbs a factor, a symmetric noise absorbs a sign, and a symmetric array lets its indices be exchanged.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from derive.resolve import customs
from derive.resolve.names import Name, has_two_indices, is_call, is_moment, name_of, names_in
from derive.steps.attempts import Attempt
from derive.steps.repairs import Fix
from derive.steps.search import Search
from derive.steps.sites import negated, scaled
from derive.syntax.tree import ONE, TWO, Node, bracketed, rewrite, walk

_HALF = Node("frac", (ONE, TWO))
_OPTIMA = (r"\min", r"\max", r"\inf", r"\sup")
_MOST_LETTERS = 6


def is_absorbed(search: Search, failure: Attempt, fix: Fix) -> bool:
    """Whether the step holds if a constant, a rate or a noise takes up the sign or the factor of the repair."""
    scope, is_sign = search.elaborator.scope, fix.edit.mistake == "sign"
    if not is_sign and fix.edit.mistake != "factor":
        return False
    absorbing = customs.letters("any_sign" if is_sign else "any_scale")
    names = [
        name
        for name in names_in(fix.of)
        if (name.stem in absorbing or name.stem.startswith(r"\mathrm")) and not next(scope.definitions(name.stem), None)
    ]
    changes = [negated] if is_sign else [lambda part: scaled(TWO, part), lambda part: scaled(_HALF, part)]
    return any(_holds_with_one_changed(search, failure, fix, names, change) for change in changes)


def is_averaged_out(search: Search, failure: Attempt, fix: Fix) -> bool:
    """Whether it turns a sign under a mean, an integral or an optimum, as turning that of one letter there would."""
    over = [part for part in walk(fix.of) if is_moment(part) or part.kind == "integral" or part.text in _OPTIMA]
    around = [part for part in over if any(fix.edit.at in walk(arg) for arg in part.args)]
    names = dict.fromkeys(name for part in around for arg in part.args for name in names_in(arg))
    return bool(failure.reading.gaps) and _holds_with_one_changed(search, failure, fix, names, negated)


def _holds_with_one_changed(
    search: Search, failure: Attempt, fix: Fix, names: Iterable[Name], change: Callable[[Node], Node]
) -> bool:
    sides = (_changed(fix.of, name, change) for name in [*names][:_MOST_LETTERS])
    statement = replace(fix.attempt.statement, left=failure.statement.left, right=failure.statement.right)
    return any(
        search.attempt(
            replace(statement, left=side) if fix.on_left else replace(statement, right=side),
            fix.attempt.reading.taken,
            screen_only=True,
        ).holds
        for side in sides
    )


def _changed(node: Node, name: Name, change: Callable[[Node], Node]) -> Node:
    """With the name changed wherever it is a value. A density that has it for an argument may be even in it."""
    if name_of(node):
        return bracketed(change(node)) if name_of(node) == name else node
    places = range(len(node.args))
    if node.kind in ("big", "integral", "derivative", "sub"):
        places = range(2, 3) if node.kind in ("big", "integral") else range(1)
    elif is_call(node) and node.args[0].text in customs.letters("probabilities"):
        return node
    elif is_call(node):
        head, group = node.args
        if name_of(head) == name:
            return Node("product", (bracketed(change(head)), _changed(group, name, change)))
    return node.with_args(*(_changed(arg, name, change) if at in places else arg for at, arg in enumerate(node.args)))


def holds_if_symmetric(search: Search, failure: Attempt) -> bool:
    """Whether it holds once a family with two indices, such as the weights of a graph, is taken as symmetric."""
    statement = failure.statement
    parts = (part for side in (statement.left, statement.right) for part in walk(side))
    stems = {part.args[0].text for part in parts if has_two_indices(part)}

    def holds_for(stem: str) -> bool:
        def symmetric(part: Node) -> Node | None:
            if part.kind == "derivative":
                return part.with_args(rewrite(part.args[0], symmetric), *part.args[1:])
            if not has_two_indices(part) or part.args[0].text != stem:
                return None
            turned = part.with_args(part.args[0], *part.args[:0:-1])
            return bracketed(scaled(_HALF, Node("add", (part, turned))))

        left, right = (rewrite(side, symmetric) for side in (statement.left, statement.right))
        return search.attempt(replace(statement, left=left, right=right), failure.reading.taken, screen_only=True).holds

    return any(map(holds_for, sorted(stems)))
