"""The one place where verdicts are made.

| Verdict            | When                                                                                     |
|--------------------|------------------------------------------------------------------------------------------|
| `proved`, `tested` | The search found a reading that holds, by hypotheses that are cited                      |
| `given`            | It introduces a new name, or its own clause imposes it                                   |
| `wrong`            | Every near reading fails, and `evidence` shows that it was read rightly                  |
| `unchecked`        | Otherwise. A guessed fact or a repair that has been shown to work is offered as a hint   |
"""

from dataclasses import replace

from derive import messages
from derive.elaborate.claims import EQUALS, Statement
from derive.elaborate.dependence import has_derivative
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.reading import Clash, Unreadable
from derive.elaborate.shapes import RESIZE_ALL
from derive.judge.decide import Proved, Refuted, Undecided
from derive.resolve.hypotheses import Relation
from derive.resolve.names import head_name, names_in, size_of
from derive.results import Role
from derive.steps import (
    clarity,
    evidence,
    excuses,
    grounds,
    heads,
    hidden_results,
    looseness,
    reliance,
    roles,
    rounding,
)
from derive.steps.attempts import Attempt, Premises
from derive.steps.links import Finding, Link
from derive.steps.repairs import Fix, repair
from derive.steps.search import Found, Search
from derive.syntax.printer import latex
from derive.syntax.tree import is_percentage, is_zero

_UNDECIDED = {
    "no sizes": messages.NO_SIZES,
    "no point": messages.NO_POINT,
    "too much work": messages.TOO_MUCH_WORK,
    "witnesses differ": messages.WITNESSES_DIFFER,
}
_READINGS, _READINGS_ALONE, _READINGS_INLINE, _READINGS_OF_A_CONDITION = 24, 14, 8, 2


def search_for(link: Link) -> Search:
    statement = link.statement
    return Search(Elaborator(link.scope, (statement.left, statement.right, *statement.neighbours), link.excluded))


def judge(link: Link) -> Finding:
    search, statement = search_for(link), link.statement
    imposed = roles.imposed(link)
    if imposed:
        most = {"never": 0, "alone": _READINGS_OF_A_CONDITION, "fully": _READINGS_ALONE}[imposed.tried]
        found = search.run(statement, link.premises if imposed.tried == "fully" else (), most=most)
        if (
            found.holding
            and not found.holding.reading.slip
            and not (imposed.role == "condition" and _is_empty(found.holding))
        ):
            return _holding(link, search, found.holding)
        if imposed.may_be_claim and (accused := _accusation(link, search, found)):
            return accused
        if imposed.may_be_result or (imposed.may_be_claim and hidden_results.looks_like_identity(link)):
            return _unchecked(link, search, found)
        return _ill_shaped(link, search, imposed) or Finding(
            imposed.role,
            "given",
            imposed.reason,
            defines=imposed.defines,
            is_backwards=imposed.is_backwards,
            is_usable=imposed.is_usable,
        )
    found = search.run(
        statement,
        link.premises,
        most=_READINGS if link.place else _READINGS_ALONE if link.is_prominent else _READINGS_INLINE,
    )
    if found.holding:
        return _holding(link, search, found.holding)
    return (
        _after_clash(link, search)
        or _rounded(link, search, found)
        or _accusation(link, search, found)
        or _unchecked(link, search, found)
    )


def _after_clash(link: Link, search: Search) -> Finding | None:
    """A link that is right for any sizes that fit carries the mistake of the ill-shaped line before it."""
    before = link.before
    if not (before and before.verdict == "wrong" and before.attempt and before.attempt.clash):
        return None
    attempt = search.attempt(link.statement, {RESIZE_ALL: "yes"})
    return _holding(link, search, attempt) if attempt.holds and not attempt.reading.doubts else None


def _is_empty(attempt: Attempt) -> bool:
    """Whether a condition holds only by our assuming as much, or failing to see what a derivative depends on."""
    is_idle = attempt.elaborated is not None and attempt.elaborated.has_idle_derivative
    return is_idle or messages.PROBABILITY_RULES in attempt.reading.assumes


