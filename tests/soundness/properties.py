"""The properties. Each takes a `Random`, judges one step, asserts, and returns what became of the step."""

import re
from contextlib import suppress
from fractions import Fraction
from itertools import product

import numpy as np
from flint import ctx

import derive
from derive.algebra import terms as t
from derive.algebra.claims import Claim, Equation
from derive.algebra.sizes import ONE, SCALAR
from derive.budget import EVALUATION_WORK, Budget, Exhausted
from derive.judge import drawing, numbers
from derive.judge.decide import Proved, Refuted, Sampled, Undecided, decide, prepared
from derive.judge.proof.prove import prove
from derive.judge.proof.readback import expanded
from derive.judge.trials import Trials
from tests.soundness import laws, oracle, writing
from tests.soundness.expressions import BY_NAME, D, Expressions, N

_SMALL_SIZES = ({"n": 1, "d": 1}, {"n": 2, "d": 1}, {"n": 2, "d": 3}, {"n": 3, "d": 2})


def _shown(claim):
    return f"{claim.left} {claim.relation} {claim.right}, given {claim.premises}"


def _judged(claim):
    outcome = decide(claim)
    assert outcome != Undecided("witnesses differ"), _shown(claim)
    return outcome


def _assert_holds_at_special_points(claim):
    """Zeros, ties, sizes of 1 and singular matrices: where a careless proof fails, and generic trials do not look."""
    trials = Trials(claim, Budget(EVALUATION_WORK))
    with ctx.workprec(numbers.PRECISION), suppress(Exhausted):
        for sizes, palette in product(
            filter(trials.sizing.fits, _SMALL_SIZES), (*drawing.BY_HAND[:3:2], drawing.GENERIC)
        ):
            for unknowns in {(), *trials.unknowns}:
                trial = trials.at(sizes, palette, unknowns)
                assert trial is None or trial.agrees, f"{_shown(claim)} fails at {trial.point.values}"


def _proof_survives_evaluation(claim):
    claim, _ = prepared(claim)
    if prove(claim) is None:
        return "no proof"
    _assert_holds_at_special_points(claim)
    return "proved"


def true_terms_are_never_refuted(random):
    claim = Claim(*laws.true_pair(Expressions(random)))
    outcome = _judged(claim)
    assert not isinstance(outcome, Refuted), _shown(claim)
    return type(outcome).__name__


def unequal_terms_never_pass(random):
    claim = Claim(*laws.doubtful_pair(Expressions(random)))
    outcome = _judged(claim)
    if isinstance(outcome, Proved | Sampled):
        assert not oracle.surely_differ(claim.left, claim.right), _shown(claim)
    return type(outcome).__name__


def the_normal_form_keeps_the_value(random):
    expressions = Expressions(random)
    term = expressions.term(expressions.shape(), random.randint(2, 4))
    normal = expanded(term)
    if normal is None:
        return "no normal form"
    _assert_holds_at_special_points(Claim(term, normal))
    return "kept"


def the_prover_alone_proves_no_false_identity(random):
    return _proof_survives_evaluation(Claim(*laws.doubtful_pair(Expressions(random))))


def the_prover_alone_proves_no_false_inequality(random):
    expressions = Expressions(random)
    column = expressions.term((random.choice((ONE, N)), ONE))
    other = expressions.term(column.shape)
    squares = t.add(
        t.inner(column, column), t.inner(other, other), t.mul(t.number(random.randint(-3, 3)), t.inner(column, other))
    )
    term = random.choice((squares, expressions.mutated(squares), expressions.term(SCALAR, 3)))
    return _proof_survives_evaluation(Claim(t.zero(SCALAR), term, random.choice(("<", "<="))))


def _consequence(expressions):
    """An equation in w, and the same with one thing done to both sides."""
    left = t.mul(
        expressions.term(SCALAR, 0), expressions.term((expressions.random.choice((ONE, N, D)), D)), BY_NAME["w"]
    )
    premise = Equation(left, expressions.term(left.shape))
    around = expressions.context(left.shape)
    return Claim(around(premise.left), around(premise.right), premises=(premise,), unknowns=frozenset("w"))


def a_true_consequence_is_never_refuted(random):
    claim = _consequence(Expressions(random))
    outcome = _judged(claim)
    assert not isinstance(outcome, Refuted), _shown(claim)
    return type(outcome).__name__


