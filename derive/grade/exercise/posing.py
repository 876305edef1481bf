"""Reads the goals of an exercise in the scope of its givens, and verifies each."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from derive.algebra import terms as t
from derive.algebra.claims import Claim, Equation
from derive.algebra.facts import closure
from derive.algebra.sizes import Size, Unifier, named
from derive.algebra.terms import Term
from derive.errors import InputError
from derive.grade.exercise.givens import read_givens
from derive.grade.exercise.problem import Gradient, Identity, Minimiser, PosedProblem, Quantities, Target, Value
from derive.grade.formulas.arrays import as_arrays, is_stacked, stem
from derive.grade.formulas.comparisons import free_symbols, slope
from derive.grade.formulas.members import names_in
from derive.judge.decide import Proved, Refuted, Sampled, decide
from derive.read import read_text
from derive.read.document import Formula, Prose
from derive.render.diagnostics import plain
from derive.resolve.names import is_moment
from derive.results import Counterexample
from derive.steps import analyse, terms
from derive.steps.terms import NoTerm, Pair
from derive.syntax.printer import latex
from derive.syntax.tree import Node, walk
from derive.text import unmarked

OPTIMISERS = ("minimiser", "maximiser")
_NAMES_AN_OPTIMUM = re.compile(r"(?:min|max)imi[sz](?:er|es|eur|e\b)|estimat|\bMLE\b|\bMAP\b", re.IGNORECASE)
_ASKS_FOR_PROOF = re.compile(
    r"\b(?:show|prove|verify|establish|(?:check|deduce) that)\b|\b(?:montre|démontre|vérifie|prouve)", re.IGNORECASE
)


class Posing:
    """Call `note_optimum` for each optimum that is asked for, then `target` for each goal, then `problem`."""

    def __init__(self, given: str) -> None:
        self._givens = read_givens(given)
        analysis = analyse(read_text(given, syntax="markdown"))
        for step in analysis.result.steps:
            if step.verdict == "wrong" or (step.verdict == "unchecked" and not step.reading):
                raise InputError(f"`given`, line {step.line}: {unmarked(step.reason, '`')}")
        self._scope = analysis.scope
        self._symbols: dict[str, Term] = {}
        self._answers: dict[str, Term] = {}
        self._estimates: dict[Node, Node] = {}
        self._written: list[tuple[Term, str]] = []
        self._variables: set[str] = set()
        self._bounds: tuple[Size, ...] = ()
        self._models = self._find_models()
        self._stated = [pair for pair in terms.conditions_of(self._scope) if not _has_moment(*pair)]
        self.is_confirmed = True  # of the last goal: it was verified, and not merely unrefuted

    def _find_models(self) -> dict[str, Pair]:
        """The data that a definition ties to noise, as `y = X b + e` does. They keep their own letters."""
        defined = {name: terms.definition_of(self._scope, name) for name in self._givens.defined}
        return {
            name: sides
            for name, sides in defined.items()
            if sides
            and name in self._givens.declarations
            and terms.symbol_in(sides[0])
            and any(
                terms.is_random(self._scope, each) and not self._is_defined(each.stem)
                for each in terms.names_of(sides[1])
            )
            and stem(name) == name
            and sides[1].kind == "add"
        }

    def _is_defined(self, name: str) -> bool:
        return terms.definition_of(self._scope, name) is not None and not terms.is_optimum(self._scope, name)

    def note_optimum(self, variable: str, answer: str, others: Sequence[str]) -> None:
        """From here on, a name that the givens or the `others` formulas have for this optimum stands for its answer."""
        (unknown,), (value,) = _sides(variable, 1), _sides(answer, 1)
        said = [
            sentence
            for sentence in self._givens.sentences
            if any(isinstance(block, Prose) and _NAMES_AN_OPTIMUM.search(block.text) for block in sentence.blocks)
        ]
        called = [first for sentence in said if (first := _first_name(sentence.blocks))]
        nodes = [node for formula in others for _, node in terms.parsed(formula)]
        for node in (part for each in (*called, *nodes) for part in walk(each)):
            name = min(names_in(node)) if terms.name_in(node) and names_in(node) else ""
            is_marked = stem(name) != name and {stem(name)} == names_in(unknown)
            is_called = (
                node in called
                and stem(name) == name
                and name not in names_in(unknown, value)
                and name not in self._givens.defined
            )
            if (is_marked or is_called) and not self._is_defined(name):
                self._estimates.setdefault(node, value)

    def written_out(self, formula: str) -> str:
        """The formula, with its definition if the givens have one."""
        head = terms.head_of(terms.parsed(formula)[0][1])
        sides = terms.definition_of(self._scope, head.stem) if head else None
        return " = ".join(map(latex, sides)) if sides else formula

    def problem(self) -> PosedProblem:
        conditions = tuple(t.sub(*self._read(*pair)) for pair in (*self._stated, *self._models.values()))
        answers = {min(names_in(name)): self._read(value, value)[0] for name, value in self._estimates.items()}
        return PosedProblem(
            self._givens,
            self._symbols,
            frozenset(self._variables),
            self._bounds,
            conditions,
            answers | self._answers,
            tuple(self._written),
            self._estimates,
            dict(self._models.values()),
        )

    def target(self, kind: str, formulas: Sequence[str], answers: Mapping[str, str], ask: str) -> Target:
        """Raises InputError if the goal cannot be read, or is false."""
        self.is_confirmed = True
        if kind == "identity":
            left, right = _sides(formulas[0], 2)
            is_shown = (
                not ask
                or bool(_ASKS_FOR_PROOF.search(ask))
                or _squeezed(formulas[0].partition("=")[2]) in _squeezed(ask)
            )
            return self._equation(left, right, "the two sides of `show` differ", is_shown=is_shown)
        nodes = [_sides(formula, 1)[0] for formula in formulas]
        if kind == "compute":
            return self._equation(nodes[0], nodes[1], "`answer` differs from `of`", is_shown=False)
        if kind == "quantities":
            return self._quantities(nodes[0], nodes[1], {name: _sides(text, 1)[0] for name, text in answers.items()})
        objective, _, variable, answer = self._read(nodes[0], nodes[0], (nodes[1], nodes[2]))
        if not objective.is_scalar:
            raise InputError("`of` must be a scalar")
        if variable.op != "symbol" or variable.name not in objective.symbols:
            raise InputError("`wrt` must be a symbol that `of` depends on, and `given` must define `of`")
        self._written.append((answer, formulas[2]))
        self._variables.add(variable.name)
        if kind == "gradient":
            self._confirm(Claim(slope(objective, variable), answer), "`answer` is not the gradient")
            return Gradient(objective, variable, answer)
        return self._optimum(objective if kind == "minimiser" else t.neg(objective), variable, answer, kind)

    def _optimum(self, objective: Term, variable: Term, answer: Term, kind: str) -> Minimiser:
        if variable.name in answer.symbols:
            raise InputError("`answer` must not contain the variable")
        there = t.substituted(slope(objective, variable), {variable.name: answer})
        self._confirm(Claim(there, t.zero(there.shape)), "the gradient is not zero at `answer`")
        # That a sum of matrices is positive definite cannot be put to the judge, so each symmetric one is taken to be.
        definite = {
            name: t.symbol(name, symbol.shape, closure([*symbol.facts, "positive definite"]))
            for name, symbol in free_symbols(objective).items()
            if "symmetric" in symbol.facts
        }
        least = Claim(t.substituted(objective, {variable.name: answer}), objective, "<=", bounds=self._bounds)
        if isinstance(outcome := decide(least.mapped(lambda term: t.substituted(term, definite)), quick=True), Refuted):
            wrong = "a minimum" if kind == "minimiser" else "a maximum"
            raise _false_goal(f"`answer` is a stationary point, but not {wrong}", terms.counterexample_of(outcome))
        self._answers[variable.name] = answer
        return Minimiser(objective, variable, answer)

    def _equation(self, left: Node, right: Node, otherwise: str, *, is_shown: bool) -> Identity | Value:
        known = [terms.substituted(side, self._estimates) for side in (left, right)]
        expression, answer = self._read(known[0], known[1])
        if not _has_moment(left, right):
            self._confirm(Claim(expression, answer), otherwise)
        elif isinstance(found := terms.tried(self._scope, *known), Counterexample):
            self._refuse_unknown_estimates(known)
            raise _false_goal(otherwise, found)
        else:
            self.is_confirmed = found is True
        self._written.append((answer, latex(right)))
        defined = {
            name: sides
            for name in sorted(names_in(left, right))
            if (sides := terms.definition_of(self._scope, name)) and name not in self._models
        }
        has_operator = _has_moment(left) or expression.has_derivative
        if has_operator or not is_shown or known != [left, right]:
            named = frozenset([*defined, *names_in(*self._estimates)]) & names_in(left) - names_in(right)
            return Value(expression, answer, (left, right), named, is_shown, has_operator, _has_moment(right))
        values = {name: sides for name, sides in defined.items() if terms.symbol_in(sides[0])}
        one, other, *_ = self._read(left, right, *values.values(), folded=values)
        return Identity(one, other, {name: self._read(sides[1], sides[1])[0] for name, sides in values.items()})

    def _refuse_unknown_estimates(self, nodes: Sequence[Node]) -> None:
        """Raises InputError if an estimate has no value, since a counterexample then proves nothing."""
        for name in sorted(names_in(*nodes)):
            if stem(name) != name and not self._is_defined(name):
                raise InputError(f"`{name}` has no value: define it in `given`, or ask for it in a `minimiser` goal")

    def _quantities(self, expression: Node, form: Node, answers: Mapping[str, Node]) -> Quantities:
        named = {_sides(name, 1)[0]: answer for name, answer in answers.items()}
        for name, node in zip(answers, named, strict=True):
            if not terms.symbol_in(node) or not names_in(node) <= names_in(form):
                raise InputError(f"`as` does not contain the quantity `{name}`")
        for _ in named:  # one answer may use another
            named = {name: terms.substituted(answer, named) for name, answer in named.items()}
        written, filled = self._read(expression, terms.substituted(form, named))
        self._confirm(Claim(written, filled), "with these answers, `as` differs from `write`")
        values = {
            min(names_in(name)): self._read(answer, answer, (expression, expression))[0]
            for name, answer in named.items()
        }
        self._answers |= values
        self._written += zip(values.values(), map(latex, named.values()), strict=True)
        variables = names_in(form) - names_in(*named)
        return Quantities(written, variables - names_in(*named.values()) or variables, filled, values)

    def _read(self, left: Node, right: Node, *others: Pair, folded: Collection[str] = ()) -> list[Term]:
        """The sides of each pair in turn."""
        try:
            claim = terms.claim_of(self._scope, left, right, premises=others, folded=[*folded, *self._models])
        except NoTerm as error:
            raise InputError(unmarked(str(error), "`")) from None
        found = self._sized(as_arrays(claim.terms))
        for name, symbol in free_symbols(*found).items():
            if name in folded or "#" in name:
                continue
            if any(size.is_open for size in symbol.shape):
                raise InputError(
                    f"state the shape of `{name}` in `given`, as in `$X \\in \\mathbb{{R}}^{{n \\times d}}$`"
                )
            self._symbols.setdefault(name, symbol)
        self._bounds = tuple(dict.fromkeys((*self._bounds, *claim.bounds)))
        return found

    def _sized(self, found: list[Term]) -> list[Term]:
        """The terms, with each sum that has no limits over as many examples as the other sums are, or else over n."""
        sizes = Unifier()
        for name, symbol in free_symbols(*found).items():
            if is_stacked(name) and sizes.resolve(symbol.shape[0]).is_open:
                sizes.unify(symbol.shape[0], self._symbols[name].shape[0] if name in self._symbols else named("n"))
        return t.resized(found, sizes.resolve)

    def _confirm(self, claim: Claim, otherwise: str) -> None:
        premises = tuple(Equation(*self._read(*pair)) for pair in (*self._stated, *self._models.values()))
        claims = [replace(claim, premises=each, bounds=self._bounds) for each in dict.fromkeys(((), premises))]
        for each in claims:
            if isinstance(outcome := decide(each), Proved | Sampled):
                return
        if isinstance(outcome, Refuted) and not any("#" in name for name in claim.symbols()):
            raise _false_goal(otherwise, terms.counterexample_of(outcome))
        self.is_confirmed = False


def _false_goal(why: str, example: Counterexample) -> InputError:
    at = f"at {plain.assignments(example)}, " if example.values else ""
    sides = f"one side is {plain.matrix(example.left)}, and the other {plain.matrix(example.right)}"
    return InputError(f"the goal is false: {why}; {at}{sides}")


def _has_moment(*nodes: Node) -> bool:
    return any(is_moment(part) for node in nodes for part in walk(node))


def _first_name(blocks: Sequence[Prose | Formula]) -> Node | None:
    """What a sentence such as "Let m be the minimiser" is about."""
    formula = next((block for block in blocks if isinstance(block, Formula)), None)
    return terms.first_member(formula) if formula else None


def _squeezed(text: str) -> str:
    return re.sub(r"\s", "", text)


def _sides(formula: str, count: int) -> list[Node]:
    members = terms.parsed(formula)
    if [sign for sign, _ in members] != ["", "="][:count]:
        raise InputError(f"`{formula}` must be one {'expression' if count == 1 else 'equation'}")
    return [node for _, node in members]