def _role(attempt: Attempt | None, link: Link) -> Role:
    return "consequence" if attempt and attempt.statement.premises and not link.place else "link"


def _holding(link: Link, search: Search, attempt: Attempt) -> Finding:
    role = _role(attempt, link)
    defines = heads.solves_for_head(link) if role == "consequence" else heads.works_out_an_optimum(link)
    if link.passage.chain.arrow == r"\iff" and not link.place and (failed := _converse(link, search)):
        return failed
    if attempt.reading.slip:
        return Finding(role, "slip", messages.SLIP.format(*attempt.reading.slip), attempt, defines=defines)
    is_proved = isinstance(attempt.outcome, Proved)
    return Finding(
        role,
        "proved" if is_proved else "tested",
        messages.PROVED if is_proved else messages.TESTED,
        attempt,
        defines=defines,
    )


def _converse(link: Link, search: Search) -> Finding | None:
    """What is to be said if the equation before an `\\iff` does not follow from the one after it."""
    previous = link.previous
    if previous is None or not isinstance(previous.says, Relation) or not link.premises:
        return None
    own = replace(
        previous,
        says=Relation(link.statement.left, link.statement.sign, link.statement.right, "condition"),
        origin="stated",
    )
    earlier = Statement(previous.says.left, previous.says.sign, previous.says.right)
    back = replace(
        link,
        statement=earlier,
        premises=(Premises((own,), link.premises[0].unknowns, 0.1),),
        excluded=link.excluded | {previous},
    )
    other = search_for(back)
    found = other.run(earlier, back.premises, most=12)
    if found.holding:
        return None
    failure = next(
        (each for each in found.failures if each.statement.premises and isinstance(each.outcome, Refuted)), None
    )
    is_sure = failure and not link.passage.is_doubted and clarity.is_in_plain_words(back, failure)
    if failure and is_sure and not failure.reading.gaps and evidence.is_declared(back, failure):
        return Finding("consequence", "wrong", messages.ONLY_ONE_WAY, failure)
    return Finding("consequence", "unchecked", messages.CONVERSE_NOT_SHOWN, defines=heads.solves_for_head(link))


def _ill_shaped(link: Link, search: Search, imposed: roles.Imposed) -> Finding | None:
    """A definition is taken on trust, but its value must have a shape."""
    value = link.statement.right
    names = list(names_in(value))
    if (
        not imposed.defines
        or imposed.is_backwards
        or len(names) < 2
        or not all(link.scope.is_declared(name) or name.stem == "I" for name in names)
    ):
        return None
    alone = replace(link, statement=Statement(value, "=", value))
    found = search.run(alone.statement, most=8)
    failure = found.failures[0] if found.failures else None
    if found.holding or failure is None or not all(isinstance(each.outcome, Clash) for each in found.failures):
        return None
    assert isinstance(failure.outcome, Clash)
    if not failure.outcome.is_product or failure.outcome.fits_as_row:
        return None  # code would broadcast a sum, and take a vector for a row
    if link.passage.is_doubted or not (clarity.is_followed(link, failure) and clarity.is_in_plain_words(link, failure)):
        return None
    return Finding("definition", "wrong", str(failure.outcome), failure, mistake="shape", defines=True)


