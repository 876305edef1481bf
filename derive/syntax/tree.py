"""The expression tree. It keeps what the author wrote: brackets, order and ambiguity."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from operator import is_
from typing import Any, Literal, TypeVar

from derive.read.document import Span

NOWHERE = Span(0, 0)
Found = TypeVar("Found")

Kind = Literal[
    "number",  # text
    "name",  # text, with accents and stars; font
    "words",  # text: prose inside a formula
    "dots",
    "empty",  # a missing limit or subscript
    "add",  # terms
    "neg",
    "product",  # factors side by side: a product, or a function and its argument
    "binary",  # text: \cdot, \times, /, \odot, \otimes, \circ, \oslash, \cap, \cup, \setminus, \wedge ...
    "frac",
    "sqrt",
    "root",  # degree, radicand
    "factorial",
    "binomial",  # n, k
    "integral",  # lower, upper, body, variable
    "evaluated",  # body, lower, upper
    "unread",  # text: a part that cannot be parsed, as source
    "sub",  # base, subscripts
    "sample",  # base^{(index)}
    "sup",  # base, exponent
    "transpose",  # text: how it was spelt
    "prime",
    "pinv",
    "group",  # text: the opening bracket; items
    "given",  # text: |, \| or ;  left, right: both are lists
    "list",
    "bars",
    "norm",
    "inner",
    "call",  # text: \log, \tr, \floor ...; argument, then the base of a logarithm if it is written
    "big",  # text: \sum, \prod, \min, \argmin, \lim, \bigcup ...; lower, upper, body
    "derivative",  # text: \partial, d or \nabla; body, then one variable for each order
    "matrix",  # text: the environment; rows
    "row",
    "relation",  # text; left, right: a condition inside an expression
    "brace",  # body, label
]


@dataclass(slots=True, eq=False)
class Node:
    """Never changed once built. It is not declared frozen, which would make building it three times as slow."""

    kind: Kind
    args: tuple["Node", ...] = ()
    text: str = ""
    font: str = ""
    span: Span = NOWHERE  # it has no part in equality
    _hash: int = field(default=0, init=False, repr=False)
    _known: dict[object, Any] | None = field(default=None, init=False, repr=False)

    def __hash__(self) -> int:
        if not self._hash:
            self._hash = hash((self.kind, self.args, self.text, self.font))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Node)
            and self.text == other.text
            and self.kind == other.kind
            and self.font == other.font
            and self.args == other.args
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.kind, self.args, self.text, self.font, self.span)  # hashes differ between processes

    def with_args(self, *args: "Node") -> "Node":
        if len(args) == len(self.args) and all(map(is_, args, self.args)):
            return self
        return Node(self.kind, args, self.text, self.font, self.span)

    def with_text(self, text: str) -> "Node":
        return Node(self.kind, self.args, text, self.font, self.span)


PERCENT = "%"  # the text of a fraction that was written with a percent sign
EMPTY = Node("empty")
ZERO = Node("number", text="0")
ONE = Node("number", text="1")
MINUS_ONE = Node("neg", (ONE,))
TWO = Node("number", text="2")
POSTFIX = frozenset({"sub", "sample", "sup", "transpose", "prime", "pinv"})
_KNOWING: deque[Node] = deque()
_MOST_KNOWING = 20_000


def once_a_node(function: Callable[[Node], Found]) -> Callable[[Node], Found]:
    """Keeps a function's result with the node, since a step is read many times over. Only the latest nodes keep any."""

    @wraps(function)
    def remembering(node: Node) -> Found:
        known = node._known
        if known is None:
            known = node._known = {}
            _KNOWING.append(node)
            if len(_KNOWING) > _MOST_KNOWING:
                _KNOWING.popleft()._known = None
        elif function in known:
            return known[function]  # type: ignore[no-any-return]
        result = known[function] = function(node)
        return result

    return remembering


@once_a_node
def walk(node: Node) -> Sequence[Node]:
    """Every node, parents first and left to right."""
    found, stack = [], [node]
    while stack:
        current = stack.pop()
        found.append(current)
        if current.args:
            stack += current.args[::-1]
    return found


def rewrite(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """Replace the outermost nodes for which `change` gives something."""
    changed = change(node)
    if changed is not None:
        return changed
    return node.with_args(*[rewrite(arg, change) for arg in node.args]) if node.args else node


def bare(node: Node) -> Node:
    """The node without the brackets and braces around it."""
    while node.kind == "brace" or (node.kind == "group" and len(node.args) == 1):
        node = node.args[0]
    return node


def core(node: Node) -> Node:
    """What the node's scripts are attached to."""
    while node.kind in POSTFIX:
        node = node.args[0]
    return node


def bracketed(node: Node) -> Node:
    return Node("group", (node,), "(", span=node.span)


def joined(kind: Kind, parts: tuple[Node, ...] | list[Node]) -> Node:
    """A sum, product or list of one or more parts."""
    if len(parts) == 1:
        return parts[0]
    return Node(kind, tuple(parts), span=Span(parts[0].span.start, parts[-1].span.end))


def parts_of(kind: Kind, node: Node) -> tuple[Node, ...]:
    return node.args if node.kind == kind else (node,)


def is_percentage(node: Node) -> bool:
    return node.kind == "frac" and node.text == PERCENT


def is_zero(node: Node) -> bool:
    base = node.args[0] if node.kind in ("sub", "transpose") else node
    return (base.kind == "number" and base.text == "0") or (base.kind == "name" and base.text == r"\mathbb{0}")
