"""Ways in which a step that fails may still be true as its author meant it. Each one stops an accusation."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse

from derive import messages
from derive.algebra import terms as t
from derive.elaborate.claims import EQUALS, Statement
from derive.elaborate.context import REFIT
from derive.elaborate.dependence import has_derivative
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.reading import PREMISES, Choice
from derive.judge.decide import Refuted
from derive.resolve import customs, lexicon
from derive.resolve.hypotheses import Relation
from derive.resolve.names import (
    Name,
    head_name,
    innermost,
    is_call,
    is_moment,
    name_of,
    names_in,
    stems_in,
    without_fonts,
)
from derive.steps import clarity
from derive.steps.attempts import Attempt
from derive.steps.edits import may_be_binary, measured_stems
from derive.steps.evidence import transposes_in
from derive.steps.firmness import is_copy
from derive.steps.links import Link
from derive.steps.misshapen import search_alone
from derive.steps.premises import plain_stems
from derive.steps.repairs import Fix
from derive.steps.search import Search
from derive.steps.sites import scaled
from derive.steps.symmetries import holds_if_symmetric, is_absorbed
from derive.syntax.tree import ZERO, Node, bare, bracketed, is_zero, rewrite, walk

_MOST_CONFIRMED, _MOST_LOST = 4, 4
_OR = lexicon.words("grammar", "alternative")
_OR_BEFORE = re.compile(rf"§\d+[\s,]*{_OR}\s*$", re.IGNORECASE)
_OR_AFTER = re.compile(rf"§\d+[\s,]*(?:{_OR}|{lexicon.words('topics', 'one solution')})", re.IGNORECASE)
_OF_POLYNOMIALS = ("add", "neg", "product", "sup", "sub", "name", "number", "frac", "group")
_FACTS_TO_GUESS = {
    "matrix": ("symmetric", "orthogonal", "idempotent", "diagonal"),
    "scalar": ("positive", "0 or 1"),
    "vector": ("unit norm",),
}


def has_held(attempts: Sequence[Attempt]) -> bool:
    """Whether a reading held by the document's equations, though too cheaply to verify. An optimum does not count."""
    held = (each for each in attempts if each.holds and not each.reading.doubts and each.relations)
    return any(not any(says.is_stationarity for says, _ in each.relations) for each in held)


def has_held_in_doubt(attempts: Sequence[Attempt]) -> bool:
    """Whether a less likely reading held, other than by taking arrays for numbers."""
    return any(
        each.holds and each.reading.doubts and messages.ONLY_FOR_NUMBERS not in each.reading.doubts for each in attempts
    )


def may_be_a_premise(link: Link, failure: Attempt) -> bool:
    """Whether it opens a chain amid words that were not understood, which may set it as a model or a condition.

    They may also give its numbers a unit or a base. Nobody sets a derivative that way, nor what follows from one.
    """
    if link.place or clarity.leaves_nothing_unsaid(link, failure):
        return False
    return not (has_derivative(link.statement.left) or any(says.is_stationarity for says, _ in failure.relations))


def may_be_changed_in_silence(link: Link, search: Search, failure: Attempt, fix: Fix | None) -> bool:
    """Amid words that were not understood, whether a remark beside its row or a symmetry may account for it."""
    if clarity.leaves_nothing_unsaid(link, failure) or failure.clash:
        return False
    return (
        link.passage.has_formula_beside
        or (fix is not None and is_absorbed(search, failure, fix))
        or holds_if_symmetric(search, failure)
    )


def fits_other_guesses(search: Search, failure: Attempt) -> bool:
    """Whether shapes that clash would fit if guessed otherwise, with no small letter for a matrix."""
    if failure.clash is None or REFIT not in failure.reading.offers:
        return False
    refitted = search.attempt(failure.statement, {**failure.reading.taken, REFIT: "yes"}, screen_only=True)
    if refitted.elaborated is None or refitted.reading.doubts:
        return False
    return all(name.is_capital or kind != "matrix" for name, kind in refitted.elaborated.guessed.items())


