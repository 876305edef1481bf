"""Weighs the evidence against a step for which no reading holds.

There are four grounds for calling it wrong. It is *plain* if it fails in numbers alone, or in symbols that are all
declared. A *repair* shows that it was read rightly: one slip of the pen away, it holds. It is *misshapen* in itself.
Or it is a *failed solution* of the equation before it.
"""

from collections.abc import Sequence
from dataclasses import replace

from derive import messages
from derive.elaborate.claims import EQUALS, ORDERS
from derive.elaborate.reading import Clash
from derive.judge.decide import Refuted
from derive.judge.near_misses import is_one_term_off
from derive.steps import clarity, evidence, excuses, firmness, heads, rounding
from derive.steps.attempts import Attempt
from derive.steps.links import Link
from derive.steps.misshapen import is_misshapen
from derive.steps.repairs import OF_SHAPES, Fix, repair
from derive.steps.search import Found, Search
from derive.steps.solutions import failed_solution
from derive.syntax.tree import walk

_FAR_FETCHED = 2.9  # the cost from which a reading that fits the shapes no longer excuses a clash


def mistake_in(link: Link, search: Search, found: Found) -> tuple[Attempt, Fix | None] | None:
    """The failure that shows the step to be wrong, and its repair. A repair that shows nothing is left in `found`."""
    failures = evidence.representatives(found.failures)
    if not failures or _is_excused(link, found, failures[0]):
        return None
    return _in_itself(link, search, found, failures) or failed_solution(link, search, found)


def _in_itself(link: Link, search: Search, found: Found, failures: list[Attempt]) -> tuple[Attempt, Fix | None] | None:
    if heads.is_consequence(link) and (drawn := _with_premises(found.failures)):
        failures = [*drawn, failures[0]]
    if shown := _near_miss(link, search, found):
        return shown
    declared = _declared(link, found, failures)
    constant = next(filter(evidence.is_constant, failures), None)
    is_clear = clarity.is_in_plain_words(link, failures[0])
    promising = [
        each
        for each in failures
        if each in (*declared, constant)
        or (
            (evidence.is_closed(each) or evidence.loses_a_symbol(each) or each.clash)
            and (is_clear or evidence.stands_alone(link, each))
        )
    ]
    if not promising or not (
        declared or constant or link.place or link.is_prominent or len(link.passage.chain.members) > 2
    ):
        return None
    first = promising[0]
    is_ill_shaped = bool(declared and declared[0].clash and declared[0].clash.is_product) and _shapes_have_served(link)
    is_claimed = bool(declared) and evidence.is_asserted(link) and not excuses.may_be_condition(link, declared[0])
    is_claimed = is_claimed and clarity.leaves_nothing_unsaid(link, declared[0]) and not excuses.may_be_misread(link)
    is_plain = bool(constant or is_ill_shaped or is_claimed)
    is_unspoken = is_clear and not is_plain and evidence.is_unspoken(link, first)
    if not is_plain and link.statement.sign in ORDERS:
        return None  # some edit mends any inequality, so that one does shows nothing
    if not is_plain:
        promising = [each for each in promising if not each.reading.folded or each is first or each.clash][:2]
        bare_reading = found.failures[0]
        if isinstance(bare_reading.outcome, Refuted) and not (bare_reading.one_sided or bare_reading.reading.doubts):
            promising = list(dict.fromkeys([bare_reading, *promising]))  # what mends the sides alone needs no context
    firm_only = not is_plain and bool(first.reading.gaps or first.one_sided)
    left_too = not (link.before and link.before.holds)
    fix = repair(search, promising, firm_only=firm_only, left_too=left_too, larger=is_plain or is_unspoken)
    found.lead = fix if fix and (constant or fix.edit.mistake != "other") else None
    failure = next((each for each in promising if fix and _led_to(each, fix)), first)
    if fix and failure.clash and fix.edit.mistake not in OF_SHAPES:  # the repair holds under other shapes
        failure = search.attempt(
            replace(fix.attempt.statement, left=link.statement.left, right=link.statement.right),
            fix.attempt.reading.taken,
        )
        if not isinstance(failure.outcome, Refuted | Clash):
            return None
    if (
        fix
        and firmness.is_firm(link, search, failure, fix)
        and (is_plain or not excuses.has_excuse(link, search, failure))
    ):
        return failure, fix
    if fix and is_unspoken and fix.edit.mistake in ("missing-term", "order", "transpose"):
        return failure, fix
    if not is_plain:
        return (found.failures[0], None) if link.place and is_misshapen(found) else None
    failure = constant or (failure if failure in declared else declared[0])
    is_sure = clarity.is_understood(link) or (not constant and clarity.is_self_contained(link, failure))
    if not (is_ill_shaped or is_sure or _speaks_for_itself(link, failure, fix)):
        return None
    may_be_rounded = not (constant or fix) and rounding.has_decimals(link.statement.left, link.statement.right)
    return None if may_be_rounded or _has_gap(link, failure, fix) else (failure, fix)


