"""Whether an accusation may rest on the earlier equations and declarations that it cites.

An equation verifies steps for as long as it is in force. To accuse one it needs more, because a failure is also what an
equation gives once it has lapsed in silence, or if it was misread. Ages are counted in sentences that have formulas.
"""

from dataclasses import replace

from derive.resolve.hypotheses import Hypothesis, Relation
from derive.resolve.names import names_in, stems_in
from derive.steps import clarity, evidence
from derive.steps.attempts import Attempt
from derive.steps.links import Link
from derive.steps.misshapen import search_alone
from derive.steps.repairs import Fix
from derive.syntax.tree import walk

_FRESH = 2


def may_mislead(link: Link, failure: Attempt, fix: Fix | None) -> bool:
    """Whether the failure or its repair cites an equation that may no longer hold, or not as it was read."""
    relations = [*failure.relations, *(fix.attempt.relations if fix else ())]
    written = [(says, each) for says, each in relations if each.span.start >= 0]
    cited = [(says, each) for says, each in written if not says.is_stationarity]
    if any(_is_remote(link, *each) for each in written):
        return True
    if evidence.differentiates(link.statement.left, fix.attempt if fix else failure) and not _may_hold_fixed(link):
        # It names the function that it is about. What that is defined by may be held fixed, or misread.
        untried = {each for says, each in cited if not is_tried(link, says, each)}
        is_stale = any(link.scope.sentences_since(each) > _FRESH for each in untried)
        return clarity.is_wordy(link) and (len(untried) > 1 or is_stale)
    if any(_may_have_lapsed(link, *each, is_firm=fix is not None and fix.edit.firm) for each in cited):
        return True
    is_followed = clarity.is_followed(link, failure)
    if (is_followed and clarity.is_understood(link)) or any(says.is_stationarity for says, _ in relations):
        return False
    return not all(_applies_here(link, *each, is_followed=is_followed) for each in cited)


def is_tried(link: Link, says: Relation, hypothesis: Hypothesis) -> bool:
    """Whether it has just verified another step. A mere value proves little by that: it may be that of a case."""
    is_recent = link.scope.sentences_since_use(hypothesis) <= clarity.RECENT
    return is_recent and (hypothesis.is_sound or bool(stems_in(says.right)))


def _is_interrupted(link: Link, hypothesis: Hypothesis) -> bool:
    return link.scope.obscure_since(hypothesis.sentence) > 1


def _is_old(link: Link, hypothesis: Hypothesis) -> bool:
    return link.scope.sentences_since(hypothesis) > clarity.RECENT and _is_interrupted(link, hypothesis)


def _is_remote(link: Link, says: Relation, hypothesis: Hypothesis) -> bool:
    return _is_old(link, hypothesis) or not (link.scope.is_near(hypothesis) or is_tried(link, says, hypothesis))


def _may_hold_fixed(link: Link) -> bool:
    """A chain that opens by splitting a derivative into others may keep some defined names constant in each."""
    return not link.place and any(part.kind == "derivative" for part in walk(link.statement.right))


def _may_have_lapsed(link: Link, says: Relation, hypothesis: Hypothesis, *, is_firm: bool) -> bool:
    """A firm repair shows that a sound equation still holds, unless that only gives a value."""
    is_stale = link.scope.sentences_since(hypothesis) > _FRESH
    if not hypothesis.is_sound and (clarity.is_wordy(link) or (is_stale and not is_firm)):
        return True
    if not stems_in(says.right) or says.left.kind == says.right.kind == "name":
        return _is_interrupted(link, hypothesis) or (is_stale and link.scope.obscure_since(0) > 0)
    return is_stale and _is_interrupted(link, hypothesis) and not is_firm


def _applies_here(link: Link, says: Relation, hypothesis: Hypothesis, *, is_followed: bool) -> bool:
    """Amid words that were not understood, only displayed working is sure to go on from the lines before it.

    It does so from those that have verified another step, and in a text that was followed from those at hand.
    """
    if not link.passage.display or _may_hold_fixed(link):
        return False
    has_served = is_tried(link, says, hypothesis)
    if not is_followed:
        return has_served and bool(stems_in(says.right)) and not (clarity.is_wordy(link) and not link.place)
    age = link.scope.sentences_since(hypothesis)
    is_at_hand = age <= 1 if link.place else hypothesis.is_sound and (says.role == "definition" or not age)
    return has_served or is_at_hand


def may_rest_on_old_shapes(link: Link, failure: Attempt) -> bool:
    """Whether the shapes clash only by a declaration that the author may have left behind."""
    clash, scope = failure.clash, link.scope
    if clash is None:
        return False
    names = (name for side in (link.statement.left, link.statement.right) for name in names_in(side))
    declared = (shape[1] for name in names if name.stem in clash.stems and (shape := scope.shape(name)))
    stated = [each for each in declared if each.origin != "guessed" and each.span.start >= 0]
    is_old = any(_is_old(link, each) for each in stated)
    is_old |= clash.wants_square and any(map(scope.is_of_other_section, stated))
    alone = replace(link.statement, neighbours=())
    return is_old and not search_alone(alone).attempt(alone, {}).clash
