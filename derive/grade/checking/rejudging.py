"""Settles the steps that the checker could not, or got wrong, with what only the exercise knows.

An exercise is a closed world: its symbols are all declared, nothing else is given, and its answers are known. So a step
in its symbols that holds there is sound, and one that fails there is wrong, unless it carries an earlier mistake.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from derive import messages
from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.facts import GENERIC
from derive.algebra.terms import Term
from derive.grade.checking.symbol_roles import Roles, is_own
from derive.grade.formulas.arrays import stem
from derive.grade.formulas.comparisons import shaped_like, slope
from derive.grade.formulas.members import EQUALS, Work, WorkMember, names_in
from derive.results import Role, Step, Verdict
from derive.steps import terms
from derive.syntax.tree import Node, parts_of, walk

_NOT_CLAIMED = ("suppose", "case", "goal")  # cues


def rejudge_steps(work: Work, roles: Roles, *, has_parts: bool) -> None:
    """Changes the verdicts in `work`, in reading order. `has_parts` says that the exercise has several goals."""
    rejudger = _Rejudger(work, roles, has_parts=has_parts)
    for link in sorted(work.links, key=lambda link: link.start):
        if link.step and (step := rejudger.rejudge(link, link.step)) is not link.step:
            work.set_step(link, step)


def mark_followers(work: Work, roles: Roles, source: WorkMember) -> bool:
    """Marks the verified steps that build on a link which has since been found mistaken. Returns whether any do."""
    rejudger = _Rejudger(work, roles, has_parts=True)
    rejudger.mistaken.append(source)
    for link in sorted(work.links, key=lambda link: link.start):
        step = link.step
        is_open = step and link.start > source.start and step.verdict in ("proved", "tested") and step.follows is None
        if step and is_open and (line := rejudger.inherited(link, step)):
            work.set_step(link, _carrying(step, line))
            rejudger.mistaken.append(link)
    return len(rejudger.mistaken) > 1


class _Rejudger:
    def __init__(self, work: Work, roles: Roles, *, has_parts: bool) -> None:
        self.has_parts = has_parts
        self.work, self.roles, self.problem = work, roles, roles.problem
        self.cleared: set[int] = set()  # the lines of the steps that were wrongly accused
        self.has_factorised = False
        self.mistaken: list[WorkMember] = []  # the links that are wrong, or carry a mistake

    def rejudge(self, link: WorkMember, step: Step) -> Step:
        if step.follows in self.cleared and not any(
            each.step and each.step.line == step.follows for each in self.mistaken
        ):
            step = replace(step, follows=None, reason=messages.PROVED)
        if (
            step.verdict in ("wrong", "unchecked")
            and link.sign in EQUALS
            and link.node
            and link.before
            and link.before.node
        ):
            step = self._rejudge_failure(link, step)
        elif step.verdict in ("proved", "tested") and (name := self._taken_as_fixed(link, step)):
            step = _with_verdict(step, "unchecked", messages.MAY_BE_TIED.format(name))
        elif step.verdict == "given" and link.head.is_derivative and not link.is_zero and self._is_true(link):
            step = _with_verdict(step, "tested", messages.FOLLOWS_FROM.format(0), role="link")
        elif step.verdict == "given" and self._states_a_moment(link):
            is_true = self._is_true(link) or self._follows_from_answers(link)
            step = _with_verdict(
                step,
                "tested" if is_true else "unchecked",
                messages.FOLLOWS_FROM.format(0) if is_true else messages.NOT_AN_IDENTITY,
                "link",
            )
        if step.verdict in ("proved", "tested") and step.follows is None and (line := self.inherited(link, step)):
            step = _carrying(step, line)
        if step.verdict == "wrong" or step.follows is not None or (link.is_zero and link.before in self.mistaken):
            self.mistaken.append(link)
        return step

    def _taken_as_fixed(self, link: WorkMember, step: Step) -> str | None:
        """A random datum, if the step holds only because it was read as a constant, of which every variance is 0."""
        names = (min(names_in(node)) for node in self.problem.models)
        name = next((each for each in names if messages.NOT_RANDOM.format(each) in step.assumes), None)
        if name is None or not (link.before and link.before.node and link.node):
            return None
        sides = (terms.substituted(node, self.problem.estimates) for node in (link.before.node, link.node))
        left, right = (terms.substituted(side, self.problem.models) for side in sides)
        return None if terms.tried(link.scope, left, right, most=8) is True else name

    def _states_a_moment(self, link: WorkMember) -> bool:
        """Whether the link claims a moment's value. The exercise gives all the moments that may be assumed."""
        cue = link.head.passage.cue if link.head.passage else ""
        is_readable = link.node is not None and link.before is not None and link.before.node is not None
        return (
            is_readable
            and link.head.has_moment
            and link.sign == "="
            and not link.name
            and cue not in (*_NOT_CLAIMED, "define")
        )

    def inherited(self, link: WorkMember, step: Step) -> int | None:
        """The line of a mistake in a step that this one continues or uses. A true equation carries none."""
        used = [each for each in self.mistaken if each.index in step.rests_on]
        names = link.names | (link.before.names if link.before else frozenset())
        is_built_on = link.before in used or any(each.head.name in names for each in used)
        return _origin(used[-1]) if used and (is_built_on or not self._is_true(link)) else None

    def _rejudge_failure(self, link: WorkMember, step: Step) -> Step:
        if self._names_something(link, step):
            self.cleared.add(step.line)
            return _with_verdict(step, "given", messages.DEFINES.format(link.head.name), role="definition")
        if self._factorises(link):
            self.has_factorised = True
            return _with_verdict(step, "given", messages.SUPPOSED, role="definition")
        # A jump from a wrong line back to a true one is a second mistake, unless it may be a later part's fresh start.
        hides_a_mistake = bool(self.mistaken) and step.verdict == "wrong" and not self.has_parts
        if self._is_true(link) or (not hides_a_mistake and self._is_true_at_solution(link)):
            self.cleared.add(step.line)
            return _with_verdict(step, "tested", messages.FOLLOWS_FROM.format(0))
        if source := next(self._carried_from(link), None):
            return _carrying(_with_verdict(step, "tested", ""), _origin(source))
        if self.mistaken and step.verdict == "wrong" and self._may_carry(link):
            return _with_verdict(
                step, "unchecked", messages.MAY_BE_TIED.format(min(link.names - self.roles.known.keys(), default=""))
            )
        if step.verdict == "wrong" and step.counterexample is None and self._is_redeclared(link):
            return _with_verdict(step, "unchecked", messages.GUESSED_SHAPES.format(step.reason))
        if step.verdict == "unchecked" and not self.mistaken and self._is_claimed(link):
            return self._try_to_refute(link, step)
        return step

    def _names_something(self, link: WorkMember, step: Step) -> bool:
        r"""Whether the link defines a new name that is none of the exercise's, as `\hat y = X w` does."""
        head = link.head
        if link.before is not head or head.name is None or head.is_defined(head.name) or head.has("transpose", "prime"):
            return False
        is_new = not any(head.name in each.names for each in self.work.members if each.start < head.start)
        is_estimate = stem(head.name) != head.name and stem(head.name) not in self.problem.variables
        is_free = step.verdict == "unchecked" and stem(head.name) not in self.problem.givens.subjects
        return (
            is_new
            and (is_estimate or is_free)
            and self.roles.role_of(head.name) is None
            and head.name not in link.names
        )

    def _sides(self, link: WorkMember) -> Iterator[list[Term]]:
        """The link's sides in the exercise's symbols, in each way that the stacked families can be cast."""
        sides = link.equation()
        return self.roles.plain_readings(sides) if sides else iter(())

    def _is_true(self, link: WorkMember) -> bool:
        return any(self.roles.equal(left, right) for left, right in self._sides(link))

    def _is_true_at_solution(self, link: WorkMember) -> bool:
        """Whether the link holds once the unknowns, and the quantities asked for, have their right values."""
        if _is_worked_out(link) and not link.is_zero:
            return self._is_true_of_estimates(link)
        if not self.problem.answers:
            return self._follows_from_answers(link)
        return (
            any(self.roles.equal_at_solution(*sides) for sides in self._sides(link))
            or self._follows_from_answers(link)
            or self._is_true_of_estimates(link)
        )

    def _is_true_of_estimates(self, link: WorkMember) -> bool:
        """Whether the link holds with a name such as `x^*` as the optimum, even if that part was left out."""
        assert link.before and link.before.node and link.node
        by_stem = {stem(min(names_in(name))): value for name, value in self.problem.estimates.items()}
        nodes = (link.before.node, link.node)
        named = (
            (part, min(names_in(part), default="")) for node in nodes for part in walk(node) if terms.name_in(part)
        )
        values = {part: by_stem[stem(name)] for part, name in named if name != stem(name) in by_stem}
        if not values or self.roles.letters() or link.head.has_moment:
            return False
        left, right = (terms.substituted(node, values) for node in nodes)
        return terms.tried(link.scope, left, right, most=4) is True

    def _follows_from_answers(self, link: WorkMember) -> bool:
        """Whether the checker's own search, which knows the rules of expectation, verifies it from the answers."""
        return self.roles.letters().keys() <= self.problem.variables and self._holds_with(link, self.problem.estimates)

    def _holds_with(self, link: WorkMember, values: Mapping[Node, Node]) -> bool:
        assert link.before and link.before.node and link.node
        left, right = (terms.substituted(node, values) for node in (link.before.node, link.node))
        is_new = link.before.has_moment or (left != link.before.node and self.has_factorised)
        return is_new and terms.tried(link.scope, left, right, most=8) is True

    def _factorises(self, link: WorkMember) -> bool:
        """Whether the link factorises a symmetric matrix in new letters, as `X^T X = V D V^T` does."""
        whole = self.roles.plain(link.head.term) if link.before is link.head and not link.head.name else None
        factors = [terms.symbol_in(each) for each in parts_of("product", link.node)] if link.node else []
        if whole is None or not whole.is_matrix or len(factors) != 3 or not all(factors) or factors[0] != factors[2]:
            return False
        earlier = (each.names for each in self.work.members if each.start < link.start)
        is_new = link.names.isdisjoint(self.problem.symbols) and all(map(link.names.isdisjoint, earlier))
        return is_new and not is_own(whole) and self.roles.equal(whole, t.transpose(whole))

    def _carried_from(self, link: WorkMember) -> Iterator[WorkMember]:
        """The mistaken links from which this one follows."""
        for source in reversed(self.mistaken):
            name = source.head.node
            if name and name in self.problem.estimates and source.node and link.before and link.before.has_moment:
                yield from [source] * self._holds_with(link, {name: source.node})
            true, false = (self.roles.plain(each.term) for each in (source.head, source))
            if true is None or false is None or source.head is link.head or source.is_zero:
                continue
            for left, right in self._sides(link):
                if self._follows(left, right, true, false):
                    yield source

    def _follows(self, left: Term, right: Term, true: Term, false: Term) -> bool:
        """Whether `left = right` holds once `false` is taken for `true`, or is set to zero."""
        for variable in (self.problem.symbols[name] for name in sorted(self.problem.variables)):
            wrong_slope, true_slope = (
                _as_slope(each, variable, is_slope=true.has_derivative) for each in (false, true)
            )
            if wrong_slope is None or true_slope is None:
                continue
            if left.has_derivative and self.roles.equal(
                self._with_slope(left, variable, true_slope, wrong_slope), right
            ):
                return True
            if self._is_stationary(t.sub(left, right), variable, wrong_slope):
                return True
            if (
                left == variable
                and variable.symbols.isdisjoint(right.symbols)
                and self.roles.is_zero(t.substituted(wrong_slope, {variable.name: right}))
            ):
                return True
        changed = t.rewritten(
            left,
            lambda part: (
                false
                if part.shape == true.shape == false.shape
                and part.symbols == true.symbols
                and self.roles.equal(part, true)
                else None
            ),
        )
        return changed != left and self.roles.equal(changed, right)

    def _is_stationary(self, difference: Term, variable: Term, gradient: Term) -> bool:
        """Whether an equation says that this gradient is zero."""
        shaped = shaped_like(difference, variable)
        if shaped is None or shaped.has_derivative or variable.symbols.isdisjoint(shaped.symbols):
            return False
        if variable.is_scalar:  # any two numbers are parallel
            return self.roles.equal(shaped, gradient) or self.roles.equal(shaped, t.neg(gradient))
        return self.roles.holds(Claim(shaped, gradient, "parallel"))

    def _with_slope(self, term: Term, variable: Term, true: Term, false: Term) -> Term:
        """With the student's gradient wherever the true one is taken."""
        name = variable.name

        def change(part: Term) -> Term | None:
            if (
                part.op != "gradient"
                or not part.args[0].is_scalar
                or part.args[0].has_derivative
                or part.shape != true.shape
            ):
                return None
            body, bound, point = part.args
            is_it = self.roles.equal(slope(t.substituted(body, {bound.name: variable}), variable), true)
            return t.substituted(false, {name: point}) if is_it else None

        return t.rewritten(term, change)

    def _is_redeclared(self, link: WorkMember) -> bool:
        """Whether a given symbol has been read as another kind of value, which may be a misreading of prose."""
        given = self.problem.givens.declarations
        names = link.names | (link.before.names if link.before else frozenset())
        declared = ((terms.symbol_name(name), each) for name, each in terms.declarations_of(link.scope).items())
        return any(name in names and name in given and given[name].kind != each.kind for name, each in declared)

    def _may_carry(self, link: WorkMember) -> bool:
        """Whether it restates a derivative that was got wrong, in symbols that cannot be traced to the exercise."""
        term = self.roles.plain(link.term)
        is_again = any(each.head.is_derivative for each in self.mistaken) and link.head.is_derivative
        return link.before is link.head and is_again and term is not None and is_own(term)

    def _is_claimed(self, link: WorkMember) -> bool:
        """Whether it is offered as true of the exercise as set."""
        passage = link.passage
        if passage is None or passage.aside or link.head.passage is None or link.head.passage.cue in _NOT_CLAIMED:
            return False
        if (
            link.head.name
            and (role := self.roles.role_of(link.head.name))
            and not role.symbols & self.problem.variables
        ):
            return False  # it supposes something of a given symbol
        if not (passage.display or passage.cue == "claim" or link.before is not link.head or _is_worked_out(link)):
            return False
        return not (link.is_zero and link.head.has_derivative) and not supposes(self.work, self.roles, link)

    def _try_to_refute(self, link: WorkMember, step: Step) -> Step:
        """The step as `wrong` if values that meet what is given refute it, and otherwise as it is."""
        assert link.before and link.before.node and link.node
        sides, reason = link.equation(), messages.CHANGES_VALUE
        if sides is None:
            return self._try_shape_clash(link, step)
        is_differential = "d" in link.names | link.before.names  # or the size d, as a factor
        cast = self.roles.plainly(sides) if self.roles.knows(*sides) and not is_differential else None
        if cast is None or self.roles.has_factors(t.sub(*sides)):
            return step
        if not _is_worked_out(link) and (variables := self.problem.variables & t.sub(*cast).symbols):
            if not variables <= self.problem.answers.keys():
                return step
            cast, reason = self.roles.at_solution(cast), messages.DOES_NOT_FOLLOW.format(0)
        elif (
            link.before is link.head
            and not (link.head.is_label or link.head.is_derivative or link.head.has_conditional)
            and cast[0].symbols != cast[1].symbols
        ):
            return step  # as the equation of a boundary, it may be a condition
        counterexample = self.roles.counterexample(Claim(cast[0], cast[1]))
        if counterexample is None:
            return step
        found = terms.mended(link.scope, link.before.node, link.node) if reason == messages.CHANGES_VALUE else None
        step = replace(step, verdict="wrong", reason=reason, hint=None, counterexample=counterexample, repair=None)
        return replace(step, reason=found.reason, mistake=found.mistake, repair=found.repair) if found else step

    def _try_shape_clash(self, link: WorkMember, step: Step) -> Step:
        """The step as `wrong` if shapes that were all stated clash in it, and otherwise as it is."""
        assert link.before and link.before.node and link.node
        clash = terms.stated_clash(link.scope, link.before.node, link.node)
        if clash is None:
            return step
        found = terms.mended(link.scope, link.before.node, link.node)
        step = replace(step, verdict="wrong", reason=clash, hint=None, mistake="shape", repair=None)
        return replace(step, mistake=found.mistake, repair=found.repair) if found else step


