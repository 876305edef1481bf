"""What an exercise poses, as terms. The judge confirms every goal as it is read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from derive.algebra import terms as t
from derive.algebra.claims import Claim, Equation
from derive.algebra.facts import closure
from derive.algebra.sizes import Size
from derive.algebra.terms import Term
from derive.errors import InputError
from derive.grade.arrays import as_arrays
from derive.grade.forms import free_symbols, holds, slope
from derive.grade.givens import Givens, read_givens
from derive.grade.work import names_in
from derive.judge.decide import Refuted, decide
from derive.read import read_text
from derive.render.plain import unmarked
from derive.steps import analyse, terms
from derive.steps.terms import NoTerm, Pair
from derive.syntax.printer import latex
from derive.syntax.tree import Node


@dataclass(frozen=True)
class Minimiser:
    objective: Term
    variable: Term
    answer: Term


@dataclass(frozen=True)
class Gradient:
    objective: Term
    variable: Term
    answer: Term


@dataclass(frozen=True)
class Identity:
    """In `left` and `right`, the names that the givens define are still symbols; `definitions` has their values."""

    left: Term
    right: Term
    definitions: Mapping[str, Term]


@dataclass(frozen=True)
class Quantities:
    expression: Term
    variables: frozenset[str]  # what the form is a function of
    form: Term  # with the answers in it
    answers: Mapping[str, Term]


Target = Minimiser | Gradient | Identity | Quantities


@dataclass(frozen=True)
class Problem:
    givens: Givens
    symbols: Mapping[str, Term]
    variables: frozenset[str]  # the symbols that a goal differentiates by
    bounds: tuple[Size, ...]
    conditions: tuple[Term, ...]  # each is given to be zero
    answers: Mapping[str, Term]  # of each unknown, and of each quantity that is asked for
    written_answers: tuple[tuple[Term, str], ...]  # each goal's answer, and its LaTeX
    estimates: Mapping[Node, Node]  # each name that stands for a minimiser, and its value as the teacher wrote it


class Posing:
    """Reads the goals in the scope of the givens."""

    def __init__(self, given: str) -> None:
        self._givens = read_givens(given)
        analysis = analyse(read_text(given, syntax="markdown"))
        for step in analysis.result.steps:
            if step.verdict in ("wrong", "unchecked"):
                raise InputError(f"`given`, line {step.line}: {unmarked(step.reason, '`')}")
        self._scope = analysis.scope
        self._symbols: dict[str, Term] = {}
        self._answers: dict[str, Term] = {}
        self._estimates: dict[Node, Node] = {}
        self._written: list[tuple[Term, str]] = []
        self._variables: set[str] = set()
        self._bounds: tuple[Size, ...] = ()
        self._stated = terms.conditions_of(self._scope)

    def problem(self) -> Problem:
        conditions = tuple(t.sub(*self._read(*pair)[:2]) for pair in self._stated)
        return Problem(
            self._givens,
            self._symbols,
            frozenset(self._variables),
            self._bounds,
            conditions,
            self._answers,
            tuple(self._written),
            self._estimates,
        )

    def target(self, kind: str, formulas: Sequence[str], answers: Mapping[str, str]) -> Target:
        if kind == "identity":
            return self._identity(*_sides(formulas[0], 2))
        nodes = [_sides(formula, 1)[0] for formula in formulas]
        if kind == "quantities":
            return self._quantities(nodes[0], nodes[1], {name: _sides(text, 1)[0] for name, text in answers.items()})
        objective, _, variable, answer = self._read(nodes[0], nodes[0], (nodes[1], nodes[2]))
        if not objective.is_scalar:
            raise InputError("`of` must be a scalar")
        if variable.op != "symbol" or variable.data.name not in objective.symbols:
            raise InputError("`wrt` must be a symbol that `of` depends on, and `given` must define `of`")
        self._written.append((answer, formulas[2]))
        self._variables.add(variable.data.name)
        if kind == "gradient":
            self._confirm(Claim(slope(objective, variable), answer), "`answer` is not the gradient")
            return Gradient(objective, variable, answer)
        return self._minimiser(objective, variable, answer)

    def _minimiser(self, objective: Term, variable: Term, answer: Term) -> Minimiser:
        if variable.data.name in answer.symbols:
            raise InputError("`answer` must not contain the variable")
        there = t.substituted(slope(objective, variable), {variable.data.name: answer})
        self._confirm(Claim(there, t.zero(there.shape)), "the gradient is not zero at `answer`")
        # That a sum of matrices is positive definite cannot be put to the judge, so each symmetric one is taken to be.
        definite = {
            name: t.symbol(name, symbol.shape, closure([*symbol.data.facts, "positive definite"]))
            for name, symbol in free_symbols(objective).items()
            if "symmetric" in symbol.data.facts
        }
        least = Claim(t.substituted(objective, {variable.data.name: answer}), objective, "<=", bounds=self._bounds)
        if isinstance(decide(least.mapped(lambda term: t.substituted(term, definite)), quick=True), Refuted):
            raise InputError("the goal is false: `answer` is a stationary point, but not a minimum")
        self._answers[variable.data.name] = answer
        return Minimiser(objective, variable, answer)

    def _identity(self, left: Node, right: Node) -> Identity:
        self._confirm(Claim(*self._read(left, right)), "the two sides of `show` differ")
        defined = {
            name: found for name in sorted(names_in(left, right)) if (found := terms.definition_of(self._scope, name))
        }
        named = {name: sides for name, sides in defined.items() if terms.symbol_in(sides[0])}
        one, other, *values = self._read(left, right, *named.values(), folded=named)
        return Identity(one, other, {name: self._read(sides[1], sides[1])[0] for name, sides in named.items()})

    def _quantities(self, expression: Node, form: Node, answers: Mapping[str, Node]) -> Quantities:
        named = {_sides(name, 1)[0]: answer for name, answer in answers.items()}
        for name, node in zip(answers, named, strict=True):
            if not terms.symbol_in(node) or not names_in(node) <= names_in(form):
                raise InputError(f"`as` does not contain the quantity `{name}`")
        for _ in named:  # one answer may use another
            named = {name: terms.substituted(answer, named) for name, answer in named.items()}
        written, filled = self._read(expression, terms.substituted(form, named))
        self._confirm(Claim(written, filled), "with these answers, `as` differs from `write`")
        values = {min(names_in(name)): self._read(answer, answer)[0] for name, answer in named.items()}
        self._answers |= values
        self._written += zip(values.values(), map(latex, named.values()), strict=True)
        return Quantities(written, names_in(form) - names_in(*named), filled, values)

    def _read(self, left: Node, right: Node, *others: Pair, folded: Collection[str] = ()) -> list[Term]:
        """The sides of each pair in turn."""
        try:
            claim = terms.claim_of(self._scope, left, right, premises=others, folded=folded)
        except NoTerm as error:
            raise InputError(unmarked(str(error), "`")) from None
        found = as_arrays(claim.terms)
        for name, symbol in free_symbols(*found).items():
            if name in folded:
                continue
            if any(size.is_open for size in symbol.shape):
                raise InputError(
                    f"state the shape of `{name}` in `given`, as in `$X \\in \\mathbb{{R}}^{{n \\times d}}$`"
                )
            self._symbols.setdefault(name, symbol)
        self._bounds = tuple(dict.fromkeys((*self._bounds, *claim.bounds)))
        return found

    def _confirm(self, claim: Claim, otherwise: str) -> None:
        premises = tuple(Equation(*self._read(*pair)) for pair in self._stated)
        claim = replace(claim, premises=premises, bounds=self._bounds)
        if not holds(claim):
            is_false = isinstance(decide(claim), Refuted)
            raise InputError(f"the goal is false: {otherwise}" if is_false else "the goal could not be confirmed")


def _sides(formula: str, count: int) -> list[Node]:
    members = terms.parsed(formula)
    if [sign for sign, _ in members] != ["", "="][:count]:
        raise InputError(f"`{formula}` must be one {'expression' if count == 1 else 'equation'}")
    return [node for _, node in members]
