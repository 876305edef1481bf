"""The document's equations as rules: a pattern, with the letters that range freely in it, and what replaces it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from derive.elaborate.domains import is_broken
from derive.resolve import customs
from derive.resolve.hypotheses import Hypothesis, Relation
from derive.resolve.names import (
    MOMENTS,
    arguments_of,
    bound_variables,
    head_name,
    innermost,
    is_call,
    is_index_letter,
    is_label,
    name_of,
    names_in,
    stems_in,
    substituted,
    without_estimate,
    without_fonts,
)
from derive.syntax.tree import Node, bare, joined, parts_of, rewrite, walk

Binding = dict[Node, Node]
_RARER_INDICES = ("c", "h", "r")  # of a class, a hidden unit, a row


@dataclass(frozen=True, eq=False)
class Rule:
    pattern: Node  # without fonts
    value: Node
    variables: frozenset[Node]
    hypothesis: Hypothesis
    label: str  # tells the rule apart among the choices of a reading

    @property
    def parameters(self) -> tuple[Node, ...]:
        """The arguments of the function that the pattern calls, if it is a call."""
        return sum(arguments_of(self.pattern), ()) if is_call(self.pattern) else ()

    def match(self, node: Node) -> Binding | None:
        binding = matched(self.pattern, node, self.variables)
        return None if binding and any(is_broken(bound, binding) for bound in self.domain or ()) else binding

    @property
    def is_restricted(self) -> bool:
        return isinstance(self.hypothesis.says, Relation) and self.hypothesis.says.restricted

    @property
    def domain(self) -> tuple[Relation, ...] | None:
        return self.hypothesis.says.domain if isinstance(self.hypothesis.says, Relation) else None

    def applied(self, binding: Binding, value: Node | None = None) -> Node | None:
        """The value at these arguments. None if a parameter such as `\\sigma^2` cannot be replaced everywhere."""
        value = self.value if value is None else value
        moved = {key: each for key, each in binding.items() if key != without_fonts(each)}
        if not moved:
            return value
        for key in moved:
            if not name_of(key) and not stems_in(key).isdisjoint(
                stems_in(substituted(value, {key: Node("number", text="1")}))
            ):
                return None
        entries = frozenset(key for key, argument in moved.items() if _has_entries(value, key, argument))
        return rewrite(substituted(value, moved, entries=entries), _tidied)


def _has_entries(value: Node, parameter: Node, argument: Node) -> bool:
    """Whether the x_i of a value are entries of its parameter x. Beside x itself, samples and a point x_0 are not."""
    names = [name for name in names_in(value) if name.stem == parameter.text]
    if all(name.indices for name in names):
        return True
    points = set(names_in(argument))
    are_points = argument.kind != "name" and all(
        name in points or name.indices[0].text == "0" for name in names if name.indices
    )
    return not (are_points or parameter.text in customs.letters("data"))


@lru_cache(maxsize=512)
def rule_from(left: Node, right: Node, hypothesis: Hypothesis, label: str, *, restricted: bool = False) -> Rule:
    """An index ranges freely in an equation. So does an argument of a function, if the other side uses it."""
    pattern = without_fonts(bare(left))
    used = stems_in(right)
    variables: set[Node] = set()
    has_dots = is_call(pattern) and any(item.kind == "dots" for item in sum(arguments_of(pattern), ()))
    if not (restricted or has_dots) and all(part.kind != "unread" for part in walk(right)):
        bound = {variable for part in walk(pattern) for variable in bound_variables(part)}
        for index in _indices(pattern):
            if index not in bound and (
                index.text in used or (index.text in ("i", "j", "k", "t") and not (name_of(pattern) and used))
            ):
                variables.add(index)
        applied = pattern.args[0] if pattern.kind == "derivative" else pattern
        for part in [applied] if is_call(applied) and innermost(applied.args[0]).text not in MOMENTS else []:
            variables.update(
                item
                for item in sum(arguments_of(part), ())
                if (name := name_of(innermost(item) if item.kind == "sup" else item))
                and name.stem == without_estimate(name.stem)
                and (name.stem in used or name.key in used)
                and not any(index in variables for index in name.indices)
            )
    return Rule(pattern, right, frozenset(variables), hypothesis, label)


def _indices(node: Node) -> Iterator[Node]:
    for part in walk(node):
        if part.kind in ("sub", "sample") or (part.kind == "sup" and is_index_letter(part.args[1])):
            yield from (
                each
                for script in part.args[1:]
                for each in walk(script)
                if each.kind == "name" and (is_index_letter(each) or each is script)
            )


def matched(pattern: Node, node: Node, variables: frozenset[Node]) -> Binding | None:
    """What the variables of the pattern stand for in the node, if it is an instance."""
    binding: Binding = {}
    return binding if _matches(pattern, node, variables, binding) else None


def _matches(pattern: Node, node: Node, variables: frozenset[Node], binding: Binding) -> bool:
    if pattern in variables:
        return without_fonts(binding.setdefault(pattern, node)) == without_fonts(node)
    if pattern.kind == "add" and (shift := _shift(pattern)) and shift[0] in variables and (theirs := _shift(node)):
        return _matches(shift[0], shifted(theirs[0], theirs[1] - shift[1]), variables, binding)
    if pattern.kind == node.kind == "big" and (renamed := _with_index_of(node, pattern)) is not pattern:
        return _matches(renamed, node, variables, binding)
    if not variables or not pattern.args:
        return pattern == without_fonts(node)
    if pattern.kind != node.kind or len(pattern.args) != len(node.args):
        return False
    if pattern.text != node.text and pattern.kind not in ("group", "transpose", "derivative", "given"):
        return False
    if pattern.kind in ("sub", "sample") and any(
        ours in variables and ours != without_fonts(theirs) and not _may_stand_for(ours, theirs)
        for ours, theirs in zip(pattern.args[1:], node.args[1:], strict=True)
    ):
        return False
    if is_call(pattern) and innermost(pattern.args[0]).text in customs.letters("probabilities") - {"f"}:
        # p(x) and p(y) are different functions
        pairs = zip(sum(arguments_of(pattern), ()), sum(arguments_of(node), ()), strict=False)
        if any(_letter(ours) != _letter(theirs) and theirs.kind != "number" for ours, theirs in pairs):
            return False
    return all(_matches(ours, theirs, variables, binding) for ours, theirs in zip(pattern.args, node.args, strict=True))


def _with_index_of(node: Node, pattern: Node) -> Node:
    """The pattern's sum with the index letter of the node's, if it has no other use for that letter."""
    ours, theirs = bound_variables(pattern), bound_variables(node)
    if len(ours) != 1 or len(theirs) != 1 or not all(map(is_index_letter, (*ours, *theirs))):
        return pattern
    if theirs[0].text in stems_in(pattern):
        return pattern
    return pattern.with_args(*(substituted(arg, {ours[0]: without_fonts(theirs[0])}) for arg in pattern.args))


def _shift(index: Node) -> tuple[Node | None, int] | None:
    """`t - 1` as t and -1, and `3` as no letter and 3."""
    letters, offset = [], 0
    for term in parts_of("add", bare(index)):
        size = term.args[0] if term.kind == "neg" else term
        if size.kind == "number" and size.text.isdigit() and len(size.text) < 6:
            offset += int(size.text) if size is term else -int(size.text)
        else:
            letters.append(term)
    if len(letters) > 1 or any(each.kind != "name" for each in letters):
        return None
    return letters[0] if letters else None, offset


def shifted(index: Node | None, offset: int) -> Node:
    size = Node("number", text=str(abs(offset)))
    term = Node("neg", (size,)) if offset < 0 else size
    return term if index is None else Node("add", (index, term)) if offset else index


def _tidied(node: Node) -> Node | None:
    """The name with `(t - 1) + 1` as t in its scripts, so that other equations match it."""
    if node.kind not in ("sub", "sample"):
        return None

    def tidy(script: Node) -> Node | None:
        terms = [part for term in parts_of("add", script) for part in parts_of("add", bare(term))]
        shift = _shift(joined("add", terms)) if script.kind == "add" else None
        return shifted(*shift) if shift else None

    return node.with_args(rewrite(node.args[0], _tidied), *(rewrite(script, tidy) for script in node.args[1:]))


def _may_stand_for(index: Node, value: Node) -> bool:
    """An index takes any number or other index; a label such as the W of S_W stands only for itself, or a number."""
    if value.kind != "name":
        return value.kind in ("number", "add")
    if is_index_letter(index):
        return value.text.islower() or not is_label(value)
    return index.text in _RARER_INDICES and is_index_letter(value)


def _letter(node: Node) -> str:
    name = name_of(node.args[0] if node.kind == "relation" else node)
    return name.letter.lower() if name else ""


@lru_cache(maxsize=256)
def is_recursive(rule: Rule) -> bool:
    """As a recurrence or an update is: its value names the symbol that it defines, or another member of its family."""
    head = head_name(rule.pattern)
    if head is None or (head.indices and not rule.variables and all(index.kind == "number" for index in head.indices)):
        return head is not None and any(name.text == head.text for name in names_in(rule.value))
    written = head_name(rule.hypothesis.says.left) if isinstance(rule.hypothesis.says, Relation) else None
    is_function = is_call(rule.pattern)
    called = {name.key for part in walk(rule.value) if is_call(part) and (name := name_of(part.args[0]))}
    if is_function:
        return head.key in called and (
            head.stem not in customs.letters("probabilities")
            or any(rule.match(part) is not None for part in walk(rule.value))
        )
    return any(name.key == head.key and name.bold == (written or name).bold for name in names_in(rule.value))
