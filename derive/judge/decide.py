"""The one place where a claim is found to hold or to fail. Everything else proposes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from flint import ctx

from derive.algebra import terms as t
from derive.algebra.calculus import without_derivatives
from derive.algebra.claims import Claim, Equation
from derive.algebra.facts import GENERIC
from derive.algebra.terms import Term
from derive.budget import EVALUATION_WORK, Budget, Exhausted
from derive.judge import numbers
from derive.judge.hard_points import hard_counterexample
from derive.judge.numbers import Undefined, Value
from derive.judge.proof.prove import prove
from derive.judge.sizing import NoSizes
from derive.judge.trials import Trial, Trials

_LARGEST_SIZES = (4, 6, 3, 5, 4, 7, 3, 5, 3, 4)
_INEQUALITY_ROUNDS = 8
_PIECEWISE_ROUNDS = 3
_CHECKED_AFTERWARDS = GENERIC | {"positive"}


@dataclass(frozen=True)
class Proved:
    rules: tuple[str, ...]
    both_zero: bool = False  # as when the premises force a symbol to vanish


@dataclass(frozen=True)
class Sampled:
    sizes: tuple[tuple[tuple[str, int], ...], ...]
    trials: int
    exact: bool
    both_zero: bool


@dataclass(frozen=True)
class Refuted:
    trials: Trials
    trial: Trial
    solved: dict[str, Term]
    is_generic: bool = False  # the first random point refuted it


@dataclass(frozen=True)
class Undecided:
    cause: Literal["no sizes", "no point", "too much work", "witnesses differ"]


Outcome = Proved | Sampled | Refuted | Undecided


def prepared(claim: Claim) -> tuple[Claim, dict[str, Term]]:
    """Derivatives taken, and each premise that gives a symbol's value substituted; with those values."""
    if t.has_derivative(*claim.terms):
        claim = claim.mapped(without_derivatives)
    solved: dict[str, Term] = {}
    while premise := next((premise for premise in claim.premises if _solved(premise)), None):
        substitute = partial(t.substituted, values=_solved(premise))
        solved = {name: substitute(value) for name, value in solved.items()} | _solved(premise)
        others = tuple(other for other in claim.premises if other is not premise)
        claim = replace(claim, premises=others).mapped(substitute)
    return claim, solved


def _solved(premise: Equation) -> dict[str, Term]:
    symbol, value = premise
    if symbol.op != "symbol" or symbol.args or value.indices or symbol.symbols & value.symbols:
        return {}
    return {symbol.name: value} if symbol.facts <= _CHECKED_AFTERWARDS or not value.symbols else {}


def decide(claim: Claim, budget: Budget | None = None, *, quick: bool = False) -> Outcome:
    """Refute first, since that is cheap, then prove. With `quick`, one trial is all: it only screens candidates."""
    with ctx.workprec(numbers.PRECISION):
        try:
            return _decide(claim, budget or Budget(EVALUATION_WORK), quick)
        except (NoSizes, t.IllShaped):
            return Undecided("no sizes")
        except (Exhausted, RecursionError):
            return (None if quick else _proved_though_large(claim)) or Undecided("too much work")


def _proved_though_large(stated: Claim) -> Proved | Undecided | None:
    """A proof is for every size, so small trials may guard it where the stated sizes are too large to try."""
    if any(name.isdigit() for term in t.subterms(*stated.terms) for size in term.shape for name in size.names):
        with suppress(NoSizes, Exhausted, RecursionError):
            trials = Trials(prepared(stated)[0], Budget(EVALUATION_WORK), all_small=True)
            trial = trials.generic(_LARGEST_SIZES[0])
            return _proved(stated, trials, trial) if trial and trial.agrees else None
    return None


def _decide(stated: Claim, budget: Budget, quick: bool) -> Outcome:
    claim, solved = prepared(stated)
    trials = Trials(claim, budget, conditions=_conditions(stated, solved))
    agreed: list[Trial] = []
    for largest in _schedule(trials, quick):
        trial = (
            trials.generic(largest, patience=8 if quick else 24)
            if trials.unknowns
            else None
            if quick
            else trials.stumbled_on()
        )
        if trial is None:  # premises that cannot be solved exactly may still be enough for a proof
            rules = None if quick or agreed or not claim.premises else _proof_without_point(stated, trials)
            return Proved(rules) if rules else Undecided("no point")
        if not trial.agrees:
            return Refuted(trials, trial, solved, is_generic=bool(trials.unknowns) and not agreed)
        agreed.append(trial)
        if len(agreed) == 1 and not quick and (proved := _proved(stated, trials, trial)):
            return proved
    if not quick and (trial := trials.on_other_branches() or hard_counterexample(trials, agreed)):
        return Refuted(trials, trial, solved)
    sizes = dict.fromkeys(tuple(trial.point.sizes.items()) for trial in agreed)
    return Sampled(tuple(sizes), len(agreed), all(map(_is_exact, agreed)), all(map(_is_zero, agreed)))


