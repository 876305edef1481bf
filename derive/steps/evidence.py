"""Positive evidence that a step which fails was read rightly, and so is wrong. Without any, it is only unchecked."""

import re
from collections.abc import Sequence

from derive import messages
from derive.algebra import terms as t
from derive.algebra.terms import Term
from derive.elaborate.claims import EQUALS, Statement
from derive.elaborate.context import REFIT
from derive.elaborate.elaborator import FORGET
from derive.elaborate.reading import Clash
from derive.judge.decide import Refuted
from derive.message import codes_of
from derive.resolve import lexicon, prose
from derive.resolve.hypotheses import Independent, Relation, relations_among
from derive.resolve.names import (
    Name,
    head_name,
    is_call,
    is_moment,
    name_of,
    names_in,
    size_of,
    stems_in,
)
from derive.resolve.scope import MOST_DEFINITIONS
from derive.resolve.sentences import MARK
from derive.steps import clarity
from derive.steps.attempts import Attempt
from derive.steps.links import Link
from derive.steps.repairs import Fix
from derive.syntax.tree import Node, bare, walk

_OF_NOTATION = (
    "entry",
    "prime",
    "call",
    "reach",
    "differential",
    "random",
    "superscript",
    "basis",
    "delta",
    "pi",
    "euler",
    "liberty",
    "mixed number",
)
_BY_CUSTOM = codes_of([messages.BY_CUSTOM, messages.IS_SIZE])
_FAR_REACHING = ("big", "integral", "derivative", "evaluated", "dots")
_OF_A_FACTOR = codes_of([messages.MISSING_FACTOR, messages.NEEDLESS_FACTOR])
_SHORT, _LONG = 15, 30  # nodes in the two sides


def is_strained(attempt: Attempt) -> bool:
    """Whether it supplies an equation or a size by custom, or reads some notation in other than the likeliest way.

    That may verify a step, but never accuse one.
    """
    is_by_custom = not _BY_CUSTOM.isdisjoint(codes_of(attempt.reading.assumes))
    return is_by_custom or any(choice.topic in _OF_NOTATION for choice in attempt.reading.taken)


def is_likeliest(failure: Attempt, fix: Fix | None) -> bool:
    """Whether a failure and its repair rest on no strained reading. Guessed shapes do not bear on a firm edit."""
    attempts = [failure, *([fix.attempt] if fix else [])]
    is_reshaped = any(REFIT in each.reading.taken for each in attempts) and not (fix and fix.edit.firm)
    return not (is_reshaped or any(map(is_strained, attempts)))


def is_slight(link: Link, failure: Attempt, fix: Fix | None) -> bool:
    """Where the text was not followed, whether too little of the step was read to show that it was read rightly.

    A label, a convention or a special case can look like a power or an index, less often like a factor of 2, and
    seldom like a sign. So a short step is often one edit from a truism, and so is one with an unknown part.
    """
    if clarity.is_followed(link, failure) or is_constant(failure):
        return False
    statement, attempt = link.statement, fix.attempt if fix else failure
    has_gaps = bool(attempt.reading.gaps.keys() - {messages.UNKNOWN_MOMENTS, messages.GUESSED_RANDOM})
    is_stray = fix is not None and _drops_a_stray_number(fix)
    is_stark = is_stray or (fix is not None and fix.edit.mistake == "sign")
    if has_gaps and (attempt.relations or not (is_stark or (fix and failure.clash))):
        return True
    if failure.clash:
        return False
    least = _LONG
    if is_stark or (fix and bare(statement.left).kind in ("derivative", "integral")):
        least = 0
    elif fix and codes_of([fix.edit.reason]) <= _OF_A_FACTOR:
        least = _SHORT
    return size_of(statement.left) + size_of(statement.right) <= least + _LONG * (has_gaps and not is_stray)


def _drops_a_stray_number(fix: Fix) -> bool:
    """Whether it removes a whole factor above 2. No symmetry or convention accounts for one that comes from nowhere."""
    text, statement = fix.edit.at.text, fix.attempt.statement
    is_needless = codes_of([fix.edit.reason]) == codes_of([messages.NEEDLESS_FACTOR]) and not fix.on_left
    return (
        is_needless
        and text.isdigit()
        and 2 < int(text[:3]) < 10
        and all(part.text != text for part in walk(statement.left))
    )