def _near_miss(link: Link, search: Search, found: Found) -> tuple[Attempt, Fix] | None:
    """Within a chain, a firm repair under whichever reading fails by one term only, be it the likeliest or not."""
    near = (
        each
        for each in found.failures
        if isinstance(each.outcome, Refuted)
        and not (each.reading.doubts or each.reading.slip or each.statement.premises)
        and not (evidence.is_constant(each) or evidence.is_strained(each))
        and is_one_term_off(each.outcome)
    )
    failure = next(near, None) if link.place and link.passage.display else None
    if failure is None:
        return None
    fix = repair(search, [failure], firm_only=True, left_too=not (link.before and link.before.holds), larger=False)
    if fix and firmness.is_firm(link, search, failure, fix) and not excuses.has_excuse(link, search, failure):
        found.lead = fix
        return failure, fix
    return None


def _shapes_have_served(link: Link) -> bool:
    """Amid unread words, declarations are known to have been read rightly only if the line before holds by them."""
    is_clear = clarity.is_understood(link) and not (link.passage.is_obscure or evidence.has_unread_lead(link))
    return is_clear or _goes_on_from_a_proof(link)


def _goes_on_from_a_proof(link: Link) -> bool:
    is_after_proof = link.before.holds if link.before else bool(link.previous and link.previous.origin == "derived")
    return is_after_proof and link.passage.display


def _speaks_for_itself(link: Link, failure: Attempt, fix: Fix | None) -> bool:
    """Amid unread words, numbers need an answer or a slip to point at, and symbols a verified line before them."""
    if evidence.is_constant(failure):
        return rounding.is_figure(link.statement.right) or bool(fix and fix.edit.firm)
    may_only_cancel = fix is not None and fix.edit.mistake == "inverse" and not fix.edit.firm
    is_equality = _goes_on_from_a_proof(link) and link.statement.sign in EQUALS and not failure.clash
    may_lack_a_value = fix is None and bool(failure.one_sided)
    return is_equality and bool(link.place or not failure.relations) and not (may_only_cancel or may_lack_a_value)


def _is_excused(link: Link, found: Found, failure: Attempt) -> bool:
    if found.restated or excuses.has_held(found.failures):
        return True
    if not isinstance(failure.outcome, Refuted | Clash) or link.statement.sign == r"\approx":
        return True
    if excuses.may_give_a_value(link) or excuses.may_carry_a_mistake(link) or heads.may_define(link):
        return True
    if excuses.is_one_of_several(link):
        return True
    if link.before and link.before.verdict == "wrong" and link.before.attempt and link.before.attempt.clash:
        return True
    if found.hint and messages.IF_OF_FIRST_BRACKET in found.hint.reading.doubts:
        return True
    may_hold = found.hint is not None and (
        messages.ONLY_FOR_NUMBERS not in found.hint.reading.doubts or excuses.may_be_coefficients(link, found.hint)
    )
    return may_hold and not evidence.is_declared(link, failure)


def _with_premises(failures: Sequence[Attempt]) -> list[Attempt]:
    drawn = [each for each in failures if each.statement.premises]
    refuted = [each for each in drawn if isinstance(each.outcome, Refuted)]
    clashes = [each for each in drawn if each.clash and each.clash.is_product]
    return evidence.representatives(refuted or clashes[:1])[:2]


def _declared(link: Link, found: Found, failures: Sequence[Attempt]) -> list[Attempt]:
    """The failures in declared symbols. That of a consequence counts only with the equation that it is drawn from."""
    is_consequence = heads.is_consequence(link)
    is_drawn = link.passage.cue == "claim" and link.previous is not None
    if is_consequence and not (is_drawn or heads.follows_a_condition(link)):
        return []
    is_sound = all(each.origin != "written" for failure in failures for each in failure.statement.premises)
    fits = any(
        isinstance(each.outcome, Refuted)
        and not each.reading.doubts
        and each.cost < _FAR_FETCHED
        and (bool(each.statement.premises) == is_consequence or not is_sound)
        for each in found.failures
    )
    return [
        each
        for each in failures
        if evidence.is_declared(link, each)
        and clarity.is_in_plain_words(link, each)
        and (not fits if each.clash else each.statement.premises or not is_consequence)
    ]


def _led_to(failure: Attempt, fix: Fix) -> bool:
    same_premises = failure.statement.premises == fix.attempt.statement.premises
    return same_premises and failure.reading.taken.items() <= fix.attempt.reading.taken.items()


def _has_gap(link: Link, failure: Attempt, fix: Fix | None) -> bool:
    """Whether something that was not modelled could make it true. A repair outside the probabilities rules them out."""
    gaps = set(failure.reading.gaps)
    has_values = any(part.text == "=" for part in walk(link.statement.left))  # P(X = k) may be 0, and so left out
    vague = ("index", "other", "extra-term", "missing-term") if has_values else ("index", "other")
    if fix and fix.edit.mistake not in vague and not fix.edit.in_call:
        gaps.discard(messages.PROBABILITIES_MAY_BE_TIED)
    if evidence.has_free_law(link, failure):
        gaps.discard(messages.UNKNOWN_MOMENTS)
    return bool(gaps)
