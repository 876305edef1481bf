"""Equations that are worded as if imposed, but may be results. Unless one holds, it is `unchecked` and not `given`."""

from derive.elaborate.claims import EQUALS, ORDERS
from derive.resolve import customs, lexicon
from derive.resolve.hypotheses import Relation, relations_among
from derive.resolve.names import (
    Name,
    arguments_of,
    head_name,
    is_call,
    is_moment,
    name_of,
    names_in,
    size_of,
    sought_stem,
    stems_in,
    valued_name,
    without_estimate,
)
from derive.resolve.sentences import MARK, SETTING_CUES
from derive.steps.heads import (
    LATELY,
    definition_of,
    has_optimum,
    is_closed_form,
    is_formula_at_hand,
    is_slope,
)
from derive.steps.links import Link
from derive.steps.premises import plain_stems
from derive.syntax.tree import Node, bare

_LONGEST_PROPERTY = 9  # nodes, as in `A^T A = A A^T`


def may_be_result(link: Link) -> bool:
    """Whether it leaves nothing to impose, and words such as "with" or "satisfies" are all that seem to impose it."""
    statement, lead = link.statement, link.passage.lead.rpartition("\n")[2]
    if _may_solve_recent_equations(link):
        return True
    if link.place or lexicon.mentions(lead, "imposes") or (statement.sign != "=" and statement.sign not in ORDERS):
        return False
    if statement.sign in ORDERS:
        return link.passage.display and lexicon.mentions(lead, "reports")
    if _is_fixed_by_a_law(link):
        return True
    if not stems_in(statement.right):
        return False
    if link.passage.display and link.passage.cue not in ("suppose", "case") and _is_slope_of_a_function(link):
        return True
    if looks_like_identity(link) and lexicon.mentions(lead, "a rule"):
        return True
    is_long = size_of(statement.left) + size_of(statement.right) > _LONGEST_PROPERTY and not head_name(statement.left)
    if is_long and link.passage.cue in SETTING_CUES and stems_in(statement.left) == stems_in(statement.right):
        return True
    left, head = bare(statement.left), head_name(statement.left)
    if link.passage.cue not in SETTING_CUES or (
        is_call(left) and head and head.stem in customs.letters("probabilities")
    ):
        return link.passage.cue == "claim" and _is_estimate(link, left) and not has_optimum(statement.right)
    if head and is_slope(link, head):
        return True
    if link.passage.cue == "where" and not MARK.search(lead) and is_formula_at_hand(link, definition_of(link)):
        return True  # "Here s = ..." qualifies no formula
    if name_of(left) or (is_call(left) and all(name_of(item) or item.kind == "number" for item in left.args[1].args)):
        return False  # it may be defined again, or at one more point
    lately = (says for says, each in link.scope.all_definitions() if link.scope.sentences_since(each) <= LATELY)
    return any(
        head_name(says.left) in set(names_in(left))
        and says.left.kind != "sup"
        and stems_in(left, statement.right) <= stems_in(says.left, says.right) | {"I"}
        for says in lately
    )


def _may_solve_recent_equations(link: Link) -> bool:
    """Whether it gives an unknown of the equations just before it, under a mark or in their other symbols."""
    statement, passage = link.statement, link.passage
    head = valued_name(statement.left)
    if link.place or head is None or statement.sign != "=" or not is_closed_form(head, statement.right):
        return False
    sought, ours = sought_stem(head.stem), plain_stems(statement.right)
    is_marked = sought != head.stem and passage.cue not in SETTING_CUES and sought not in customs.letters("responses")
    says = link.previous.says if link.previous else None
    if isinstance(says, Relation) and says.role == "condition" and says.sign in EQUALS:
        theirs = plain_stems(says.left, says.right)
        has_label = is_marked and without_estimate(head.stem) != sought
        if sought in theirs and (has_label or (passage.display and ours <= theirs)):
            return True
    is_solved = passage.cue == "claim" or lexicon.mentions(passage.lead, "solving")
    systems = ([says for says, _ in relations_among(premises.hypotheses)] for premises in link.premises)
    sides = ([side for each in system for side in (each.left, each.right)] for system in systems)
    return is_marked and is_solved and passage.display and any({sought, *ours} <= plain_stems(*each) for each in sides)


def _is_estimate(link: Link, node: Node) -> bool:
    """Whether it puts a hat or a star on a parameter that the text has used. Fitted values are a definition."""
    name = valued_name(node)
    plain = without_estimate(name.stem) if name else ""
    is_marked = name is not None and plain != name.stem and not name.indices
    return is_marked and link.scope.has_seen(Name(plain)) and plain not in customs.letters("responses")


def _is_slope_of_a_function(link: Link) -> bool:
    """Whether the left side differentiates a name that is not on the right. A differential equation has it there."""
    left = bare(link.statement.left)
    head = head_name(left.args[0]) if left.kind == "derivative" else None
    return head is not None and head.stem not in stems_in(link.statement.right)


def _is_fixed_by_a_law(link: Link) -> bool:
    """Whether the left side is a moment or a probability of one variable, whose law was named just before."""
    left, scope = bare(link.statement.left), link.scope
    if not (is_moment(left) or (is_call(left) and left.args[0].text == "P")) or arguments_of(left)[1]:
        return False
    first = next(names_in(left.args[1]), None)
    laws = (each for says, each in scope.laws(first.stem) if says.name == first and not says.given) if first else ()
    is_named = name_of(link.statement.right) is not None and not scope.has_seen(next(names_in(link.statement.right)))
    return not is_named and any(scope.sentences_since(each) <= LATELY for each in laws)


def looks_like_identity(link: Link) -> bool:
    """Whether its two sides have the same symbols, two or more. An equation to be solved seldom does."""
    ours, theirs = ({name.text for name in names_in(side)} for side in (link.statement.left, link.statement.right))
    return ours == theirs and len(ours) > 1 and link.statement.sign in EQUALS
