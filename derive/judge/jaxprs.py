"""Runs a function as JAX has traced it, with NumPy's arithmetic.

JAX differentiates while it traces, so the jaxpr of a derivative is a list of plain operations on arrays. XLA takes some
20 ms to compile each for its shapes, which is wasted on one run with a dozen numbers. It still runs those that have no
rule here, so a primitive that a later JAX adds or renames costs only time.
"""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax.extend.core import ClosedJaxpr, JaxprEqn, Literal

from derive.judge.arrays import Array

_ENTRYWISE: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in ("abs", "sign", "sqrt", "square", "exp", "log", "log1p", "add")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "atan", "sinh", "cosh", "tanh")},
    "add_any": np.add,
    "sub": np.subtract,
    "neg": np.negative,
    "mul": np.multiply,
    "pow": np.power,
    "max": np.maximum,
    "min": np.minimum,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "logistic": lambda x: 1 / (1 + np.exp(-x)),
    "select_n": lambda which, *cases: np.choose(which.astype(int), cases),
}


def staged(function: Callable[..., Array], *examples: Array) -> Callable[..., Array]:
    """Like `jax.jit`, for arguments of the shapes of `examples`. The function must not close over a tracer."""
    program = jax.make_jaxpr(function)(*examples)
    return lambda *arguments: _run(program, arguments)[0]


def _run(program: ClosedJaxpr, arguments: Sequence[Array]) -> list[Array]:
    jaxpr = program.jaxpr
    values = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*program.consts, *arguments], strict=True))

    def read(atom: Any) -> Array:
        return np.asarray(atom.val if isinstance(atom, Literal) else values[atom], atom.aval.dtype)

    for equation in jaxpr.eqns:
        results = _applied(equation, [*map(read, equation.invars)])
        values.update(zip(equation.outvars, results if equation.primitive.multiple_results else [results], strict=True))
    return [*map(read, jaxpr.outvars)]


def _applied(equation: JaxprEqn, args: list[Array]) -> Any:
    """What the primitive gives, but for its type, to which a value is cast when it is read."""
    primitive: Any = equation.primitive
    params = equation.params
    result: Any = equation.outvars[0].aval if equation.outvars else None
    match primitive.name:
        case name if name in _ENTRYWISE:
            return _ENTRYWISE[name](*args)
        case "jit":
            return _run(params["jaxpr"], args)
        case "custom_jvp_call":
            return _run(params["call_jaxpr"], args)
        case "convert_element_type" | "copy" | "stop_gradient":
            return args[0]
        case "div" if result.dtype.kind == "f":
            return args[0] / args[1]
        case "integer_pow":
            return args[0] ** params["y"]
        case "reshape" if params["dimensions"] is None:
            return args[0].reshape(result.shape)
        case "squeeze":
            return args[0].reshape(result.shape)
        case "transpose":
            return args[0].transpose(params["permutation"])
        case "broadcast_in_dim":
            return _broadcast(args[0], params["broadcast_dimensions"], result.shape)
        case "iota":
            return _broadcast(np.arange(result.shape[params["dimension"]]), [params["dimension"]], result.shape)
        case "slice":
            strides = params["strides"] or [1] * result.ndim
            return args[0][tuple(map(slice, params["start_indices"], params["limit_indices"], strides))]
        case "split":
            return np.split(args[0], np.cumsum(params["sizes"])[:-1], params["axis"])
        case "concatenate":
            return np.concatenate(args, params["dimension"])
        case "stack":
            return np.stack(args, params["axis"])
        case "reduce_sum":
            return args[0].sum(tuple(params["axes"]))
        case "dot_general":
            return _dot(args[0], args[1], *params["dimension_numbers"])
        case _:
            with jax.ensure_compile_time_eval():  # an outer derivative may be being traced
                return primitive.bind(*args, **params)


def _broadcast(value: Array, axes: Sequence[int], shape: tuple[int, ...]) -> Array:
    """`axes` says where those of the value go."""
    places = dict(zip(axes, range(value.ndim), strict=True))
    ordered = value.transpose([places[axis] for axis in sorted(places)])
    return np.broadcast_to(np.expand_dims(ordered, [axis for axis in range(len(shape)) if axis not in places]), shape)


def _dot(left: Array, right: Array, summed: Sequence[Sequence[int]], batched: Sequence[Sequence[int]]) -> Array:
    """Each of `summed` and `batched` pairs axes of the left with axes of the right. The batch comes first."""
    shared = dict(zip([*summed[1], *batched[1]], [*summed[0], *batched[0]], strict=True))
    left_axes = [*range(left.ndim)]
    right_axes = [shared.get(axis, left.ndim + axis) for axis in range(right.ndim)]
    free = [axis for axis in (*left_axes, *right_axes) if axis not in shared.values()]
    return np.einsum(left, left_axes, right, right_axes, [*batched[0], *free])