def _conditions(stated: Claim, solved: dict[str, Term]) -> list[Equation]:
    """A value that a premise gives a symbol keeps the symbol's facts; but "with 0 for lambda" overrides them."""
    symbols = stated.symbols() if solved else {}
    return [
        Equation(symbols[name], value)
        for name, value in solved.items()
        if value.symbols and name in symbols and symbols[name].facts
    ]


def _schedule(trials: Trials, quick: bool) -> Iterator[int]:
    """The largest size of each trial. What may fail on a small region only gets more trials."""
    first, *others = _LARGEST_SIZES
    yield first - quick
    if trials.is_constant:
        return
    if quick:
        yield from [first - 1] * (_INEQUALITY_ROUNDS - 1 if trials.is_inequality else 0)
        return
    rounds = _INEQUALITY_ROUNDS if trials.is_inequality else _PIECEWISE_ROUNDS if trials.is_piecewise else 1
    yield from (*others, *_LARGEST_SIZES * (rounds - 1))


def _is_exact(trial: Trial) -> bool:
    return numbers.is_exact(trial.left) and numbers.is_exact(trial.right)


def _is_zero(trial: Trial) -> bool:
    with suppress(Undefined):  # a wide ball, as the root of one around zero is
        return numbers.is_zero(trial.left)
    return True


def _proved(stated: Claim, trials: Trials, trial: Trial) -> Proved | Undecided | None:
    """A proof that a second trial contradicts shows a fault of ours, and is not believed."""
    if trials.is_constant and _is_exact(trial):
        return Proved(("exact arithmetic",), _is_zero(trial))
    rules = _general_proof(stated, trials.budget) or prove(trials.claim)
    if rules is None:
        return None
    guard = trials.generic(_LARGEST_SIZES[0], patience=4)
    if guard and not guard.agrees:
        return Undecided("witnesses differ")
    return Proved(rules, _is_zero(trial) and (guard is None or _is_zero(guard)))


def _proof_without_point(stated: Claim, trials: Trials) -> tuple[str, ...] | None:
    """Affine premises for which no solution was found may be contradictory, and would then prove anything."""
    return _general_proof(stated, trials.budget) or (None if trials.unknowns else prove(trials.claim))


def _general_proof(stated: Claim, budget: Budget) -> tuple[str, ...] | None:
    """A proof for any values of the abbreviations. That implies the claim, and is often far easier to find."""
    if not stated.abbreviations or all(term.op != "inverse" or term.is_scalar for term in t.subterms(*stated.terms)):
        return None
    # Derivatives are taken first, and an abbreviation with an index is left alone: either may vary.
    claim = stated.mapped(without_derivatives)
    present = set(t.subterms(*claim.terms))
    named = [term for term in stated.abbreviations if term in present and not term.indices]
    symbols = {term: _stand_in(term, f"?{at}") for at, term in enumerate(named)}
    if not symbols:
        return None
    general, _ = prepared(claim.mapped(lambda side: t.rewritten(side, symbols.get)))
    with suppress(NoSizes, Exhausted):
        trials = Trials(general, budget)
        trial = trials.generic(_LARGEST_SIZES[2], patience=8) if trials.unknowns else None
        if not trials.unknowns or (trial and trial.agrees):
            return prove(general)
    return None


def _stand_in(term: Term, name: str) -> Term:
    is_symmetric = term.is_matrix and term.shape[0] == term.shape[1] and prove(Claim(term, t.transpose(term)))
    return t.symbol(name, term.shape, frozenset(["symmetric"] if is_symmetric else []))


def smallest_counterexample(refuted: Refuted) -> tuple[Trial, dict[str, Value]]:
    """With the values there of the symbols that premises gave."""
    refuted.trials.budget = Budget(EVALUATION_WORK)
    trial, solved = refuted.trial, {}
    with ctx.workprec(numbers.PRECISION), suppress(Exhausted, Undefined, KeyError):
        trial = refuted.trials.shrunk(trial)
        solved = {name: trial.point.value(term) for name, term in refuted.solved.items()}
    return trial, solved