def _rounded(link: Link, search: Search, found: Found) -> Finding | None:
    statement = link.statement
    if statement.sign not in (*EQUALS, r"\approx"):
        return None
    numeric = [each for each in found.failures if isinstance(each.outcome, Refuted) and each.outcome.trials.is_constant]
    if numeric and rounding.may_be_in_percent(search, numeric[0]):
        return Finding("link", "unchecked", messages.PERCENT_AS_UNIT, numeric[0])
    if (
        rounding.has_decimals(statement.left, statement.right)
        or statement.right.kind == "number"
        or is_percentage(statement.right)
    ):
        verdicts = [(rounding.closeness(search, each), each) for each in numeric[:3]]
        if rounded := next((each for closeness, each in verdicts if closeness == "rounded"), None):
            return Finding("link", "tested", messages.TO_THE_DIGITS, rounded)
        if statement.sign == r"\approx" and numeric and all(map(rounding.is_far_off, numeric)):
            exact = replace(link, statement=replace(statement, sign="="))
            accused = _accusation(exact, search, search.run(exact.statement, most=_READINGS_INLINE))
            return accused or Finding("link", "unchecked", messages.FAR_OFF, numeric[0])
        if any(closeness == "near" for closeness, _ in verdicts) or (numeric and statement.sign == r"\approx"):
            return Finding("link", "unchecked", messages.ROUNDED, numeric[0])
    is_clear = clarity.is_understood(link) and not evidence.has_unread_lead(link)
    if numeric and not is_clear and rounding.may_be_rough(numeric[0]):
        return Finding("link", "unchecked", messages.ROUGHLY, numeric[0])
    return None


def _accusation(link: Link, search: Search, found: Found) -> Finding | None:
    shown = grounds.mistake_in(link, search, found)
    return wrong(link, search, *shown) if shown else None


def wrong(link: Link, search: Search, failure: Attempt, fix: Fix | None, *, is_between: bool = False) -> Finding | None:
    """The finding, unless the failure may be ours, or cannot be had at values that meet every hypothesis.

    With `is_between`, the members on either side of the one that is mended have been found equal.
    """
    if not evidence.is_likeliest(failure, fix) or (not is_between and evidence.is_slight(link, failure, fix)):
        return None
    if (not is_between and excuses.may_be_a_premise(link, failure)) or reliance.may_mislead(link, failure, fix):
        return None
    if looseness.may_mean_otherwise(link, failure) or reliance.may_rest_on_old_shapes(link, failure):
        return None
    if excuses.may_need_whole_numbers(link, failure) or excuses.may_be_of_a_system(link, failure, fix):
        return None
    if failure.clash and not (fix or failure.clash.is_product or failure.clash.is_of_arrays):
        return None  # code broadcasts, and authors stretch a notation to other shapes
    confirmed = None if link.passage.is_doubted else excuses.confirmed(search, link, failure)
    if confirmed is None or excuses.lapsed_explanation(link, search) or excuses.fits_other_guesses(search, failure):
        return None
    if not is_between and excuses.may_be_changed_in_silence(link, search, failure, fix):
        return None
    role = _role(failure, link)
    if isinstance(failure.outcome, Clash):
        reason = str(failure.outcome)
    elif role == "consequence":
        reason = messages.NOT_A_CONSEQUENCE
    else:
        reason = messages.CHANGES_VALUE if link.statement.sign in EQUALS else messages.FALSE_RELATION
    if fix:
        reason = (
            messages.BECAUSE.format(reason, fix.edit.reason)
            if isinstance(failure.outcome, Clash) or role == "consequence"
            else fix.edit.reason
        )
    mistake = fix.edit.mistake if fix else "shape" if isinstance(failure.outcome, Clash) else None
    return Finding(
        role,
        "wrong",
        reason,
        confirmed,
        mistake=mistake,
        fix=fix,
        defines=heads.solves_for_head(link) and role == "consequence",
    )