def supposes(work: Work, roles: Roles, link: WorkMember) -> bool:
    """Whether the student has by then assumed something of the given symbols. Another formula may be right under it."""
    facts = ((roles.role_of(terms.symbol_name(name)), each) for name, each in terms.facts_of(link.scope).items())
    if any(role and role.op == "symbol" and each - GENERIC - role.facts for role, each in facts):
        return True
    return any(each.start < link.start for each in _suppositions(work, roles))


def is_in_a_case(work: Work, roles: Roles, link: WorkMember) -> bool:
    """Whether its own sentence supposes something, as "for lambda = 0, we get ..." does."""
    sentences = (each.passage.sentence for each in _suppositions(work, roles) if each.passage)
    return link.passage is not None and any(sentence is link.passage.sentence for sentence in sentences)


def _suppositions(work: Work, roles: Roles) -> Iterator[WorkMember]:
    for link in (each for each in work.links if each.step and each.step.verdict == "given"):
        role = roles.role_of(link.head.name) if link.head.name else None
        if role is not None:
            yield from [link] * role.symbols.isdisjoint(roles.problem.variables)
        elif link.passage and link.passage.cue in ("suppose", "case") and not link.is_zero:
            yield from [link] * (link.head.has_probability or roles.knows(*(link.equation() or ())))


