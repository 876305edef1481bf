"""Positive evidence that a step which fails was read rightly, and so is wrong. Without any, it is only unchecked."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse

from derive import messages
from derive.algebra import terms as t
from derive.algebra.terms import Term
from derive.elaborate.claims import EQUALS, FORGET, Elaborator
from derive.elaborate.reading import Choice, Clash
from derive.judge.decide import Refuted
from derive.resolve import customs, lexicon
from derive.resolve.hypotheses import Hypothesis, Independent, Relation, Store
from derive.resolve.names import (
    Name,
    head_name,
    innermost,
    is_call,
    name_of,
    names_in,
    size_of,
    stems_in,
    without_fonts,
)
from derive.resolve.scope import MOST_DEFINITIONS, Scope
from derive.resolve.sentences import MARK
from derive.steps.asides import is_moment
from derive.steps.links import Link
from derive.steps.premises import plain_stems
from derive.steps.repairs import Fix
from derive.steps.search import PREMISES, Attempt, Search
from derive.syntax.tree import Node, bare, is_zero, walk

_LEAST_PARTS = 14  # of an equation that stands alone; a shorter one is as likely a condition or an example
_MOST_CONFIRMED = 4
_MOST_OBSCURE, _RECENT = 4, 12  # sentences
_FACTS_TO_GUESS = {
    "matrix": ("symmetric", "orthogonal", "idempotent", "diagonal"),
    "scalar": ("positive", "0 or 1"),
    "vector": ("unit norm",),
}


def representatives(failures: Sequence[Attempt]) -> list[Attempt]:
    """The likeliest readings that fail: those where the sides share the most, then the cheapest."""
    plain = [each for each in failures if not each.reading.doubts and not each.reading.slip and not each.holds]
    refuted = [each for each in plain if isinstance(each.outcome, Refuted)]
    refuted.sort(
        key=lambda each: (
            len(each.one_sided) + 1.5 * bool(each.reading.folded) + 0.7 * len(each.reading.gaps),
            each.cost,
        )
    )
    first = [each for each in plain[:1] if isinstance(each.outcome, Clash)]
    chosen: list[Attempt] = []
    for each in refuted:
        if all(each.claim != other.claim for other in chosen) and len(chosen) < 3:
            chosen.append(each)
    return [*chosen[:1], *first, *chosen[1:]] or plain[:1] or list(failures[:1])


def has_held(attempts: Sequence[Attempt]) -> bool:
    """Whether a reading held by the document's own equations, though too cheaply for the step to be verified."""
    return any(each.holds and not each.reading.doubts and each.relations for each in attempts)


def is_constant(failure: Attempt) -> bool:
    """Whether the author's own text has no symbols, and works something out."""
    statement, claim = failure.statement, failure.claim
    if claim is None or failure.reading.gaps or claim.premises or failure.relations:
        return False
    if any(name.indices for side in (statement.left, statement.right) for name in names_in(side)):
        return False  # only a custom has given it a value
    return not any(part.op in ("symbol", "size") for part in t.subterms(*claim.terms)) and bare(
        statement.left
    ).kind not in ("number", "neg", "name")


def is_closed(failure: Attempt) -> bool:
    """Whether every symbol is on both sides. Working out a derivative or a trace may lose some from the left."""
    claim = failure.claim
    if claim is None:
        return False
    return not failure.one_sided or (
        not claim.premises and not claim.right.symbols - claim.left.symbols and claim.has_derivative
    )


def is_nearly_closed(failure: Attempt | None) -> bool:
    """Whether one edit could make it hold."""
    return failure is not None and (
        isinstance(failure.outcome, Clash) or (isinstance(failure.outcome, Refuted) and len(failure.one_sided) < 3)
    )