def may_need_whole_numbers(link: Link, failure: Attempt) -> bool:
    """Whether it may hold of the integers that it is about. Trials are real, and settle only a polynomial identity."""
    sides = (link.statement.left, link.statement.right)
    claim, variables = failure.claim, failure.elaborated.variables.values() if failure.elaborated else ()
    whole = {name.stem for name in variables if link.scope.trait(name, "integer")}
    if claim is None or not whole:
        return False
    operands = (part.args[-1] for side in sides for part in walk(side) if part.kind in ("call", "sup") and part.args)
    return claim.relation != "=" or bool(claim.premises) or not whole.isdisjoint(stems_in(*operands))


def may_be_misread(link: Link) -> bool:
    """Equations that fail in a row, in symbols whose kinds were never stated, point to our reading."""
    names = (name for side in (link.statement.left, link.statement.right) for name in names_in(side))
    return link.follows_failure and not link.place and not any(map(link.scope.is_stated, names))


def may_give_a_value(link: Link) -> bool:
    """`x = 2` may be a case, an example or one root of several, unless it alone is drawn from an equation in x."""
    statement = link.statement
    if link.place or stems_in(statement.right) or head_name(statement.left) is None:
        return False
    says = link.previous.says if link.previous else None
    return not (
        isinstance(says, Relation)
        and link.passage.cue == "claim"
        and link.passage.sentence.endswith(link.passage.trail)
        and says.role == "condition"
        and says.sign in EQUALS
        and stems_in(says.left, says.right) == stems_in(statement.left)
    )


def is_one_of_several(link: Link) -> bool:
    """Whether it is offered as one solution among others, as in "x = 2 or x = 3" and "x = 2 is a root"."""
    if link.place or name_of(link.statement.left) is None:
        return False
    return bool(_OR_BEFORE.search(link.passage.lead) or _OR_AFTER.match(link.passage.trail))


def may_carry_a_mistake(link: Link) -> bool:
    """Whether it takes up a function that an earlier chain worked on and got wrong. It may well follow from that."""
    left = bare(link.statement.left)
    body = bare(left.args[0]) if left.kind == "derivative" else left
    name = name_of(innermost(body.args[0]) if is_call(body) else body)
    if name is None or not (left.kind == "derivative" or is_call(left)):
        return False
    return any(
        hypothesis.origin in ("refuted", "suspect")
        and hypothesis not in link.excluded
        and link.scope.is_near(hypothesis)
        and name.stem in stems_in(says.left)
        for says, hypothesis in link.scope.relations(name.stem)
    )


def may_be_condition(link: Link, failure: Attempt) -> bool:
    """Whether it stands alone and each side has a symbol of its own, as an equation that is yet to be solved does."""
    claim, head = failure.claim, link.statement.head
    if link.place and head and is_call(bare(head)) and not is_moment(bare(head)) and is_zero(link.statement.right):
        return True  # it seeks a root
    sides = (claim.left.symbols, claim.right.symbols) if claim and not claim.premises else (frozenset(),) * 2
    if all(sides) and sides[0].isdisjoint(sides[1]):
        return True  # whatever ties the sides together was not read
    is_to_a_number = bool(sides[0]) and not (stems_in(link.statement.right) or failure.relations)
    if (
        link.place
        and sides[0]
        and not stems_in(link.statement.right)
        and not lexicon.is_only_working(link.passage.lead)
    ):
        return True  # the words may name the point at which it is taken
    is_posed = link.passage.cue != "claim" and link.statement.sign == "=" and _looks_posed(link.statement)
    if is_to_a_number and (is_posed or link.scope.obscure_since(0)) and not (link.place and link.passage.display):
        return not has_derivative(link.statement.left)  # a constraint, such as that weights sum to 1
    if claim is None or link.place or claim.premises or claim.has_derivative or claim.relation != "=":
        return False
    if is_moment(bare(link.statement.left)) and claim.right.symbols - claim.left.symbols:
        return True  # it may state another model
    is_apart = bool(claim.left.symbols - claim.right.symbols and claim.right.symbols - claim.left.symbols)
    return is_apart and not failure.relations