def representatives(failures: Sequence[Attempt]) -> list[Attempt]:
    """The likeliest readings that fail: those where the sides share the most, then the cheapest."""
    plain = [each for each in failures if not each.reading.doubts and not each.reading.slip and not each.holds]
    plain = [each for each in plain if not (is_strained(each) or REFIT in each.reading.taken)] or plain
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


def is_constant(failure: Attempt) -> bool:
    """Whether the author's own text has no symbols, and works something out."""
    statement, claim = failure.statement, failure.claim
    if claim is None or failure.reading.gaps or claim.premises or failure.relations:
        return False
    if _rests_on_custom(statement.left, statement.right) or _has_letters(statement):
        return False
    has_symbols = any(part.op in ("symbol", "size") for part in t.subterms(*claim.terms))
    return not has_symbols and bare(statement.left).kind not in ("number", "neg", "name", "sub")


def _has_letters(statement: Statement) -> bool:
    """Whether a letter is written that is no constant, though it may have dropped out. A lone e may be any element."""
    sides = (statement.left, statement.right)
    is_evaluated = any(part.kind == "evaluated" for side in sides for part in walk(side))
    free = {name.stem for side in sides for name in names_in(side)} - {"e", r"\pi", r"\infty"}
    return (bool(free) and not is_evaluated) or statement.right.text == "e"


def _rests_on_custom(*sides: Node) -> bool:
    """Whether sides that came to numbers owe that to our reading of an indexed letter, a moment or dots."""
    has_index = any(name.indices for side in sides for name in names_in(side))
    return has_index or any(is_moment(part) or part.kind == "dots" for side in sides for part in walk(side))


def is_elementary(statement: Statement) -> bool:
    """Whether it has no operator with a range or a reach, which is where a formula is most often misread."""
    return all(part.kind not in _FAR_REACHING for side in (statement.left, statement.right) for part in walk(side))


def differentiates(side: Node, attempt: Attempt) -> bool:
    """Whether the side takes a derivative. A prime does only if it was read so."""
    primes_do = attempt.claim is not None and attempt.claim.has_derivative
    return any(part.kind == "derivative" or (part.kind == "prime" and primes_do) for part in walk(side))


def is_closed(failure: Attempt) -> bool:
    """Whether every symbol is on both sides. Working out a derivative or a trace may lose some from the left."""
    claim = failure.claim
    if claim is None:
        return False
    return not failure.one_sided or (
        not claim.premises and not claim.right.symbols - claim.left.symbols and claim.has_derivative
    )


def loses_a_symbol(failure: Attempt) -> bool:
    """Whether all was read, and one symbol of the left side is not on the right. It may have cancelled."""
    claim = failure.claim
    if claim is None or claim.premises or failure.reading.gaps or failure.reading.folded:
        return False
    return len(failure.one_sided) == 1 and bool(claim.right.symbols) and claim.right.symbols <= claim.left.symbols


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
    if scope.convention("said of all"):
        return False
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
    is_bare = not any(term.name in elaborated.variables for term in symbols.values())
    sides = (link.statement.left, link.statement.right)
    is_modelled = failure.reading.cited or any(scope.trait(name, "random") for name in names_in(sides[0]))
    return declared > 0 or (is_bare and bool(is_modelled or not (failure.reading.gaps or _rests_on_custom(*sides))))


def stands_alone(link: Link, failure: Attempt) -> bool:
    """Whether a first link is an identity or a piece of working. Any other may be a condition or a model."""
    if link.place or any(part.kind == "derivative" for part in walk(link.statement.left)):
        return True
    premises = [says for says, _ in relations_among(failure.statement.premises)]
    if not link.passage.display or link.statement.sign not in (*EQUALS, r"\propto"):
        return False
    if premises:
        is_sound = all(_is_verified(link, says) for says in premises)
        return is_sound and any(says.is_stationarity for says in premises) and link.passage.cue == "claim"
    return not failure.relations and not failure.reading.folded and is_closed(failure)


