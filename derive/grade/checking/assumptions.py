"""Finds the steps that hold only by something that the student assumed, and the exercise did not give."""

from collections.abc import Iterator, Sequence

from derive.algebra import terms as t
from derive.algebra.claims import Claim, Equation
from derive.algebra.facts import GENERIC, Fact, closure
from derive.algebra.terms import Term
from derive.grade.checking.symbol_roles import Roles, is_own
from derive.grade.formulas.arrays import as_arrays, stem
from derive.grade.formulas.comparisons import free_symbols
from derive.grade.formulas.members import Work, WorkMember

_TRIANGULAR = closure(["upper triangular", "lower triangular", "positive determinant"]) | GENERIC
_ROOT = closure(["positive definite"]) | _TRIANGULAR
_SPECTRUM = closure(["diagonal", "positive definite"]) | GENERIC
_ROTATION = closure(["orthogonal"]) | GENERIC

# The factorisations that every matrix with some fact has, by the most that may be assumed of each factor.
_ALWAYS_EXIST: tuple[tuple[Fact, tuple[frozenset[Fact], ...]], ...] = (
    ("full column rank", (_ROTATION, _TRIANGULAR)),
    ("full column rank", (_ROTATION, _SPECTRUM, _ROTATION)),
    ("positive definite", (_ROOT, _ROOT)),
    ("positive definite", (_ROTATION, _SPECTRUM, _ROTATION)),
    ("symmetric", (_ROTATION, closure(["diagonal"]), _ROTATION)),
)


def _substitutions(work: Work, roles: Roles) -> Iterator[tuple[WorkMember, Term, WorkMember]]:
    """Each equation that puts something else for a given symbol: its last member, the symbol, and the other side."""
    for link in work.links:
        assert link.before and link.step
        for named, other in ((link.before, link), (link, link.before)):
            role = named.name and named.name == stem(named.name) and roles.role_of(named.name)
            if (
                role
                and link.step.verdict == "given"
                and role.symbols <= roles.problem.symbols.keys() - roles.problem.variables
            ):
                yield link, role, other


def learn_factorisations(work: Work, roles: Roles) -> set[int]:
    """Adds to `roles` each factorisation of a given matrix that always exists, such as QR.

    Returns the positions of the steps that put a special case for a given symbol instead, as `W = diag(w)` does.
    """
    special = set()
    for link, role, other in list(_substitutions(work, roles)):
        value = WorkMember(other.node, "", work.scope, other.start).term  # by the end, the factors have all their facts
        if value is not None and _is_general(role, value, roles):
            roles.factorise(role, value)
        elif link.index is not None:
            special.add(link.index)
    return special


def _is_general(role: Term, value: Term, roles: Roles) -> bool:
    factors = [factor.args[0] if factor.op == "transpose" else factor for factor in t.factors(value)]
    if not role.is_matrix or any(each.op != "symbol" or each.name in roles.problem.symbols for each in factors):
        return False
    (symbol,) = free_symbols(role).values()
    return any(
        fact in symbol.facts
        and len(most) == len(factors)
        and all(each.facts <= allowed for each, allowed in zip(factors, most, strict=True))
        for fact, most in _ALWAYS_EXIST
    )


def steps_assuming_more(work: Work, roles: Roles, special: set[int], solutions: Sequence[dict[str, Term]]) -> set[int]:
    """The positions of the verified steps that need more than the exercise gives.

    `special` is what `learn_factorisations` returned. `solutions` give the variables their optimal values, at which a
    condition on them must hold.
    """
    found = set()
    for link in work.links:
        step = link.step
        if not step or link.index is None or step.verdict not in ("proved", "tested") or step.follows or not step.claim:
            continue
        if any(work.result.steps[at].verdict == "unchecked" for at in work.relied_on([link])):
            continue  # a line that we could not judge is no evidence that the student assumed anything
        is_special = not special.isdisjoint(step.rests_on)
        if step.claim.relation != "=" or not (is_special or _needs_more(step.claim, roles, solutions)):
            continue
        sides = roles.plainly(link.equation() or ())
        if is_special and step.claim.premises and sides:  # the special case may have been drawn in needlessly
            sides = roles.at_solution(sides)
        if not (sides and roles.equal(*sides)):
            found.add(link.index)
    return found


def _needs_more(claim: Claim, roles: Roles, solutions: Sequence[dict[str, Term]]) -> bool:
    written = as_arrays(claim.terms)
    symbols = free_symbols(*written)
    given = {name: role for name in symbols if (role := roles.role_of(name))}
    readings = list(roles.plain_readings(written))
    if not readings:  # sizes that the exercise keeps apart have been made one
        is_settled = not any(size.is_open for symbol in symbols.values() for size in symbol.shape)
        return is_settled and len(given) == len(symbols) and any(symbol.is_matrix for symbol in symbols.values())
    has_more_facts = any(
        symbols[name].facts - GENERIC - each.facts
        for name, role in given.items()
        for each in free_symbols(role).values()
    )

    def is_enough(terms: Sequence[Term]) -> bool:
        premises = [Equation(*pair) for pair in zip(terms[2::2], terms[3::2], strict=True)]
        fair = tuple(premise for premise in premises if _restricts_nothing(t.sub(*premise), roles, solutions))
        if len(fair) == len(premises) and not has_more_facts:
            return True
        return roles.holds(Claim(terms[0], terms[1], premises=fair, unknowns=roles.problem.variables))

    return not any(map(is_enough, readings))


def _restricts_nothing(difference: Term, roles: Roles, solutions: Sequence[dict[str, Term]]) -> bool:
    """Whether `difference = 0` is a condition on the student's own symbols, or one that holds at a solution."""
    return is_own(difference) or any(roles.is_zero(t.substituted(difference, values)) for values in solutions or [{}])