def _looks_posed(statement: Statement) -> bool:
    """As an equation to solve does: it is set to zero, or it is a sum of monomials."""
    return is_zero(statement.right) or (_is_polynomial(statement.left) and statement.left.kind == "add")


def _is_polynomial(node: Node) -> bool:
    return all(part.kind in _OF_POLYNOMIALS for part in walk(node))


def may_be_of_a_system(link: Link, failure: Attempt, fix: Fix | None) -> bool:
    """Whether it may stand beside the equation before it, since no word or arrow draws it from that.

    It may if that one was neither imposed nor verified, or if they are in several scalar unknowns.
    """
    claim, left, previous = failure.claim, link.statement.left, link.previous
    if link.place or link.passage.cue == "claim" or not claim or head_name(left) or has_derivative(left):
        return False
    if previous and previous.origin == "written" and previous in (each for _, each in failure.relations):
        return not (isinstance(previous.says, Relation) and previous.says.is_stationarity)
    if not claim.premises:
        is_rewritten = fix is None or fix.edit.mistake == "other"
        return (
            is_rewritten
            and not failure.relations
            and len(stems_in(left, link.statement.right)) == 1
            and _is_polynomial(left)
        )
    unknowns = claim.symbols().values()
    is_of_scalars = len(unknowns) > 1 and all(each.is_scalar for each in unknowns)
    is_drawn = any(says.is_stationarity for says, _ in failure.relations) or (
        fix and fix.edit.firm and not is_copy(fix)
    )
    return is_of_scalars and not is_drawn


def may_be_coefficients(link: Link, hint: Attempt) -> bool:
    """Whether the names that the hint takes for numbers are small plain letters, none of them transposed."""
    sides = (link.statement.left, link.statement.right)
    stems = {choice.subject.split()[0] for choice, kind in hint.reading.taken.items() if kind == "scalar"}
    marked = {name.stem for part in transposes_in(*sides) if (name := name_of(bare(part.args[0])))}
    names = [name for side in sides for name in names_in(side)]
    arrays = {name.stem for name in names if name.bold or name.is_capital} | marked
    return bool(stems and arrays) and stems.isdisjoint(arrays)


def confirmed(search: Search, link: Link, failure: Attempt) -> Attempt | None:
    """The failure again, at values that meet every relation in force on its symbols; None if there are none.

    Remote relations that no values can meet together are taken to be about other symbols.
    """
    if not isinstance(failure.outcome, Refuted) or failure.elaborated is None:
        return failure
    forgetful = link.scope.forgetfully(True)
    shapes = (term.shape for term in t.subterms(*failure.outcome.trials.claim.terms))
    sizes = {name for shape in shapes for size in shape for name in size.names}
    sizes |= {
        name
        for term in t.subterms(*failure.outcome.trials.claim.terms)
        if term.op in t.BINDERS
        for name in term.index.size.names
    }
    if any(next(forgetful.definitions(size), None) for size in sizes):
        return None  # sizes are drawn freely, whatever value they were given
    stems = plain_stems(*failure.elaborated.sides)
    for says, _ in link.scope.relations():  # b > 3 bears on a through a > b
        if says.sign not in EQUALS and plain_stems(says.left, says.right) & stems:
            stems |= plain_stems(says.left, says.right)
    used = failure.statement.premises
    bodies = (part.args[0] for side in failure.elaborated.sides for part in walk(side) if part.kind == "derivative")
    # A constraint does not hold within its own Lagrangian.
    varied = {without_fonts(part) for body in bodies for part in walk(body) if part.args and not name_of(part)}
    bearing = [
        hypothesis
        for says, hypothesis in link.scope.relations()
        if hypothesis.origin == "stated"
        and says.role == "condition"
        and hypothesis not in failure.reading.cited
        and hypothesis not in link.excluded
        and not says.is_stationarity
        and plain_stems(says.left, says.right) & stems
        and not _is_of_sizes(says, failure)
        and without_fonts(bare(says.left)) not in varied
    ]
    for premises in dict.fromkeys((tuple(bearing), tuple(filterfalse(forgetful.has_forgotten, bearing)))):
        if not premises:
            return failure
        statement = replace(failure.statement, premises=(*used, *premises[:_MOST_CONFIRMED]))
        again = search.attempt(statement, failure.reading.taken)
        if again.holds or (isinstance(again.outcome, Refuted) and len(premises) <= _MOST_CONFIRMED):
            return None if again.holds else again
    return None


