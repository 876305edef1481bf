"""Tells an equation that the author imposes, a definition or a condition, from one that is claimed."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from derive import messages
from derive.elaborate.claims import EQUALS
from derive.elaborate.dependence import has_derivative
from derive.resolve import customs, lexicon, stance
from derive.resolve.factorisations import factorisations
from derive.resolve.hypotheses import Relation
from derive.resolve.names import (
    MOMENTS,
    Name,
    head_name,
    innermost,
    is_call,
    is_moment,
    name_of,
    names_in,
    stems_in,
    without_estimate,
    without_fonts,
)
from derive.resolve.sentences import SETTING_CUES
from derive.results import Role
from derive.steps.heads import (
    definition_of,
    has_law,
    is_consequence,
    is_law_of_probability,
    is_result,
    is_slope,
    solves_a_condition,
)
from derive.steps.hidden_results import may_be_result
from derive.steps.links import Link
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bare, is_zero, walk

_IF_WORDS = re.compile(rf"§\d+[\s,]*{lexicon.words('topics', 'only then')}(?! *§)", re.IGNORECASE)
_FOR_WORDS = re.compile(rf"§\d+[\s,]*{lexicon.words('topics', 'stands for')} +[^\W\d]", re.IGNORECASE)


@dataclass(frozen=True)
class Imposed:
    """`tried` says how hard the equation is first put to the judge, since it may hold without being imposed."""

    role: Role
    reason: str
    tried: Literal["never", "alone", "fully"] = "never"
    defines: bool = False
    is_backwards: bool = False
    is_usable: bool = True
    may_be_claim: bool = False  # so evidence of a mistake still counts
    may_be_result: bool = False  # so it is unchecked, and not given, unless it holds


def imposed(link: Link) -> Imposed | None:
    """Why the link needs no judging, or None if it is a claim."""
    found = _imposed(link)
    if found and found.is_usable and found.reason != messages.SET_TO_ZERO and may_be_result(link):
        return replace(found, tried="fully", may_be_result=True)
    return found


def _imposed(link: Link) -> Imposed | None:
    statement, passage = link.statement, link.passage
    left, sign, right = statement.left, statement.sign, statement.right
    if lexicon.mentions(stance.once_corrected(passage.lead.rpartition("\n")[2]) + " " + passage.trail, "disowned"):
        return Imposed("remark", messages.NOT_CLAIMED, is_usable=False)
    if sign in (r"\gets", "=?") or (sign in EQUALS and not link.place and _is_update(left, right)):
        return Imposed(
            "definition", messages.UPDATES.format(latex(left)), "alone" if sign == "=" else "never", is_usable=False
        )
    if sign in (*EQUALS, r"\propto") and (condition := _set_to_zero(link)):
        return condition
    if (
        sign in EQUALS
        and _is_new(link, right)
        and (link.place or sign == "=:" or not _is_new(link, left))
        and (not head_name(left) or link.place or sign != "=")
    ):
        return Imposed("definition", messages.DEFINES.format(latex(right)), defines=True, is_backwards=True)
    is_setting = (passage.cue in SETTING_CUES or passage.aside) and not lexicon.mentions(
        passage.lead.rpartition("\n")[2], "zero"
    )
    if link.place:
        is_list = link.before is not None and link.before.role == "condition" and is_setting and not passage.display
        is_list = is_list and bool(stems_in(left, right))  # numbers alone cannot be supposed equal
        return Imposed("condition", messages.SUPPOSED, "alone") if is_list or sign in (":=", "=:") else None
    if sign in EQUALS and (argument := logarithm_of(left)) and _is_undefined_function(link, argument):
        return Imposed("definition", messages.DEFINES.format(latex(argument)), "fully", defines=True)
    head = head_name(left)
    if head and head.stem == "d" and "d" in stems_in(right):  # a differential
        return None
    if head and sign in (*EQUALS, r"\propto") and (definition := _definition(link, head, is_setting)):
        return definition
    if sign in (":=", "=:") or (
        is_setting and (passage.cue in ("suppose", "case") or not passage.display or passage.aside)
    ):
        return Imposed("condition", messages.SUPPOSED, "alone")
    if passage.cue != "claim" and not passage.display and _is_moment_of_a_name(left):
        return Imposed("condition", messages.STATES_MOMENT.format(latex(left.args[1])), "fully")
    is_posed = passage.is_taken_up and passage.cue != "claim" and not has_derivative(left) and bool(stems_in(left))
    if (passage.starts_run or is_posed) and not passage.chain.arrow and not is_consequence(link):
        return Imposed("condition", messages.SUPPOSED, "fully", may_be_claim=True)
    return None


def logarithm_of(node: Node) -> Node | None:
    """The `L(w)` of `\\log L(w)`."""
    node = bare(node)
    return bare(node.args[0]) if node.kind == "call" and node.text == r"\log" and len(node.args) == 1 else None


def _is_undefined_function(link: Link, node: Node) -> bool:
    head, right = head_name(node), link.statement.right
    if (
        head is None
        or head.stem in stems_in(right)
        or not (is_call(node) or head.letter in customs.letters("functions"))
    ):
        return False
    return definition_of(replace(link, statement=replace(link.statement, left=node))) is None


def _is_update(left: Node, right: Node) -> bool:
    name = name_of(left)
    return name is not None and right.kind == "add" and (first := name_of(right.args[0])) is not None and first == name


def _set_to_zero(link: Link) -> Imposed | None:
    """A derivative that is put equal to zero is a condition, unless it is taken at a point that is already known."""
    statement = link.statement
    if statement.sign == "=!":
        return Imposed("condition", messages.SET_TO_ZERO)
    if not (is_zero(statement.right) or (is_zero(statement.left) and not link.place)):
        return None
    first = (
        statement.head
        if link.place and statement.head
        else statement.right
        if is_zero(statement.left)
        else statement.left
    )
    if not any(part.kind == "derivative" for part in walk(first)):
        return Imposed("condition", messages.SET_TO_ZERO, "alone") if is_last_derivative(link, first) else None
    is_at_known_point = any(
        without_estimate(name.stem) != name.stem
        and (found := next(link.scope.definitions(name.stem), None))
        and link.scope.is_near(found[1])
        and found[1].origin == "stated"
        and found[0].right.kind != "big"
        for name in names_in(first)
    )
    is_sought = link.place or any(lexicon.mentions(link.passage.lead, topic) for topic in ("zero", "optimum"))
    is_of_moment = bare(first).kind == "derivative" and is_moment(bare(bare(first).args[0])) and not is_sought
    if (is_at_known_point or is_of_moment) and not link.passage.starts_run:
        return None
    return Imposed("condition", messages.SET_TO_ZERO, "fully" if link.passage.chain.arrow or link.place else "alone")


def is_last_derivative(link: Link, node: Node) -> bool:
    """Whether the line before gave this very expression as the value of a derivative."""
    says = link.previous.says if link.previous and not link.place else None
    return (
        isinstance(says, Relation)
        and bare(says.left).kind == "derivative"
        and without_fonts(bare(says.right)) == without_fonts(bare(node))
        and link.passage.cue != "claim"
    )


def _is_new(link: Link, node: Node) -> bool:
    """Whether the node is a name that the document has not used, and that is no constant."""
    name = head_name(node)
    if (
        name is None
        or (name.stem == r"\delta" and len(name.indices) == 2)
        or name.stem in ("I", r"\infty", "e", r"\pi", r"\mathbb{1}")
        or bare(node).kind == "sup"
        or is_call(bare(node))
    ):
        return False
    is_explicit = link.statement.sign in (":=", "=:", r"\equiv")
    return is_explicit or not (
        link.scope.has_seen(name)
        or link.scope.has_seen(Name(name.stem))
        or name.stem in stems_in(link.statement.left if node is link.statement.right else link.statement.right)
        or name.text in customs.letters("counts")
        or name.stem.startswith(r"\bar")
        or (node is link.statement.right and link.scope.is_parameter(name))
        or (
            node is link.statement.right
            and any(each.origin == "stated" and says.sign == "=" for says, each in link.scope.relations(name.stem))
        )
        or bool(node is link.statement.right and not link.place and link.scope.trait(name, "described"))
    )


def _is_moment_of_a_name(node: Node) -> bool:
    """As `E[x]`, `Var(x | z)` or `E[x y^T]` is; not that of a sum, or of a quadratic form."""
    if not is_call(node) or innermost(node.args[0]).text not in MOMENTS:
        return False
    return all(
        part.kind not in ("add", "big") and (part.kind != "product" or len(part.args) < 3) for part in walk(node)
    )


def _definition(link: Link, head: Name, is_setting: bool) -> Imposed | None:
    statement, passage = link.statement, link.passage
    reason = (messages.DEFINES if statement.sign in EQUALS else messages.DEFINES_UP_TO_FACTOR).format(
        latex(statement.left)
    )
    is_equal = statement.sign in EQUALS
    if _codes_a_case(link):
        return Imposed("definition", reason, is_usable=False)
    is_posed = is_setting or lexicon.mentions(passage.lead.rpartition("\n")[2], "posed")
    if is_posed and statement.sign == "=" and name_of(statement.left) == head and head in names_in(statement.right):
        return Imposed("condition", messages.SUPPOSED, "alone")
    if passage.cue in ("suppose", "case") and is_setting:
        is_known = link.scope.has_seen(head) and not stems_in(statement.right) - {"I"}
        return Imposed(
            "condition" if is_known else "definition",
            messages.SUPPOSED if is_known else reason,
            defines=is_equal,
            is_usable=is_equal,
        )
    if is_setting or statement.sign in (":=", r"\equiv") or _is_factored(link):
        return Imposed(
            "definition", reason, "fully" if solves_a_condition(link) else "never", defines=is_equal, is_usable=is_equal
        )
    if (
        solves_a_condition(link)
        or definition_of(link)
        or is_slope(link, head)
        or is_law_of_probability(statement.left, statement.right)
    ):
        return None
    if is_equal and (is_result(link) or has_law(link)):
        return None
    plain = without_estimate(head.stem)
    is_known = link.scope.has_seen(head) or (
        plain != head.stem and (plain in link.unknowns or not link.unknowns) and is_consequence(link)
    )
    if is_known and passage.cue == "claim":
        return None
    if (
        not is_known
        and not is_call(bare(statement.left))
        and bare(statement.left).kind in ("transpose", "prime", "sup")
        and head.stem in stems_in(statement.right)
    ):
        return None
    is_tied = is_known and (bool(link.premises) or head.stem in stems_in(statement.right))
    if (
        is_known
        and name_of(bare(statement.left)) is None
        and not is_call(bare(statement.left))
        and link.scope.is_declared(head)
        and head.stem in stems_in(statement.right)
    ):
        return None
    return Imposed("definition", reason, "fully" if is_tied else "never", defines=is_equal, is_usable=is_equal)


def _codes_a_case(link: Link) -> bool:
    """Whether a number is one value of several, as in "t = 1 if it rains" and "t = 1 for spam and t = 0 for ham"."""
    passage = link.passage
    if stems_in(link.statement.right) or passage.display or passage.cue in ("suppose", "case", "claim"):
        return False
    is_listed = _FOR_WORDS.match(passage.trail) and len(_FOR_WORDS.findall(passage.sentence)) > 1
    return name_of(link.statement.left) is not None and bool(is_listed or _IF_WORDS.match(passage.trail))


def _is_factored(link: Link) -> bool:
    """Whether it gives names to the factors of a matrix, as an SVD does. What has a value already is claimed."""
    statement, scope = link.statement, link.scope
    is_named = bool(factorisations(statement.right, link.passage, knows_svd=False)) and statement.sign == "="
    are_open = not any(next(scope.definitions(stem), None) for stem in stems_in(statement.right))
    earlier = definition_of(link)
    return is_named and are_open and name_of(statement.left) is not None and not (earlier and scope.is_near(earlier))
