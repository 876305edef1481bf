"""When a repair is evidence in itself that the step which it mends was read rightly.

Four things must be so: the edit is a slip of the pen, no loose notation could account for it, the slip is not that of
an earlier line, and the step is a claim.
"""

from collections.abc import Sequence

from derive import messages
from derive.elaborate.claims import EQUALS
from derive.message import codes_of
from derive.resolve import lexicon
from derive.resolve.names import head_name, name_of, names_in, size_of, stems_in, without_fonts
from derive.steps import clarity
from derive.steps.attempts import Attempt
from derive.steps.evidence import differentiates, is_named, transposes_in
from derive.steps.links import Link
from derive.steps.looseness import has_loose_shapes
from derive.steps.reliance import is_tried
from derive.steps.repairs import Fix
from derive.steps.search import Search
from derive.steps.symmetries import is_averaged_out
from derive.syntax.tree import Node, bare, core, is_zero, walk

_LOOSE = codes_of(
    [messages.WITHIN_A_PART, messages.SQUARE_OF_VECTOR, messages.UNCLEAR_SUPERSCRIPT, messages.MAY_BE_DEVIATION]
)
_UNKNOWN_FUNCTIONS = codes_of([messages.UNDEFINED_FUNCTION, messages.PROBABILITIES_MAY_BE_TIED])
_LEAST_PARTS = 14  # of an equation that stands alone; a shorter one is as likely a condition or an example


def is_firm(link: Link, search: Search, failure: Attempt, fix: Fix) -> bool:
    """Whether nothing unsaid would have the effect of the edit, and the step is plainly a claim."""
    mends_shapes = _mends_shapes(link, failure, fix)
    if not (fix.edit.firm or mends_shapes or _mends_an_index(link, fix)):
        return False
    if _may_be_loose(link, failure, fix) or _rests_on_doubtful_lines(link, fix):
        return False
    if _may_be_symmetry(link, search, failure, fix):
        return False
    if mends_shapes and not fix.is_trivial and size_of(link.statement.right) > _LEAST_PARTS // 3:
        return True
    return _is_claim(link, fix)


# The edit is a slip of the pen


def _mends_shapes(link: Link, failure: Attempt, fix: Fix) -> bool:
    """Whether one side is ill-shaped in itself, among symbols that the step shows to be arrays."""
    clash, edit = failure.clash, fix.edit
    if not (clash and clash.is_internal and edit.mistake in ("transpose", "order", "shape")):
        return False
    parts = [*walk(link.statement.left), *walk(link.statement.right)]
    if has_loose_shapes(parts) or (clash.fits_as_row and _may_be_a_row(link, edit.at, parts)):
        return False
    marks = [part.kind for part in transposes_in(link.statement.left, link.statement.right)]
    shows_arrays = (
        len(marks) > 1
        or (clash.is_product and marks == ["transpose"])
        or (marks != ["prime"] and clarity.is_in_plain_words(link, failure))
    )
    is_of_matrix = clash.is_product and any(name.is_capital for name in names_in(edit.at))
    may_transpose_a_number = size_of(edit.side) < size_of(fix.of) and not is_of_matrix
    return shows_arrays and (clash.is_product or clash.is_of_arrays or clash.has_scalar) and not may_transpose_a_number


def _may_be_a_row(link: Link, node: Node, parts: Sequence[Node]) -> bool:
    """Whether it is an undeclared member, such as the x_i of `x_i w`, that the step uses in this one place."""
    name = name_of(node)
    return bool(name and name.indices and not link.scope.is_declared(name)) and parts.count(node) == 1


def _mends_an_index(link: Link, fix: Fix) -> bool:
    """Whether it changes a letter that a sum or a delta tells apart from the others. Two members may be equal."""
    parts = (part for side in (link.statement.left, link.statement.right) for part in walk(side))
    return (
        fix.edit.mistake == "index"
        and not fix.attempt.statement.premises
        and not fix.attempt.reading.gaps
        and any(part.text in (r"\sum", r"\prod", r"\delta") for part in parts)
        and all(part.kind != "number" for part in walk(fix.edit.at))
    )


# No loose notation accounts for it


def _may_be_loose(link: Link, failure: Attempt, fix: Fix) -> bool:
    statement, edit, reading = link.statement, fix.edit, fix.attempt.reading
    has_premises = bool(fix.attempt.statement.premises)
    has_gained = not fix.on_left and codes_of([edit.reason]) == codes_of([messages.NEEDLESS_FACTOR])
    may_rescale = (link.has_zero_end and not has_gained) or lexicon.mentions(
        link.passage.lead + link.passage.trail, "rescaled"
    )
    return (
        statement.sign not in (*EQUALS, r"\propto")
        or reading.slip is not None
        or not _LOOSE.isdisjoint(codes_of([*failure.reading.gaps, *reading.gaps]))
        or (edit.in_call and not _UNKNOWN_FUNCTIONS.isdisjoint(codes_of(reading.gaps)))
        or (_may_be_two_as_one(fix) and not clarity.is_in_plain_words(link, failure))
        or (edit.scales_side and may_rescale)
        or (statement.sign == r"\propto" and (edit.scales_side or bool(failure.reading.gaps or reading.gaps)))
        or (is_zero(statement.right) and not has_premises)
        or (fix.attempt.is_all_zero and bool(reading.gaps) and not has_premises)  # a gap may have been taken for zero
        or any(map(_has_open_meaning, walk(statement.right)))
        or (bool(fix.attempt.relations) and codes_of([messages.NOT_RANDOM]) <= codes_of(reading.assumes))
        or _may_be_same_problem(fix)
        or _breaks_a_square(fix)
    )


