"""The readings that lie one choice away from one that failed, each with a cost. The search takes the cheapest."""

from collections.abc import Iterator, Sequence

from derive import messages
from derive.elaborate.elaborator import FORGET
from derive.elaborate.reading import PREMISES, Choice, Choices, Clash, Offer, Unreadable
from derive.judge.decide import Refuted
from derive.resolve.hypotheses import Relation
from derive.resolve.names import MOMENTS, Name, names_in
from derive.resolve.scope import Scope
from derive.steps.attempts import Attempt, Premises
from derive.syntax.tree import walk

_MAY_REMOVE = frozenset(
    (
        "mean",
        "evaluate",
        "moments",
        "random",
        "slip",
        "entry",
        "range",
        "constant",
        "density",
        "probability",
        "stated probability",
        "expectation as sum",
        "pi",
        "identity",
        "basis",
        "liberty",
        "fonts",
        "limit",
        "parameters",
    )
)
_NOT_OF_SHAPES = ("use", "keep", "custom", "moments", "random", "probability")
_NOTHING = Offer((), 0)
_LATELY = 6  # sentences


Move = tuple[Choices, float]  # the options to take, and their cost


def moves_from(attempt: Attempt, premises: Sequence[Premises], forgetful: Scope) -> list[Move]:
    """The ways to go on from a reading that did not verify. `forgetful` is its scope without what is remote."""
    moves = [*_unfoldings(attempt), *_other_options(attempt), *_with_premises(attempt, premises)]
    if attempt.holds:  # only a doubt stands in its way, which one of these may remove
        moves = [move for move in moves if any(choice.topic == "parameters" for choice in move[0])]
    if not attempt.reading.taken and _may_be_stale(attempt, forgetful):
        moves.append(({FORGET: "yes"}, 0.3))
    if not attempt.reading.taken and attempt.clash and _may_start_afresh(attempt, attempt.clash):
        moves.append(({FORGET: "all"}, 0.35))
    return moves


def _unfoldings(attempt: Attempt) -> list[Move]:
    """A name that only one side has must be unfolded, if it is to go."""
    reading = attempt.reading
    unshared = [
        choice
        for choice, name in reading.folded.items()
        if name.key in reading.unshared and choice not in reading.taken
    ]
    singly: list[Move] = [({choice: "yes"}, 0.9) for choice in unshared]
    return [(dict.fromkeys(unshared, "yes"), 0.4), *singly] if unshared else []


def _other_options(attempt: Attempt) -> Iterator[Move]:
    taken, clash = attempt.reading.taken, attempt.clash
    for choice, offer in attempt.reading.offers.items():
        if choice in taken or choice.topic == "slip" or (choice.topic == "parts" and taken.keys() - {FORGET}):
            continue
        options, cost = _after_clash(attempt, clash, choice, offer) if clash else _after_failure(attempt, choice, offer)
        forced = {Choice("forced", choice.subject): "yes"} if clash and choice.topic == "kind" else {}
        yield from (({choice: option, **forced}, cost + 0.15 * at) for at, option in enumerate(options))


def _after_clash(attempt: Attempt, clash: Clash, choice: Choice, offer: Offer) -> Offer:
    """The other options that are worth trying, and their cost. The shapes of the symbols that clash come first."""
    usual, others = offer.options[0], offer.options[1:]
    if choice.topic in ("kind", "resize", "entry"):
        is_named = not clash.stems.isdisjoint(choice.subject.split()[:-1] or [choice.subject])
        others, cost = (others, 0.4) if is_named else (others[:1], 2.5)
        cost -= 0.3 * (is_named and usual == "matrix" and clash.has_scalar)
        cost += 0.4 * (usual == "scalar")
        return Offer(tuple(sorted(others, key=lambda kind: kind != "scalar" or not clash.has_scalar)), cost)
    if choice.topic == "parts" and all(attempt.reading.scope.is_declared(Name(stem)) for stem in clash.stems):
        return _NOTHING  # what is ill-shaped on both sides is no less so
    if choice.topic == "all scalars":
        return Offer(others, 0.3)
    return Offer(others, offer.cost + 1.5 * (choice.topic in _NOT_OF_SHAPES))


def _after_failure(attempt: Attempt, choice: Choice, offer: Offer) -> Offer:
    """As above, where the shapes fit."""
    others, gaps = offer.options[1:], attempt.reading.gaps
    if choice.topic == "kind" and not isinstance(attempt.outcome, Unreadable):
        may_be_determinant = "|" in str(gaps)
        kinds = (kind for kind in others[:2] if kind == "scalar" or (kind == "matrix" and may_be_determinant))
        return Offer(tuple(kinds), 2.5)
    is_refuted_whole = choice.topic == "parts" and isinstance(attempt.outcome, Refuted) and not gaps
    return _NOTHING if is_refuted_whole or choice.topic in ("resize", "size below") else Offer(others, offer.cost)


def _with_premises(attempt: Attempt, premises: Sequence[Premises]) -> list[Move]:
    if PREMISES in attempt.reading.taken or attempt.elaborated is None:
        return []
    is_of_moments = messages.UNKNOWN_MOMENTS in attempt.reading.gaps  # a premise does not reach under an E
    return [({PREMISES: str(at)}, each.cost + 1.5 * is_of_moments) for at, each in enumerate(premises)]


def is_stranded(attempt: Attempt, premises: Sequence[Premises]) -> bool:
    """Whether one side has a symbol that no equation speaks of, and that nothing on its side can make vanish."""
    reading, elaborated = attempt.reading, attempt.elaborated
    if (
        elaborated is None
        or not isinstance(attempt.outcome, Refuted)
        or any(choice.topic in _MAY_REMOVE for choice in reading.offers)
    ):
        return False
    names = [elaborated.variables[label] for label in attempt.one_sided if label in elaborated.variables]
    solved = {stem for each in premises[:1] if each.cost < 1 for stem in each.unknowns}
    return any(name.stem not in solved and not next(reading.scope.said(Relation, name.stem), None) for name in names)


def _may_be_stale(attempt: Attempt, forgetful: Scope) -> bool:
    """Whether the first reading was shaped by something remote: a definition that it had to unfold, or a shape."""
    scope, statement = attempt.reading.scope, attempt.statement
    names = [*names_in(statement.left), *names_in(statement.right)]
    shapes = [
        shape[1]
        for name in names
        if (shape := scope.shape(name))
        and (not attempt.elaborated or (shape[0].kind, shape[1].origin) == ("matrix", "guessed"))
    ]
    return any(map(forgetful.has_forgotten, (*shapes, *(each for _, each in attempt.relations))))


def _may_start_afresh(attempt: Attempt, clash: Clash) -> bool:
    """Whether shapes clash in a statement that shows no arrays, and whose letters were not declared just before."""
    scope, sides = attempt.reading.scope, (attempt.statement.left, attempt.statement.right)
    names = [name for side in sides for name in names_in(side) if name.stem in clash.stems]
    shapes = [shape[1] for name in (*names, *map(Name, clash.stems)) if (shape := scope.shape(name))]
    said = (*shapes, *(each for name in names for each in scope.facts(name).values()))
    is_fresh = any(each.origin == "stated" and scope.sentences_since(each) <= _LATELY for each in said)
    parts = [part for side in sides for part in walk(side)]
    has_moments = any(part.text in MOMENTS for part in parts)
    return not (is_fresh or has_moments or any(part.kind in ("transpose", "prime", "derivative") for part in parts))