def _is_of_sizes(says: Relation, failure: Attempt) -> bool:
    """A relation between sizes or indices is met by the way that sizes are drawn."""
    variables = {name.stem for name in failure.elaborated.variables.values()} if failure.elaborated else set()
    counted = (failure.reading.sizes | customs.letters("counts") | customs.letters("indices")) - variables
    return plain_stems(says.left, says.right) <= counted


def lapsed_explanation(link: Link, search: Search) -> Attempt | None:
    """A reading under which the step holds, by a hypothesis that was stated but has ended."""
    lenient = Search(Elaborator(link.scope.leniently(), search.elaborator.evidence, link.excluded))
    return lenient.run(link.statement, most=6).holding


def has_excuse(link: Link, search: Search, failure: Attempt) -> bool:
    """Whether it holds by a fact that may have been said in words, or with all that came before it set aside."""
    statement = replace(link.statement, neighbours=())
    is_explained = guessed_fact(search, failure) or _holds_at_zero(search, failure)
    return bool(is_explained or search_alone(statement).run(statement, most=4).holding)


def _holds_at_zero(search: Search, failure: Attempt) -> bool:
    """Whether it holds once a name that the right side has lost is 0, as a mean may be."""
    statement = failure.statement
    lost = [name for name in names_in(statement.left) if name.stem not in stems_in(statement.right)]

    def without(name: Name) -> Statement:
        left = rewrite(statement.left, lambda part: bracketed(scaled(ZERO, part)) if name_of(part) == name else None)
        return replace(statement, left=left)

    attempts = (search.attempt(without(name), failure.reading.taken, screen_only=True) for name in lost)
    return len(lost) <= _MOST_LOST and any(each.holds and not each.is_all_zero for each in attempts)


def guessed_fact(search: Search, failure: Attempt) -> tuple[str, str] | None:
    """A symbol and a fact that nobody stated, under which the step has been shown to hold."""
    if failure.elaborated is None or failure.claim is None or PREMISES in failure.reading.taken:
        return None
    symbols = failure.claim.symbols()
    candidates = [
        (name, fact)
        for label, name in failure.elaborated.variables.items()
        if label in symbols and "#" not in label
        for fact in _FACTS_TO_GUESS[
            "matrix" if symbols[label].is_matrix else "scalar" if symbols[label].is_scalar else "vector"
        ]
    ]
    measured = measured_stems(failure.statement.left, failure.statement.right)
    likely = [(name, fact) for name, fact in candidates if fact != "0 or 1" or may_be_binary(name, measured)]
    likely += [
        (name, "-1 or 1") for name, fact in candidates if fact == "0 or 1" and name.stem in customs.letters("responses")
    ]
    for name, fact in likely[:10]:
        taken = {**failure.reading.taken, Choice("suppose", name.key): fact}
        if search.attempt(failure.statement, taken, screen_only=True).holds:
            attempt = search.attempt(failure.statement, taken)
            if attempt.holds and not attempt.is_all_zero:
                return name.text, fact
    return None