def is_declared(link: Link, failure: Attempt) -> bool:
    """Whether every symbol is declared or defined nearby, and nothing was said of one that was not understood.

    A vector whose size the declared matrices fix counts as declared, if a definition nearby uses it.
    """
    scope, elaborated = link.scope, failure.elaborated
    if FORGET in failure.reading.taken or any(
        not scope.is_near(hypothesis)
        or (says.role == "claim" and hypothesis.origin == "written")
        or ((name := name_of(says.left)) and scope.trait(name, "described"))
        for says, hypothesis in failure.relations
    ):
        return False
    if elaborated is None:
        stems = failure.outcome.stems if isinstance(failure.outcome, Clash) else frozenset()
        names = [
            name
            for side in (link.statement.left, link.statement.right)
            for name in names_in(side)
            if name.stem in stems and name.stem not in ("I", "e")
        ]
        has_sizes = any((shape := scope.shape(name)) and (shape[0].rows or shape[0].columns) for name in names)
        return has_sizes and all(
            scope.is_declared(name)
            or scope.facts(name)
            or scope.is_declared(Name(name.stem))
            or _is_defined(link, name)
            or name.text in failure.reading.sizes
            for name in names
        )
    symbols = _outer_symbols(*elaborated.claims[0].terms)
    in_definitions = stems_in(
        *(says.right for says, hypothesis in scope.all_definitions() if scope.is_near(hypothesis))
    )
    declared = 0
    for label, name in elaborated.variables.items():
        if scope.trait(name, "described"):
            return False
        if label not in symbols:
            continue
        is_beyond_reach = len(scope.store.definitions.get(name.stem, ())) > MOST_DEFINITIONS
        if _is_defined(link, name) or is_beyond_reach:
            return False
        if (
            scope.is_declared(name)
            or scope.facts(name)
            or scope.is_declared(Name(name.stem))
            or scope.trait(name, "random")
            or scope.trait(name, "fixed")
            or scope.is_parameter(name)
        ):
            declared += 1
        elif not (symbols[label].is_column and not symbols[label].shape[0].is_open and name.stem in in_definitions):
            return False
    return declared > 0 or not any(term.data.name in elaborated.variables for term in symbols.values())


def is_in_plain_words(link: Link, failure: Attempt) -> bool:
    """Whether nearly all the prose was understood, from where its symbols were declared or defined down to the step."""
    scope, statement = link.scope, link.statement
    names = [*names_in(statement.left), *names_in(statement.right)]
    shapes = (scope.shape(name) or scope.shape(Name(name.stem)) for name in names)
    times = [each.sentence for each in (*failure.reading.cited, *(shape[1] for shape in shapes if shape))]
    lately = [0, *scope.store.sentences][-_RECENT:][0]
    is_terse = scope.obscure_since(0) <= _RECENT  # in a long text, more is taken as read from earlier pages
    return scope.obscure_since(min(lately, *times, scope.time)) <= (_MOST_OBSCURE if is_terse else 1)


def stands_alone(link: Link, failure: Attempt) -> bool:
    """Whether a first link is an identity or a piece of working. Any other may be a condition or a model."""
    if link.place or any(part.kind == "derivative" for part in walk(link.statement.left)):
        return True
    premises = [each.says for each in failure.statement.premises if isinstance(each.says, Relation)]
    if not link.passage.display or link.statement.sign not in (*EQUALS, r"\propto"):
        return False
    if premises:
        is_sound = all(_is_verified(link, says) for says in premises)
        return is_sound and any(says.is_stationarity for says in premises) and link.passage.cue == "claim"
    return not failure.relations and not failure.reading.folded and is_closed(failure)


def _is_verified(link: Link, premise: Relation) -> bool:
    """Whether the line that a premise comes from is not one that we failed to verify."""
    lines = (each for says, each in link.scope.relations() if says.step == premise.step)
    return all(each.origin in ("stated", "derived") for each in lines)


def _outer_symbols(*terms: Term) -> dict[str, Term]:
    """The symbols, by name, but for those that occur only as arguments of unknown functions."""
    found: dict[str, Term] = {}
    seen: set[int] = set()
    waiting = list(terms)
    while waiting:
        term = waiting.pop()
        if term.op == "symbol":
            found[term.data.name] = term
        elif id(term) not in seen:
            seen.add(id(term))
            waiting += term.args
    return found


def _is_defined(link: Link, name: Name) -> bool:
    return any(
        (head := head_name(says.left)) and head.covers(name) and not is_call(says.left) and link.scope.is_near(each)
        for says, each in link.scope.definitions(name.stem)
    )


def has_free_law(link: Link, failure: Attempt) -> bool:
    """Whether each symbol is said to be fixed, or to be random and no more: then any distribution is a fair trial."""
    scope, names = link.scope, failure.elaborated.variables.values() if failure.elaborated else ()
    return all(
        scope.trait(name, "fixed")
        or (
            scope.trait(name, "random")
            and not any(scope.trait(name, trait) for trait in ("gaussian", "independent", "identical"))
            and not scope.moments(name.stem)
            and not any(scope.said(Independent, name.stem))
        )
        for name in names
    )


