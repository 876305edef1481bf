"""When a repair is evidence in itself that the step which it mends was read rightly."""

from derive import messages
from derive.elaborate.claims import EQUALS
from derive.elaborate.reading import Clash
from derive.resolve import lexicon
from derive.resolve.hypotheses import Hypothesis, Relation
from derive.resolve.names import (
    head_name,
    size_of,
    stems_in,
    without_fonts,
)
from derive.steps.evidence import RECENT, is_in_plain_words, transposes_in
from derive.steps.links import Link
from derive.steps.repairs import Fix
from derive.steps.search import Attempt
from derive.syntax.tree import Node, bare, is_zero, walk

_LOOSE = ("ORDER_OF_GROWTH", "WITHIN_A_PART", "SQUARE_OF_VECTOR", "UNCLEAR_SUPERSCRIPT")  # codes of messages
_LEAST_PARTS = 14  # of an equation that stands alone; a shorter one is as likely a condition or an example


def is_firm(link: Link, failure: Attempt, fix: Fix) -> bool:
    """Whether a repair is evidence in itself: nothing unsaid would have its effect, and the step is plainly a claim."""
    edit, statement = fix.edit, link.statement
    marks = [part.kind for part in transposes_in(statement.left, statement.right)]
    is_shape = (
        isinstance(failure.outcome, Clash)
        and edit.mistake in ("transpose", "order", "shape")
        and failure.outcome.is_internal
        and (failure.outcome.is_product or failure.outcome.is_of_arrays or failure.outcome.has_scalar)
        and (len(marks) > 1 or (marks != ["prime"] and is_in_plain_words(link, failure)))
        and size_of(edit.side) >= size_of(fix.of)  # a needless transpose may be that of a number
    )
    is_index = (
        edit.mistake == "index"
        and not fix.attempt.reading.gaps
        and _tells_indices_apart(statement.left, statement.right)
        and not _has_a_number(edit.at)
    )
    premises = fix.attempt.statement.premises
    doubtful = [pair for pair in fix.attempt.relations if pair[1] not in premises and not _is_borne_out(link, pair[1])]
    if any(each.origin in ("written", "suspect", "refuted") for _, each in doubtful):
        return False  # the slip may as well be in that line
    if fix.on_left and any(says.role == "claim" for says, _ in doubtful):
        return False  # the edit may only have turned the step into an earlier one
    if fix.attempt.reading.gaps and any(each.origin not in ("stated", "derived") for each in premises):
        return False  # that line was neither verified nor wholly read
    if getattr(fix.attempt.outcome, "both_zero", False) and fix.attempt.reading.gaps and not premises:
        return False  # what was not modelled may have been taken for zero
    if _rests_on_a_guess(fix):
        return False
    if not (edit.firm or is_shape or is_index) or fix.attempt.reading.slip:
        return False
    if edit.in_call and any(gap.startswith(("the function", "fails for")) for gap in fix.attempt.reading.gaps):
        return False
    is_loose = any(getattr(gap, "code", "") in _LOOSE for each in (failure, fix.attempt) for gap in each.reading.gaps)
    if is_loose or statement.sign not in (*EQUALS, r"\propto"):
        return False
    if _may_be_same_problem(fix):
        return False
    if edit.scales_side and (link.has_zero_end or lexicon.mentions(link.passage.lead + link.passage.trail, "rescaled")):
        return False
    if is_zero(statement.right) and not fix.attempt.statement.premises:
        return False
    if is_shape and not fix.is_trivial and size_of(statement.right) > _LEAST_PARTS // 3:
        return True
    if not all(link.scope.is_near(each) for _, each in doubtful):
        return False
    has_derivative = any(
        part.kind == "derivative"
        or (part.kind == "prime" and fix.attempt.claim is not None and fix.attempt.claim.has_derivative)
        for part in walk(statement.left)
    )
    is_working = link.place or has_derivative or any(says.is_stationarity for says, _ in fix.attempt.relations)
    if not is_in_plain_words(link, fix.attempt) and (
        any(_is_remote(link, *each) for each in doubtful) or (fix.attempt.relations and not is_working)
    ):
        return False  # the words between may have changed what the earlier equations are about
    if link.place:
        return not fix.is_trivial or size_of(statement.right) > _LEAST_PARTS
    if not (has_derivative or fix.attempt.relations) and len(stems_in(statement.left, statement.right)) == 1:
        return False  # an equation in one unknown may be there to be solved
    parts = sum(map(size_of, fix.attempt.elaborated.sides)) if fix.attempt.elaborated else 0
    is_redefinition = (
        head_name(statement.left) is not None and not has_derivative and not fix.attempt.statement.premises
    )
    if is_redefinition and (
        lexicon.mentions(link.passage.lead, "afresh")
        or (edit.scales_side and link.passage.cue != "claim")
        or _is_copy(fix)
        or any(not stems_in(says.right) for says, _ in fix.attempt.relations)  # at one value, a fit may be chance
    ):
        return False
    if (
        fix.attempt.statement.premises
        and link.passage.cue != "claim"
        and not any(says.role == "condition" for says, _ in fix.attempt.relations)
    ):
        return False
    return not fix.is_trivial and (has_derivative or parts >= _LEAST_PARTS) and not _is_copy(fix)


def _rests_on_a_guess(fix: Fix) -> bool:
    """Whether words stand for a value that may differ between lines, or a stated moment met a guessed constant."""
    statement, reading = fix.attempt.statement, fix.attempt.reading
    if any(part.kind == "unread" and part.text.startswith(r"\text") for part in walk(statement.right)):
        return True
    has_guess = any(getattr(each, "code", "") == "NOT_RANDOM" for each in reading.assumes)
    return has_guess and bool(fix.attempt.relations)


def _may_be_same_problem(fix: Fix) -> bool:
    """Whether the edit leaves an optimum where it is. Authors write `=` between problems with one solution."""
    statement, edit = fix.attempt.statement, fix.edit
    if any(part.text in (r"\argmin", r"\argmax") for part in walk(statement.left)):
        return edit.mistake == "factor" and messages.MINIMUM_VALUE in fix.attempt.reading.gaps
    other = statement.right if fix.on_left else statement.left
    senses = {bare(side).text if bare(side).kind == "big" else "" for side in (other, fix.of)}
    return senses <= {r"\min", r"\max"} and (edit.scales_side or edit.mistake == "factor" or len(senses) > 1)


def _is_borne_out(link: Link, hypothesis: Hypothesis) -> bool:
    """Whether a step just before was verified by it, so that it is right and still in force."""
    return link.scope.sentences_since_use(hypothesis) <= RECENT


def _is_remote(link: Link, says: Relation, hypothesis: Hypothesis) -> bool:
    """Whether an equation may have lapsed without our knowing, as the values of an example soon do."""
    return link.scope.sentences_since(hypothesis) > (RECENT if stems_in(says.right) else 2)


def _is_copy(fix: Fix) -> bool:
    """Whether the repair only turns the equation into an earlier one, of which it may be a variant."""
    statement = fix.attempt.statement
    ours = {without_fonts(bare(side)) for side in (statement.left, statement.right)}
    return any(
        ours == {without_fonts(bare(says.left)), without_fonts(bare(says.right))} for says, _ in fix.attempt.relations
    )


def _has_a_number(node: Node) -> bool:
    return any(part.kind == "number" for part in walk(node))


def _tells_indices_apart(*nodes: Node) -> bool:
    return any(part.text in (r"\sum", r"\prod", r"\delta") for node in nodes for part in walk(node))