def between_equals(link: Link, finding: Finding) -> Finding | None:
    """`wrong` for a link whose right side is the odd one out: the members before and after it have been found equal."""
    if excuses.has_held(finding.failures) or excuses.has_held_in_doubt(finding.failures):
        return None
    search = search_for(link)
    failures = [
        each for each in evidence.representatives(finding.failures) if isinstance(each.outcome, Refuted | Clash)
    ]
    fix = (
        finding.fix
        if finding.fix and not finding.fix.on_left
        else repair(search, failures, left_too=False, larger=True)
    )
    is_slip = fix is not None and (fix.edit.firm or fix.edit.mistake in ("transpose", "order", "index"))
    if (
        not is_slip
        and has_derivative(link.statement.left)
        and not (failures and clarity.is_in_plain_words(link, failures[0]))
    ):
        return None  # the derivative may be worked out by a dependence that was not seen
    if fix is None or fix.edit.mistake == "other":  # such an edit only writes the left side again
        first = failures[0] if failures else None
        if first is None or first.clash or first.one_sided or first.reading.gaps:
            return None
        is_clear = evidence.is_elementary(link.statement) or clarity.leaves_nothing_unsaid(link, first)
        is_plain = is_clear and all(each.is_sound for _, each in first.relations)
        is_plain = is_plain and not excuses.has_excuse(link, search, first)
        return wrong(link, search, first, None) if is_plain else None
    if (
        (not is_slip and set(names_in(fix.of)) - set(names_in(fix.edit.side)))  # what it drops may be 0 or 1
        or (failures[0].clash and size_of(fix.edit.side) < size_of(fix.of))
        or (fix.edit.in_call and not (fix.edit.firm and link.passage.display))
        or (fix.edit.scales_side and link.has_zero_end)
        or (fix.edit.mistake == "inverse" and bool(fix.attempt.reading.gaps))
    ):
        return None
    if excuses.has_excuse(link, search, failures[0]):
        return None
    return wrong(link, search, failures[0], fix, is_between=is_slip)


def _unchecked(link: Link, search: Search, found: Found) -> Finding:
    statement = link.statement
    failure = evidence.representatives(found.failures)[0]
    head = heads.unsettled_head(link)
    if head == "undefined":
        return Finding("definition", "given", messages.DEFINES.format(latex(statement.left)), defines=True)
    reason, hint = _cause(link, found, failure), None
    if found.lead:
        hint = messages.WOULD_HOLD.format(found.lead.edit.reason)
    if (
        not (found.lead and found.lead.edit.firm)
        and not (failure.holds or isinstance(failure.outcome, Undecided))
        and evidence.is_closed(failure)
        and (link.place or link.is_prominent)
        and (guess := excuses.guessed_fact(search, failure))
    ):
        reason, hint, found.lead = messages.NEEDS_FACT.format(*guess), messages.STATE_THE_FACT.format(*guess), None
    if head == "redefined" and not found.restated:
        reason = messages.REDEFINED.format(latex(statement.left))
    role = "definition" if head == "redefined" else _role(failure, link)
    return Finding(
        role,
        "unchecked",
        reason,
        failure,
        hint,
        fix=found.lead,
        defines=head is not None,
        is_usable=head is not None or not link.passage.is_doubted,
        failures=tuple(found.failures),
    )


def _cause(link: Link, found: Found, failure: Attempt) -> str:
    outcome, statement = failure.outcome, link.statement
    if found.restated:
        return messages.RESTATES
    if found.failures[0].outcome == Undecided("too much work"):
        return messages.TOO_MUCH_WORK
    if link.passage.is_doubted and found.lead:
        return messages.FALSE_ON_PURPOSE
    if link.before and link.before.verdict == "wrong" and isinstance(outcome, Clash):
        return messages.AFTER_ILL_SHAPED
    if found.hint:
        return next(iter(found.hint.reading.doubts))
    if any(each.holds for each in found.failures):
        return messages.WIPES_OUT
    if isinstance(outcome, Unreadable):
        return str(outcome)
    if isinstance(outcome, Clash):
        return messages.GUESSED_SHAPES.format(outcome)
    if isinstance(outcome, Undecided):
        return _UNDECIDED[outcome.cause]
    variables = failure.elaborated.variables if failure.elaborated else {}
    new = sorted(variables[label].text for label in failure.one_sided if label in variables and "#" not in label)
    gaps = list(failure.reading.gaps)
    if gaps:
        return gaps[0]
    if not link.place and (is_zero(statement.right) or not new or head_name(statement.left)):
        return messages.MAY_BE_CONDITION
    return messages.MAY_BE_TIED.format(new[0]) if new else messages.NOT_AN_IDENTITY