def _may_be_symmetry(link: Link, search: Search, failure: Attempt, fix: Fix) -> bool:
    """Whether it turns a sign within a function that may be even, or under a law that may be symmetric."""
    if fix.edit.mistake != "sign" or (clarity.is_in_plain_words(link, failure) and not fix.is_trivial):
        return False
    may_be_even = fix.edit.in_call and (fix.is_trivial or bool(failure.reading.gaps or failure.relations))
    return may_be_even or is_averaged_out(search, failure, fix)


def _may_be_two_as_one(fix: Fix) -> bool:
    """Whether it doubles, halves or cancels a part, in a step with unknowns. Reading two of those as one would too.

    The moments of plain letters cannot be taken for one another.
    """
    is_doubling = codes_of([fix.edit.reason]) == codes_of([messages.MISSING_FACTOR])
    is_plain = all(part.kind not in ("relation", "unread", "words", "sub") for part in walk(fix.of))
    gaps = fix.attempt.reading.gaps.keys() - ([messages.UNKNOWN_MOMENTS] if is_plain else [])
    return bool(gaps) and (is_doubling or fix.edit.mistake == "inverse")


def _breaks_a_square(fix: Fix) -> bool:
    """Whether it turns a sign in one of two like brackets. That cancels their cross terms, as orthogonality would."""
    products = (part.args for part in walk(fix.of) if part.kind == "product")
    brackets = ([core(factor) for factor in factors if core(factor).kind == "group"] for factors in products)
    return fix.edit.mistake == "sign" and any(
        groups.count(group) > 1 and any(part is fix.edit.at for part in walk(group))
        for groups in brackets
        for group in groups
    )


def _has_open_meaning(node: Node) -> bool:
    """Words may stand for another value on each line, and a bar at a point does not show how far back it reaches."""
    is_at_a_point = node.kind == "evaluated" and node.args[2].kind == "empty"
    return is_at_a_point or (node.kind == "unread" and node.text.startswith(r"\text"))


def _may_be_same_problem(fix: Fix) -> bool:
    """Whether the edit leaves an optimum where it is. Authors write `=` between problems with one solution."""
    statement, edit = fix.attempt.statement, fix.edit
    if any(part.text in (r"\argmin", r"\argmax") for part in walk(statement.left)):
        return edit.mistake == "factor" and messages.MINIMUM_VALUE in fix.attempt.reading.gaps
    other = statement.right if fix.on_left else statement.left
    senses = {bare(side).text if bare(side).kind == "big" else "" for side in (other, fix.of)}
    return senses <= {r"\min", r"\max"} and (edit.scales_side or edit.mistake == "factor" or len(senses) > 1)


# The slip is in this line


def _rests_on_doubtful_lines(link: Link, fix: Fix) -> bool:
    """Whether the slip may as well be in an earlier line, or the edit only turns the step into one."""
    premises = fix.attempt.statement.premises
    untried = [pair for pair in fix.attempt.relations if pair[1] not in premises and not is_tried(link, *pair)]
    return (
        not all(hypothesis.is_sound for _, hypothesis in untried)
        or (fix.on_left and any(says.role == "claim" for says, _ in untried))
        or (bool(fix.attempt.reading.gaps) and not all(each.is_sound for each in premises))
    )


# The step is a claim


def _is_claim(link: Link, fix: Fix) -> bool:
    """A link within a chain is one. The first may be a condition, a model, or a fresh definition."""
    statement, attempt = link.statement, fix.attempt
    if link.place:
        return not fix.is_trivial or size_of(statement.right) > _LEAST_PARTS
    if fix.is_trivial or is_copy(fix) or not (link.passage.display or clarity.is_in_plain_words(link, attempt)):
        return False
    is_drawn = link.passage.cue == "claim" or any(says.role == "condition" for says, _ in attempt.relations)
    if attempt.statement.premises and not is_drawn:
        return False
    if differentiates(statement.left, attempt) or any(says.is_stationarity for says, _ in attempt.relations):
        return True
    is_in_one_letter = not attempt.relations and len(stems_in(statement.left, statement.right)) == 1
    may_be_solved = is_in_one_letter and not (
        link.passage.display and is_named(link) and clarity.is_followed(link, attempt)
    )
    parts = sum(map(size_of, attempt.elaborated.sides)) if attempt.elaborated else 0
    return parts >= _LEAST_PARTS and not may_be_solved and not _may_redefine(link, fix)


def _may_redefine(link: Link, fix: Fix) -> bool:
    if head_name(link.statement.left) is None or fix.attempt.statement.premises:
        return False
    return (
        lexicon.mentions(link.passage.lead, "afresh")
        or (fix.edit.scales_side and link.passage.cue != "claim")
        or any(not stems_in(says.right) for says, _ in fix.attempt.relations)  # at one value, a fit may be chance
    )


def is_copy(fix: Fix) -> bool:
    """Whether the repair only turns the equation into an earlier one, of which it may be a variant."""
    statement = fix.attempt.statement
    ours = {without_fonts(bare(side)) for side in (statement.left, statement.right)}
    return any(
        ours == {without_fonts(bare(says.left)), without_fonts(bare(says.right))} for says, _ in fix.attempt.relations
    )