def is_unspoken(link: Link, failure: Attempt) -> bool:
    """Whether it expands or reorders symbols that nothing has been said of, so that no unstated fact can be meant."""
    statement, passage = link.statement, link.passage
    if failure.reading.gaps or failure.one_sided or link.place or statement.sign not in EQUALS or passage.starts_run:
        return False
    is_silent = (
        lexicon.is_understood(MARK.sub("", passage.lead + passage.trail)) and len(MARK.findall(passage.sentence)) == 1
    )
    is_new = not any(
        link.scope.has_seen(name) or link.scope.trait(name, "described") or link.scope.is_stated(name)
        for name in names_in(statement.left)
    )
    return is_silent and is_new and any(part.kind == "group" for part in walk(statement.left))


def may_give_a_value(link: Link) -> bool:
    """`x = 2` may be a case or an example, unless it is drawn from an equation in x alone."""
    statement = link.statement
    if link.place or stems_in(statement.right) or head_name(statement.left) is None:
        return False
    says = link.previous.says if link.previous else None
    return not (
        isinstance(says, Relation)
        and link.passage.cue == "claim"
        and says.role == "condition"
        and says.sign in EQUALS
        and stems_in(says.left, says.right) == stems_in(statement.left)
    )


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


def gives_a_reason(link: Link) -> bool:
    """Whether the words around it may hold a reason that was not understood."""
    passage = link.passage
    words = _own_lead(link) if link.place and not link.statement.premises else _clause(link)
    return not link.premises and lexicon.mentions(MARK.sub("", passage.trail) + " " + words, "reason")


def is_asserted(link: Link) -> bool:
    """Whether the words around it offer it as a result, and give no reason for it that was not understood."""
    passage = link.passage
    if gives_a_reason(link) or passage.is_obscure or _has_unread_condition(link):
        return False
    if link.place or passage.chain.arrow or any(part.kind == "derivative" for part in walk(link.statement.left)):
        return True
    if head_name(link.statement.left) and lexicon.mentions(_clause(link), "afresh"):
        return False
    trail = re.split(r"§\d+", passage.trail, maxsplit=2)[1]
    return lexicon.is_only_working(_clause(link) + trail) and not passage.starts_run


def _has_unread_condition(link: Link) -> bool:
    """As in "when the unit is active": a condition of its own sentence with no formula to say what it is."""
    sentence = link.passage.sentence
    opened = (found for cue in ("case", "suppose") for found in lexicon.pattern("cues", cue).finditer(sentence))
    clauses = (re.split(r"[,;:]", sentence[found.end() :], maxsplit=1)[0] for found in opened)
    return not all(map(lexicon.is_only_working, clauses))


def may_be_condition(link: Link, failure: Attempt) -> bool:
    """Whether it stands alone and each side has a symbol of its own, as an equation that is yet to be solved does."""
    claim, head = failure.claim, link.statement.head
    if link.place and head and is_call(bare(head)) and not is_moment(bare(head)) and is_zero(link.statement.right):
        return True  # it seeks a root
    sides = (claim.left.symbols, claim.right.symbols) if claim and not claim.premises else (frozenset(),) * 2
    if all(sides) and sides[0].isdisjoint(sides[1]):
        return True  # whatever ties the sides together was not read
    if claim is None or link.place or claim.premises or claim.has_derivative or claim.relation != "=":
        return False
    is_apart = bool(claim.left.symbols - claim.right.symbols and claim.right.symbols - claim.left.symbols)
    return is_apart and not failure.relations


def _own_lead(link: Link) -> str:
    return link.passage.lead.rpartition("\n")[2]


def _clause(link: Link) -> str:
    return re.split(r"§\d+|[.;]", _own_lead(link))[-1]


