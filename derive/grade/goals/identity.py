"""An identity is shown by a chain from one side to the other that opens the definitions, or uses what others showed.

Every member of a true chain has the same value, and H^T = H the same as H H = H. So chains are told apart by how
their ends are written.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import combinations

from derive.algebra import terms as t
from derive.algebra.claims import Claim, Equation
from derive.algebra.terms import Term
from derive.grade.exercise.problem import Identity
from derive.grade.formulas.comparisons import formal, holds, skeleton
from derive.grade.formulas.members import EQUALS, WorkMember
from derive.grade.goals.progress import Progress, Survey

_MOST_LEMMAS = 8


def is_left(goal: Identity, term: Term) -> bool:
    """Whether mere rearranging turns the term, or its transpose, into the goal's left side."""
    left = t.substituted(goal.left, goal.definitions)
    return any(_formally_equal(each, left) for each in (term, t.transpose(term)) if each.shape == left.shape)


def progress(goal: Identity, survey: Survey) -> Progress:
    return _Search(goal, survey).progress()


class _Search:
    def __init__(self, goal: Identity, survey: Survey) -> None:
        self.goal, self.survey, self.roles = goal, survey, survey.roles
        self.sides = [t.substituted(side, goal.definitions) for side in (goal.left, goal.right)]
        self.gap = t.sub(*self.sides)
        self.is_rearrangement = _formally_equal(*self.sides)
        self.pieces = {
            skeleton(part)
            for value in goal.definitions.values()
            for part in t.subterms(value)
            if part.symbols and part.op not in ("symbol", "transpose")
        }

    @cached_property
    def named(self) -> dict[str, str]:
        """The student's names for what the givens define."""
        heads = (
            chain[0]
            for chain in self.survey.work.chains
            if chain[0].name and chain[0].step and chain[0].step.role == "definition"
        )
        found = {name: name for name in self.goal.definitions}
        for head in heads:
            found |= {
                str(head.name): name
                for name, value in self.goal.definitions.items()
                if self.survey.passes(head.term, value)
            }
        return found

    @cached_property
    def chains(self) -> list[list[WorkMember]]:
        """The chains of equalities. One that starts as the one before it started or ended is joined to that one."""
        joined: list[list[WorkMember]] = []
        for chain in self.survey.work.chains:
            if len(chain) > 1 and all(member.sign in EQUALS for member in chain[1:]):
                ends = (joined[-1][0].node, joined[-1][-1].node) if joined and not chain[0].is_zero else ()
                if chain[0].node in ends and not self._is_defined_name(chain[0]):
                    joined[-1] += chain
                else:
                    joined.append(list(chain))
        return joined

    def _is_defined_name(self, member: WorkMember) -> bool:
        return member.name in self.named and member.node is not None and member.node.kind == "name"

    def progress(self) -> Progress:
        found = [self._progress_of(stretch) for chain in self.chains for stretch in self._stretches(chain)]
        for stage in ("reached", "thin"):
            if best := next((each for each in found if each.stage == stage), None):
                return best
        if not found and (used := self._stronger_result()):
            return Progress("reached", used[-1], used)
        attempts = [chain for chain in self.chains if self._is_attempt(chain)]
        if wrong := next((chain for chain in attempts if any(map(self.survey.is_mistaken, chain))), None):
            return Progress("carried" if len(wrong) > 2 else "missed", wrong[-1])
        if stated := next((each for each in found if each.stage == "asserted"), None):
            return stated
        begun = next((chain for chain in attempts if all(map(self.survey.is_sound, chain))), None)
        return Progress("begun", used=tuple(begun)) if begun else Progress("missed")

    def _stretches(self, chain: list[WorkMember]) -> Iterator[list[WorkMember]]:
        """The longest part of the chain whose ends say what the goal says."""
        read = [(at, term) for at, member in enumerate(chain) if (term := self.survey.reading(member)) is not None]
        pairs = [(a, b) for a, b in combinations(read, 2) if a is read[0] or b is read[-1]]
        for (start, first), (end, last) in sorted(pairs, key=lambda pair: pair[0][0] - pair[1][0]):
            if self._says_goal(first, t.zero(first.shape) if last.op == "zero" else last):
                yield chain[start : end + 1]
                return

    @cached_property
    def wordings(self) -> set[frozenset[Hashable]]:
        """The two sides as they would be written, with each form that the student has found for a defined name."""
        values = [self.goal.definitions]
        for chain in self.chains:
            if self._is_defined_name(chain[0]) and all(map(self.survey.is_sound, chain)):
                name = self.named[str(chain[0].name)]
                forms = (self.survey.reading(member) for member in chain[1:] if member.names.isdisjoint(self.named))
                values += [
                    {**self.goal.definitions, name: form}
                    for form in forms
                    if form and self.roles.equal(form, self.goal.definitions[name])
                ]
        lefts, rights = (
            [skeleton(t.substituted(side, each)) for each in values] for side in (self.goal.left, self.goal.right)
        )
        return {frozenset((left, right)) for left in lefts for right in rights}

    def _says_goal(self, first: Term, last: Term) -> bool:
        if first.shape != last.shape or (not first.indices and {*first.shape} != {*self.gap.shape}):
            return False
        if frozenset((skeleton(first), skeleton(last))) in self.wordings:
            return self.roles.equal(first, last)
        gaps = (t.sub(first, last), t.sub(last, first))
        whole = [each for gap in gaps for each in _arrays(gap) if each.shape == self.gap.shape]
        return not self.is_rearrangement and any(
            _formally_equal(*self.roles.factored([each, self.gap])) for each in whole
        )

    def _is_attempt(self, chain: list[WorkMember]) -> bool:
        head = self.survey.reading(chain[0])
        return head is not None and skeleton(head) == skeleton(self.roles.factored([self.sides[0], head])[0])

    def _progress_of(self, stretch: list[WorkMember]) -> Progress:
        end, used = stretch[-1], tuple(stretch)
        if not all(map(self.survey.is_sound, stretch[1:])):
            return Progress("missed")
        if self._is_worked(stretch):
            return Progress("reached", end, used)
        lemmas = self.lemmas(stretch[0])
        if self._follows(lemmas):
            return Progress("reached", end, (*(member for lemma in lemmas for member in lemma), *used))
        is_leap = any(map(self._is_nameless, stretch[1:-1])) and bool(self.goal.definitions)
        facts = (each for each in self._earlier(stretch[0]) if is_leap and all(map(self._is_nameless, each)))
        if fact := next(filter(self._makes_goal_trivial, facts), None):
            return Progress("reached", end, (*fact, *used))
        return Progress("thin" if is_leap or any(map(self._makes_goal_trivial, lemmas)) else "asserted", end, used)

    def _is_nameless(self, member: WorkMember) -> bool:
        return member.names.isdisjoint(self.named) and not member.is_zero

    def _makes_goal_trivial(self, chain: list[WorkMember]) -> bool:
        """Whether the goal is mere rearranging, given what this chain shows."""
        first, last = self.survey.reading(chain[0]), self.survey.reading(chain[-1])
        if first is None or last is None or first.shape != last.shape:
            return False
        left, right, *fact = formal([*self.sides, first, last])
        inverses = frozenset(name for name in fact[0].symbols if name not in self.roles.problem.symbols)
        return holds(Claim(left, right, "=", (Equation(*fact),), inverses))

    def _is_worked(self, chain: Sequence[WorkMember]) -> bool:
        """Whether some member writes out a definition, and is more than the bare definition."""
        terms = [self.survey.reading(member) for member in chain]
        if not self.goal.definitions:
            return len({skeleton(term) for term in terms if term is not None}) > 2
        if len(chain) == 2 and not any(map(self._is_nameless, chain)):
            return False
        bare = {
            skeleton(self.roles.factored([value, term])[0])
            for value in self.goal.definitions.values()
            for term in terms
            if term
        }
        return any(
            term is not None and skeleton(term) not in bare and self._is_opened(member)
            for member, term in zip(chain, terms, strict=True)
        )

    def _folded(self, member: WorkMember) -> Term | None:
        """With the defined names as the goal's own symbols."""
        term = member.folded(frozenset(self.named))
        return term and self.roles.with_names(term, self._stand_ins)

    @cached_property
    def _stand_ins(self) -> dict[str, Term]:
        return {own: t.symbol(name, self.goal.definitions[name].shape) for own, name in self.named.items()}

    def _is_opened(self, member: WorkMember) -> bool:
        term = self._folded(member)
        if term is None:
            return False
        has_piece = any(part.op in ("inverse", "pinv") or skeleton(part) in self.pieces for part in t.subterms(term))
        return has_piece or not term.symbols <= self.roles.problem.symbols.keys() | self.goal.definitions.keys()

    def _earlier(self, before: WorkMember | None) -> list[list[WorkMember]]:
        """The chains whose every step was verified."""

        def is_verified(link: WorkMember) -> bool:
            return self.survey.is_sound(link) and link.is_verified

        earlier = (chain for chain in self.chains if before is None or chain[-1].start < before.start)
        return [chain for chain in earlier if all(map(is_verified, chain[1:]))][-_MOST_LEMMAS:]

    def lemmas(self, before: WorkMember | None) -> list[list[WorkMember]]:
        return [chain for chain in self._earlier(before) if self._is_worked(chain)]

    def _stronger_result(self) -> tuple[WorkMember, ...]:
        """A chain that alone implies the goal, as X^T H = X^T does for every y, with what it rests on."""
        for chain in (chain for chain in self._earlier(None) if self._follows([chain])):
            if self._is_worked(chain):
                return tuple(chain)
            if self._follows(lemmas := self.lemmas(chain[0]), self._ends(chain)):
                return (*(member for lemma in lemmas for member in lemma), *chain)
        return ()

    def _ends(self, chain: list[WorkMember]) -> Equation | None:
        """What a chain says of the defined names, left unopened."""
        first, last = self._folded(chain[0]), self._folded(chain[-1])
        if first is None or last is None or self._is_opened(chain[0]) or self._is_opened(chain[-1]):
            return None
        last = t.zero(first.shape) if last.op == "zero" else last
        return Equation(first, last) if first.shape == last.shape else None

    def _follows(self, lemmas: Sequence[list[WorkMember]], claimed: Equation | None = None) -> bool:
        """Whether the goal, or another equation, follows from the ends of these chains."""
        left, right = claimed or (self.goal.left, self.goal.right)
        premises = tuple(filter(None, map(self._ends, lemmas)))
        sets = dict.fromkeys([premises, *combinations(premises, 1), *combinations(premises, 2)] if premises else [])
        return any(self.roles.holds(Claim(left, right, "=", each, frozenset(self.goal.definitions))) for each in sets)


def _arrays(term: Term) -> list[Term]:
    """The term and its transpose; or, for an entry, the array that it is an entry of."""
    indices = sorted(term.indices)
    if indices and term.is_scalar and len(indices) <= 2:
        picks = [t.basis(index) for index in indices]
        term = t.mul(term, picks[0] if len(picks) == 1 else t.mul(picks[0], t.transpose(picks[1])))
        for index in indices:
            term = t.summed(index, term)
    return [term, t.transpose(term)]


def _formally_equal(first: Term, second: Term) -> bool:
    first, second = formal([first, second])
    return holds(Claim(first, second))
