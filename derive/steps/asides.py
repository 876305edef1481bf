"""What stands beside a chain: the label of a brace, a size remarked on in prose, a left side that only words name."""

from collections.abc import Iterator
from dataclasses import replace

from derive import messages
from derive.algebra.sizes import shape_latex
from derive.algebra.terms import IllShaped
from derive.elaborate.claims import EQUALS, Statement
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.reading import Clash, Reading, Unreadable
from derive.read.document import Span
from derive.resolve import lexicon
from derive.resolve.hypotheses import HasShape, Relation
from derive.resolve.names import (
    arguments_of,
    bound_variables,
    head_name,
    is_call,
    name_of,
    names_in,
    stems_in,
)
from derive.resolve.passages import Passage, SizeRemark
from derive.resolve.scope import Scope
from derive.resolve.shaping import shaped
from derive.steps.links import Finding
from derive.steps.search import Search
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, ZERO, Node, bare, is_zero, walk


def braces(scope: Scope, node: Node | None) -> Iterator[tuple[Relation, Span]]:
    """A new name under a brace is defined by it. Any other formula there is said to equal what the brace spans."""
    for part in walk(node) if node else ():
        if part.kind != "brace" or part.args[1] == EMPTY:
            continue
        body, label = map(shaped, part.args)
        if any(each.kind in ("words", "unread", "relation", "list") or each.text == r"\times" for each in walk(label)):
            continue
        head = head_name(label)
        if head and head.stem != "I" and not head.stem.startswith(r"\mathrm{") and head.stem not in stems_in(body):
            if not next(scope.definitions(head.stem), None):
                yield Relation(label, "=", body, "definition"), part.span
        elif not (head and head.stem.startswith(r"\mathrm{")):
            yield Relation(body, "=", label, "claim"), part.span


def objective(side: Node, other: Node | None) -> Node:
    """In `\\min_w J(w) = \\|y - Xw\\|^2`, w is free on the right, so the left side is the objective itself."""
    node = bare(side)
    if (
        other is None
        or node.kind != "big"
        or node.text not in (r"\min", r"\max")
        or any(part.text in (r"\min", r"\max") for part in walk(other))
    ):
        return side
    return node.args[2] if stems_in(*bound_variables(node)) & {name.stem for name in names_in(other)} else side


def with_slope(scope: Scope, first: Node, last: Node | None) -> Node:
    """`f'(x)` as a derivative by x, where the chain sets it to zero and f is a function that is defined."""
    if not (last and is_zero(last) and is_call(first) and first.args[0].kind == "prime"):
        return first
    function, items = first.args[0].args[0], first.args[1].args
    name = name_of(function)
    if (
        name is None
        or len(items) != 1
        or not name_of(items[0])
        or not any(is_call(says.left) for says, _ in scope.definitions(name.stem))
    ):
        return first
    return Node("derivative", (first.with_args(function, first.args[1]), items[0]), "d", span=first.span)


def names_a_value(node: Node) -> bool:
    """Whether an equation with this left side says what something is, rather than tying symbols together."""
    node = bare(node)
    return head_name(node) is not None or is_call(node) or node.kind in ("derivative", "integral", "call")


def with_named_derivative(scope: Scope, statement: Statement, passage: Passage) -> Statement:
    """With the derivative for its left side, where words name one, as "the Hessian of $J$ is $H$" does."""
    name = name_of(statement.left)
    if name is None or statement.sign not in EQUALS or scope.has_seen(name):
        return statement
    words = passage.lead.rpartition("\n")[2]
    is_first = lexicon.mentions(words, "gradient") and passage.cue == ""
    order = 2 if lexicon.mentions(words, "hessian") else int(is_first)
    functions = [
        says.left for says, hypothesis in scope.all_definitions() if is_call(says.left) and scope.is_near(hypothesis)
    ]
    if (
        order
        and passage.display
        and len(words.split()) < 9
        and functions
        and len(arguments_of(functions[0])[0]) == 1
        and not name.indices
        and name.letter in ("H", "g", "G", "J")
        and name.stem not in stems_in(functions[0])
    ):
        variables = arguments_of(functions[0])[0] * order
        return replace(
            statement, left=Node("derivative", (functions[0], *variables), r"\nabla", span=statement.left.span)
        )
    return statement


def shape_of_definition(scope: Scope, left: Node, value: Node) -> list[HasShape]:
    """The kind of a defined name, if its value is an array."""
    name = name_of(left)
    if name is None or scope.is_declared(name) or not stems_in(value):
        return []
    try:
        term = Elaborator(scope, [value]).read(Statement(value, "=", ZERO), Reading(scope, {})).claims[0].left
    except (Clash, Unreadable, IllShaped):
        return []
    return (
        [] if term.is_scalar else [HasShape(name, "matrix" if term.is_matrix else "row" if term.is_row else "vector")]
    )


def misstated_size(scope: Scope, remark: SizeRemark) -> Finding | None:
    """A slip, if prose gives an expression in declared symbols another shape than it has."""
    if not all(map(scope.is_stated, names_in(remark.node))):
        return None
    statement = Statement(remark.node, "=", remark.node)
    claim = Search(Elaborator(scope, [remark.node] * 2)).attempt(statement, {}, screen_only=True).claim
    if claim is None or any(size.is_open for size in claim.left.shape) or claim.left.shape == remark.shape:
        return None
    if not {name for size in remark.shape for name in size.names} <= {
        name for size in claim.left.shape for name in size.names
    }:
        return None  # another letter may stand for the same size
    return Finding(
        "remark",
        "slip",
        messages.MISSTATED_SIZE.format(latex(remark.node), shape_latex(claim.left.shape), shape_latex(remark.shape)),
    )
