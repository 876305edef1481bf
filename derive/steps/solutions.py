"""When an equation that is offered as solving or rearranging the one before it can be seen not to."""

from derive.elaborate.claims import EQUALS
from derive.elaborate.dependence import has_derivative
from derive.judge.decide import Refuted
from derive.resolve import lexicon
from derive.steps import clarity, evidence, excuses, heads, rounding
from derive.steps.attempts import Attempt
from derive.steps.links import Link
from derive.steps.repairs import Fix, repair
from derive.steps.search import Found, Search


def failed_solution(link: Link, search: Search, found: Found) -> tuple[Attempt, Fix | None] | None:
    """Its failure under premises that are at hand and have all its symbols, if that is evidence; and the repair."""
    if link.place or link.statement.sign not in EQUALS or has_derivative(link.statement.left) or not _is_drawn(link):
        return None
    closed = [each for each in found.failures if _is_closed(link, each)]
    failure = min(closed, key=lambda each: len(_lost_symbols(each)), default=None)
    if failure is None or _holds_at_most_points(failure):
        return None
    fix = repair(search, [failure], left_too=False, larger=True)
    fix = None if fix and fix.is_trivial else fix
    found.lead = found.lead or fix
    is_shown = fix is not None or _leaves_no_other_answer(link, failure)
    return (failure, fix) if is_shown and not excuses.guessed_fact(search, failure) else None


def _is_drawn(link: Link) -> bool:
    passage = link.passage
    is_led = passage.cue == "claim" or lexicon.mentions(passage.lead.rpartition("\n")[2], "zero")
    return bool(passage.chain.arrow) or is_led


def _is_closed(link: Link, failure: Attempt) -> bool:
    reading, premises = failure.reading, failure.statement.premises
    return (
        isinstance(failure.outcome, Refuted)
        and bool(premises)
        and not (reading.doubts or reading.slip or reading.gaps or failure.one_sided or evidence.is_strained(failure))
        and min(map(link.scope.sentences_since, premises)) <= 1
    )


def _lost_symbols(failure: Attempt) -> frozenset[str]:
    assert failure.claim is not None
    left, right, *premises = (term.symbols for term in failure.claim.terms)
    return frozenset().union(*premises) - left - right


def _holds_at_most_points(failure: Attempt) -> bool:
    """Whether it took a special point to refute it, as it does where a factor that may be zero has been cancelled."""
    return isinstance(failure.outcome, Refuted) and not failure.outcome.is_generic


def _leaves_no_other_answer(link: Link, failure: Attempt) -> bool:
    """Whether plain words solve sound equations for a name, in all their other symbols and no more."""
    statement = failure.statement
    return (
        link.passage.display
        and heads.solves_for_head(link)
        and not (_lost_symbols(failure) or rounding.has_decimals(statement.right))
        and all(each.is_sound for each in statement.premises)
        and clarity.is_followed(link, failure)
        and not (evidence.has_unread_lead(link) or lexicon.mentions(link.passage.lead, "afresh"))
    )
