"""Takes the gradient of a scalar in reverse mode, so that it costs about what the scalar does.

`algebra.calculus` gives the slope along a direction. It is linear in the direction, and its transpose is the gradient.
"""

from derive.algebra import terms as t
from derive.algebra.calculus import along, without_derivatives
from derive.algebra.terms import Term


def carried_out(root: Term) -> Term:
    """An equal term with no derivative in it."""

    def change(term: Term) -> Term | None:
        if term.op not in ("gradient", "derivative"):
            return None if term.has_derivative else term
        body, variable, point, *direction = map(carried_out, term.args)
        if direction or not body.is_scalar:
            return without_derivatives(term.with_args((body, variable, point, *direction)))
        name = variable.name
        move = t.symbol(f"{name}#move", variable.shape)
        return t.substituted(_transposed(along(body, name, move), t.UNIT, move), {name: point})

    return t.rewritten(root, change)


def _transposed(linear: Term, weight: Term, move: Term) -> Term:
    """The G for which the inner product of G and `move` is that of `weight` and `linear`."""
    if move.symbols.isdisjoint(linear.symbols):
        return t.zero(move.shape)
    if linear == move:
        return weight
    args = linear.args
    match linear.op:
        case "add":
            return t.add(*(_transposed(arg, weight, move) for arg in args))
        case "mul" | "hadamard":
            is_first = not move.symbols.isdisjoint(args[0].symbols)
            moving, still = args if is_first else args[::-1]
            if linear.op == "hadamard" or still.is_scalar:
                weight = t.hadamard(still, weight)
            elif moving.is_scalar:
                weight = t.inner(still, weight)
            else:
                weight = t.mul(weight, t.transpose(still)) if is_first else t.mul(t.transpose(still), weight)
            return _transposed(moving, weight, move)
        case "transpose":
            return _transposed(args[0], t.transpose(weight), move)
        case "trace":
            return _transposed(args[0], t.mul(weight, t.eye(args[0].shape[0])), move)
        case "sum":
            apart = t.rebound(linear, weight.indices) if linear.index in weight.indices else linear
            return _summed(apart.index, _transposed(apart.args[0], weight, move))
        case _:  # blocks, vec and Kronecker products, one entry at a time
            indices, down, across = t.unit_entries(move.shape, move.name)
            unit = t.mul(down, t.transpose(across))
            return t.summed_over(indices, t.mul(t.inner(weight, t.substituted(linear, {move.name: unit})), unit))


def _summed(index: t.Index, body: Term) -> Term:
    """Term by term, so that each is one contraction."""
    return t.add(*(_summed(index, arg) for arg in body.args)) if body.op == "add" else t.summed(index, body)