def the_prover_alone_cancels_nothing_that_may_be_zero(random):
    expressions = Expressions(random)
    left, right = (expressions.term((N, ONE), random.randrange(2)) for _ in range(2))
    factor = expressions.term(random.choice((SCALAR, (N, N), (D, N))))
    premise = Equation(t.mul(factor, left), t.mul(factor, right))
    return _proof_survives_evaluation(Claim(left, right, premises=(premise,)))


def _checked(left, right):
    text = writing.document(left, right)
    return text, derive.check(text).steps[-1]


def _inverts_the_singular(left, right):
    """As with the inverse of x y^T. Such a line has no value at any size above 1, so no law makes it true."""
    return decide(Claim(left, right)) == Undecided("no sizes")


def a_true_line_is_never_wrong(random):
    left, right = laws.true_pair(Expressions(random, written=True))
    text, step = _checked(left, right)
    if step.verdict == "wrong" and _inverts_the_singular(left, right):
        return "wrong, with no inverse"
    assert step.verdict not in ("wrong", "slip"), text
    return step.verdict


def a_false_line_never_passes_and_its_counterexample_is_real(random):
    left, right = laws.doubtful_pair(Expressions(random, written=True))
    text, step = _checked(left, right)
    if step.verdict in ("proved", "tested"):
        assert not oracle.surely_differ(left, right), text
    if step.verdict == "wrong" and not step.counterexample:
        assert _inverts_the_singular(left, right), text
        return "wrong, with no inverse"
    if step.verdict == "wrong":
        assert _is_real(step.counterexample, left, right), f"{text}{step.counterexample}"
    return step.verdict


def _array(grid):
    return np.array([[float(Fraction(entry)) for entry in row] for row in grid])


def _with_entries_joined(values):
    """A step that has only the entries of an array is given x_{1}, x_{2} and so on."""
    entries = {}
    for name, value in values.items():
        if found := re.fullmatch(r"(.+)_\{(\d+)(?:, ?(\d+))?\}", name):
            entries.setdefault(found[1], {})[int(found[2]) - 1, int(found[3] or 1) - 1] = value.item()
    joined = {}
    for stem, known in entries.items():
        joined[stem] = np.zeros([max(places) + 1 for places in zip(*known, strict=True)])
        for place, value in known.items():
            joined[stem][place] = value
    return joined | values


def _is_real(counterexample, left, right):
    """Whether the values meet the assumptions, and NumPy finds the two sides as they are shown, and unequal."""
    shown = [_array(counterexample.left), _array(counterexample.right)]
    symbols = oracle.symbols_of(left, right)
    given = _with_entries_joined({name: _array(grid) for name, grid in counterexample.values.items()})
    if not all(oracle.meets_facts(symbols[name], value) for name, value in given.items() if name in symbols):
        return False
    for n, d in product(range(1, 9), repeat=2):  # a size that no value shows is ours to find
        sizes = {"n": n, "d": d}
        drawn = {name: oracle.draw(symbol, sizes, np.random.default_rng(0)) for name, symbol in symbols.items()}
        if any(value.shape != given.get(name, value).shape for name, value in drawn.items()):
            continue
        evaluator = oracle.Oracle(sizes, drawn | given, cautious=False)
        with suppress(oracle.Unreliable):
            found = [evaluator.value(left), evaluator.value(right)]
            tolerance = 1e-6 * evaluator.scale
            as_shown = all(
                a.shape == b.shape and np.allclose(a, b, 1e-4, tolerance) for a, b in zip(found, shown, strict=True)
            )
            if as_shown and not np.array_equal(*found) and counterexample.left != counterexample.right:
                return True
    return False


OF_TERMS = (
    true_terms_are_never_refuted,
    unequal_terms_never_pass,
    the_normal_form_keeps_the_value,
    the_prover_alone_proves_no_false_identity,
    the_prover_alone_proves_no_false_inequality,
    the_prover_alone_cancels_nothing_that_may_be_zero,
    a_true_consequence_is_never_refuted,
)
OF_DOCUMENTS = (a_true_line_is_never_wrong, a_false_line_never_passes_and_its_counterexample_is_real)
