"""The entrywise functions. One row here is all that a new one needs."""

from collections.abc import Callable
from dataclasses import dataclass

from derive.algebra import terms as t
from derive.algebra.terms import Term


@dataclass(frozen=True)
class Function:
    """A function with no `formula` is primitive: `judge.numbers.primitive` computes it."""

    latex: str
    slope: Callable[[Term], Term]
    formula: Callable[[Term], Term] | None = None


def _one(u: Term) -> Term:
    return t.ones(u.shape)


def _square(u: Term) -> Term:
    return t.hadamard(u, u)


def _exp_pair(u: Term, combine: Callable[[Term, Term], Term]) -> Term:
    return t.mul(t.HALF, combine(t.apply("exp", u), t.apply("exp", t.neg(u))))


def _no_slope(u: Term) -> Term:
    """A slope that is not known, as an unknown function. It can help no proof, and refutes nothing that uses it twice."""
    return t.symbol(r"\psi'", u.shape, args=[u])


FUNCTIONS: dict[str, Function] = {
    "exp": Function(r"\exp", lambda u: t.apply("exp", u)),
    "log": Function(r"\log", lambda u: t.apply("reciprocal", u)),
    "sqrt": Function(r"\sqrt", lambda u: t.mul(t.HALF, t.apply("reciprocal", t.apply("sqrt", u)))),
    "reciprocal": Function(r"\operatorname{reciprocal}", lambda u: t.neg(_square(t.apply("reciprocal", u)))),
    "abs": Function(r"\operatorname{abs}", lambda u: t.apply("sign", u)),
    "sign": Function(r"\operatorname{sign}", lambda u: t.zero(u.shape)),
    "sin": Function(r"\sin", lambda u: t.apply("cos", u)),
    "cos": Function(r"\cos", lambda u: t.neg(t.apply("sin", u))),
    "tan": Function(
        r"\tan",
        lambda u: t.add(_one(u), _square(t.apply("tan", u))),
        lambda u: t.hadamard(t.apply("sin", u), t.apply("reciprocal", t.apply("cos", u))),
    ),
    "atan": Function(r"\arctan", lambda u: t.apply("reciprocal", t.add(_one(u), _square(u)))),
    "erf": Function(
        r"\operatorname{erf}",
        lambda u: t.mul(t.number(2), t.power(t.PI, t.neg(t.HALF)), t.apply("exp", t.neg(_square(u)))),
    ),
    "gamma": Function(r"\Gamma", lambda u: t.hadamard(t.apply("gamma", u), t.apply("digamma", u))),
    "digamma": Function(r"\psi", _no_slope),
    "is_zero": Function(r"\mathbb{1}_{0}", lambda u: t.zero(u.shape)),
    "is_positive": Function(r"\mathbb{1}_{+}", lambda u: t.zero(u.shape)),
    "softplus": Function(
        r"\operatorname{softplus}",
        lambda u: t.apply("sigmoid", u),
        lambda u: t.apply("log", t.add(_one(u), t.apply("exp", u))),
    ),
    "sinh": Function(r"\sinh", lambda u: t.apply("cosh", u), lambda u: _exp_pair(u, t.sub)),
    "cosh": Function(r"\cosh", lambda u: t.apply("sinh", u), lambda u: _exp_pair(u, t.add)),
    "sigmoid": Function(
        r"\sigma",
        lambda u: t.hadamard(t.apply("sigmoid", u), t.sub(_one(u), t.apply("sigmoid", u))),
        lambda u: t.apply("reciprocal", t.add(_one(u), t.apply("exp", t.neg(u)))),
    ),
    "tanh": Function(
        r"\tanh",
        lambda u: t.sub(_one(u), _square(t.apply("tanh", u))),
        lambda u: t.sub(t.mul(t.number(2), t.apply("sigmoid", t.add(u, u))), _one(u)),
    ),
    "logit": Function(
        r"\operatorname{logit}",
        lambda u: t.apply("reciprocal", t.hadamard(u, t.sub(_one(u), u))),
        lambda u: t.sub(t.apply("log", u), t.apply("log", t.sub(_one(u), u))),
    ),
    "relu": Function(
        r"\operatorname{relu}",
        lambda u: t.mul(t.HALF, t.add(_one(u), t.apply("sign", u))),
        lambda u: t.mul(t.HALF, t.add(u, t.apply("abs", u))),
    ),
}