def _is_worked_out(link: WorkMember) -> bool:
    """Whether its chain gives the value of a function or a derivative, or began as an identity: it holds everywhere."""
    head, member = link.head, link.before
    while member and not member.is_zero:
        member = member.before
    if member is not None:
        return False
    if head.continues is not None:
        return _is_worked_out(head.continues)
    opening = head.step.claim if head.step and head.is_verified else None
    is_identity = opening is not None and not opening.premises and not head.name
    return (
        is_identity
        or head.is_derivative
        or (head.has_derivative and not head.is_zero)
        or (head.is_label and head.name is None)
    )


def _as_slope(term: Term, variable: Term, *, is_slope: bool) -> Term | None:
    """The term in the variable's shape if it `is_slope` already, and otherwise its gradient. None if it has neither."""
    if is_slope:
        return shaped_like(term, variable)
    return slope(term, variable) if term.is_scalar and not term.indices else None


def _origin(link: WorkMember) -> int:
    """The line of the mistake that a link has or carries. Setting a mistaken line to zero carries its mistake."""
    assert link.step
    if link.step.verdict != "wrong" and link.step.follows is None and link.before:
        return _origin(link.before)
    return link.step.follows or link.step.line


def _carrying(step: Step, line: int) -> Step:
    return replace(step, follows=line, reason=messages.CARRIES.format(line))


def _with_verdict(step: Step, verdict: Verdict, reason: str, role: Role | None = None) -> Step:
    return replace(
        step,
        verdict=verdict,
        reason=reason,
        hint=None,
        mistake=None,
        fault=None,
        repair=None,
        counterexample=None,
        claim=None,
        role=role or step.role,
    )