def is_firm(link: Link, failure: Attempt, fix: Fix) -> bool:
    """Whether a repair is evidence in itself: nothing unsaid would have its effect, and the step is plainly a claim."""
    edit, statement = fix.edit, link.statement
    marks = [part.kind for part in _transposes_in(statement.left, statement.right)]
    is_shape = (
        isinstance(failure.outcome, Clash)
        and edit.mistake in ("transpose", "order", "shape")
        and failure.outcome.is_internal
        and (len(marks) > 1 or (marks != ["prime"] and is_in_plain_words(link, failure)))
        and size_of(edit.side) >= size_of(fix.of)  # a needless transpose may be that of a number
    )
    is_index = (
        edit.mistake == "index"
        and not fix.attempt.reading.gaps
        and _tells_indices_apart(statement.left, statement.right)
        and not is_closed_by_numbers(edit.at)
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
    if not (edit.firm or is_shape or is_index) or fix.attempt.reading.slip:
        return False
    if edit.in_call and any(gap.startswith(("the function", "fails for")) for gap in fix.attempt.reading.gaps):
        return False
    is_loose = not {messages.ORDER_OF_GROWTH, messages.WITHIN_A_PART}.isdisjoint(fix.attempt.reading.gaps)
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
    if not is_in_plain_words(link, fix.attempt) and any(_is_remote(link, *each) for each in doubtful):
        return False
    if link.place:
        return not fix.is_trivial or size_of(statement.right) > _LEAST_PARTS
    has_derivative = any(
        part.kind == "derivative"
        or (part.kind == "prime" and fix.attempt.claim is not None and fix.attempt.claim.has_derivative)
        for part in walk(statement.left)
    )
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


def _may_be_same_problem(fix: Fix) -> bool:
    """Whether the edit leaves an optimum where it is. Authors write `=` between problems with one solution."""
    statement, edit = fix.attempt.statement, fix.edit
    if any(part.text in (r"\argmin", r"\argmax") for part in walk(statement.left)):
        return edit.mistake == "factor" and messages.MINIMUM_VALUE in fix.attempt.reading.gaps
    other = statement.right if fix.on_left else statement.left
    senses = {bare(side).text if bare(side).kind == "big" else "" for side in (other, fix.of)}
    return senses <= {r"\min", r"\max"} and (edit.scales_side or edit.mistake == "factor" or len(senses) > 1)


def _transposes_in(*nodes: Node) -> list[Node]:
    return [part for node in nodes for part in walk(node) if part.kind in ("transpose", "prime")]


def may_be_coefficients(link: Link, hint: Attempt) -> bool:
    """Whether the names that the hint takes for numbers are small plain letters, none of them transposed."""
    sides = (link.statement.left, link.statement.right)
    stems = {choice.subject.split()[0] for choice, kind in hint.reading.taken.items() if kind == "scalar"}
    marked = {name.stem for part in _transposes_in(*sides) if (name := name_of(bare(part.args[0])))}
    names = [name for side in sides for name in names_in(side)]
    arrays = {name.stem for name in names if name.bold or name.is_capital} | marked
    return bool(stems and arrays) and stems.isdisjoint(arrays)


def _is_borne_out(link: Link, hypothesis: Hypothesis) -> bool:
    """Whether a step just before was verified by it, so that it is right and still in force."""
    return link.scope.sentences_since_use(hypothesis) <= _RECENT


def _is_remote(link: Link, says: Relation, hypothesis: Hypothesis) -> bool:
    """Whether an equation may have lapsed without our knowing, as the values of an example soon do."""
    return link.scope.sentences_since(hypothesis) > (_RECENT if stems_in(says.right) else 2)


def _is_copy(fix: Fix) -> bool:
    """Whether the repair only turns the equation into an earlier one, of which it may be a variant."""
    statement = fix.attempt.statement
    ours = {without_fonts(bare(side)) for side in (statement.left, statement.right)}
    return any(
        ours == {without_fonts(bare(says.left)), without_fonts(bare(says.right))} for says, _ in fix.attempt.relations
    )


def is_closed_by_numbers(node: Node) -> bool:
    return any(part.kind == "number" for part in walk(node))


def _tells_indices_apart(*nodes: Node) -> bool:
    return any(part.text in (r"\sum", r"\prod", r"\delta") for node in nodes for part in walk(node))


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
        for name in term.data.size.names
    }
    if any(says.right.kind == "number" for size in sizes for says, _ in forgetful.definitions(size)):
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
    blank = Search(Elaborator(Scope(Store(), 0), (statement.left, statement.right)))
    return bool(guessed_fact(search, failure) or blank.run(statement, most=4).holding)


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
    likely = [(name, fact) for name, fact in candidates if fact != "0 or 1" or not name.letter.startswith("\\")]
    for name, fact in likely[:10]:
        taken = {**failure.reading.taken, Choice("suppose", name.key): fact}
        if search.attempt(failure.statement, taken, screen_only=True).holds:
            attempt = search.attempt(failure.statement, taken)
            if attempt.holds and not getattr(attempt.outcome, "both_zero", False):
                return name.text, fact
    return None