def _is_verified(link: Link, premise: Relation) -> bool:
    """Whether the line that a premise comes from is not one that we failed to verify."""
    lines = (each for says, each in link.scope.relations() if says.step == premise.step)
    return all(each.is_sound for each in lines)


def _outer_symbols(*terms: Term) -> dict[str, Term]:
    """The symbols, by name, but for those that occur only as arguments of unknown functions."""
    found: dict[str, Term] = {}
    seen: set[Term] = set()
    waiting = list(terms)
    while waiting:
        term = waiting.pop()
        if term.op == "symbol":
            found[term.name] = term
        elif term not in seen:
            seen.add(term)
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
    if link.scope.convention("said of all") or not is_asserted(link):
        return False
    is_silent = (
        lexicon.is_understood(MARK.sub("", passage.lead + passage.trail)) and len(MARK.findall(passage.sentence)) == 1
    )
    is_new = not any(
        link.scope.has_seen(name) or link.scope.trait(name, "described") or link.scope.is_stated(name)
        for name in names_in(statement.left)
    )
    return is_silent and is_new and any(part.kind == "group" for part in walk(statement.left))


def gives_a_reason(link: Link) -> bool:
    """Whether the words around it may hold a reason that was not understood."""
    passage = link.passage
    words = _own_lead(link) if link.place and not link.statement.premises else _clause(link)
    return not link.premises and lexicon.mentions(MARK.sub("", passage.trail) + " " + words, "reason")


def is_asserted(link: Link) -> bool:
    """Whether the words around it offer it as a result, and give no reason for it that was not understood."""
    passage = link.passage
    if gives_a_reason(link) or passage.is_obscure or _has_unread_condition(link) or has_unread_lead(link):
        return False
    if link.place or passage.chain.arrow or any(part.kind == "derivative" for part in walk(link.statement.left)):
        return True
    if head_name(link.statement.left) and lexicon.mentions(_clause(link), "afresh"):
        return False
    trail = re.split(r"§\d+", passage.trail, maxsplit=2)[1]
    words = _clause(link) + trail
    return lexicon.is_only_working(words) and not (passage.starts_run or passage.is_taken_up or _is_hedged(link, words))


def has_unread_lead(link: Link) -> bool:
    """Whether the words that lead into it are not understood, and do more than name it as "the MSE is" does."""
    return not (lexicon.is_only_working(_own_lead(link)) or is_named(link))


def is_named(link: Link) -> bool:
    """Whether it is offered as the value of a quantity, and not as an equation or a condition."""
    words = _own_lead(link).strip(" ,:*_")
    return lexicon.pattern("topics", "naming").fullmatch(words) is not None and not lexicon.mentions(words, "reason")


def _is_hedged(link: Link, words: str) -> bool:
    """Whether known words confine it, as "sometimes", "on the diagonal" and "the last term is zero" do."""
    lead = _own_lead(link).strip()
    is_confined = lexicon.mentions(lead, "not always") or lexicon.mentions(link.passage.trail, "not always")
    is_entrywise = lexicon.pattern("traits", "entrywise").search(words) is not None
    return (
        is_confined
        or is_entrywise
        or (not MARK.search(lead) and prose.is_telling(lexicon.pattern("topics", "operation").sub("", words)))
    )


def _has_unread_condition(link: Link) -> bool:
    """As in "when the unit is active": a condition of its own sentence with no formula to say what it is."""
    sentence = link.passage.sentence
    opened = (found for cue in ("case", "suppose") for found in lexicon.pattern("cues", cue).finditer(sentence))
    clauses = (re.split(r"[,;:]", sentence[found.end() :], maxsplit=1)[0] for found in opened)
    return not all(map(lexicon.is_only_working, clauses))


def _own_lead(link: Link) -> str:
    return link.passage.lead.rpartition("\n")[2]


def _clause(link: Link) -> str:
    return re.split(r"§\d+|[.;]", _own_lead(link))[-1]


def transposes_in(*nodes: Node) -> list[Node]:
    return [part for node in nodes for part in walk(node) if part.kind in ("transpose", "prime")]
