"""Checks a submission with the exercise's givens in force, and settles the roles of its symbols."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from derive.grade.checking import rejudging
from derive.grade.checking.assumptions import learn_factorisations, steps_assuming_more
from derive.grade.checking.symbol_roles import Roles
from derive.grade.exercise import givens
from derive.grade.exercise.file import Exercise
from derive.grade.exercise.givens import Dialect
from derive.grade.exercise.problem import Minimiser
from derive.grade.formulas.arrays import stem
from derive.grade.formulas.members import WorkMember, checked
from derive.grade.formulas.notation import Notation
from derive.grade.goals.kinds import starts
from derive.grade.goals.progress import Survey
from derive.read.document import Block, Boundary, Directive, Document, Formula, Heading, Prose, Token
from derive.syntax.tree import walk


class WorkChecker:
    """Checks one submission. Each `survey` does so afresh, under one view of what the student defines or supposes."""

    def __init__(self, exercise: Exercise, document: Document) -> None:
        self._exercise, self._given = exercise, exercise.problem.givens
        # A student's `derive:` comments are invisible on paper, so they must neither hide a step nor excuse one.
        visible = tuple(
            map(_without_section_break, (block for block in document.blocks if not isinstance(block, Directive)))
        )
        self._written, self._document = document, replace(document, blocks=visible)
        self._notation = Notation(visible)
        problem = exercise.problem
        fixed = {name for name in self._given.subjects - self._given.defined if stem(name) not in problem.variables}
        fixed -= problem.answers.keys()
        self._suppositions = [value for name, value in self._notation.definitions.items() if name in fixed]
        self._models = [value for value in self._suppositions if _is_model(value, self._given.subjects)]
        if self._models:
            self._notation = Notation(_without(self._document, self._models).blocks)
        self._dialect = Dialect()
        if givens.may_differ(self._given, self._notation):
            roles = _roles(exercise, self._notation.members)
            self._dialect = Dialect(roles.letters(), tuple(roles.sizes))
        self._squared = givens.squared(self._given, self._notation, self._dialect.letters).keys()
        self.restated = givens.restated(self._given, self._notation)

    @property
    def has_suppositions(self) -> bool:
        return bool(self._suppositions or self._squared)

    def poses_another_problem(self, survey: Survey) -> bool:
        """Whether the student's `J = ...` was not found to be the J that was set, and is no attempt to expand that."""
        values = (value for value in self.restated.values() if not _looks_derived(value))
        # In several parts, a miscopied objective is one mistake, and the rest earns follow-through credit.
        is_set = (
            value
            for value in values
            if survey.is_one_goal or (value.head.name and value.passage and value.passage.cue == "define")
        )
        starts = {value.start for value in is_set}
        links = (link for link in survey.work.links if link.start in starts)
        return any(link.step and link.step.verdict not in ("proved", "tested", "given") for link in links)

    def survey(self, *, restating: bool, supposing: bool = True) -> Survey:
        """The checked work, with the roles of its symbols and the steps that assume more than is given.

        With `restating`, the student's own `J = ...` stands. Without, it is a claim about the J that was set. Without
        `supposing`, `W = diag(w)` or "X is square" is passed over, to see whether the work needs them.
        """
        prelude = givens.prelude(
            self._given, self._notation, self._dialect, self.restated if restating else (), squaring=supposing
        )
        read = _without(self._document, self._models if supposing else self._suppositions)
        read = read if supposing else _without_mentions(read, self._squared)
        letters = self._dialect.letters
        kept = frozenset(letters.get(name, name) for name in self._exercise.problem.symbols)
        kept |= {name for name in self._given.sizes if not self._notation.introduces(name)}
        work = checked(
            self._written,
            (*prelude, *(_with_definition_signs(block, self._suppositions) for block in read.blocks)),
            kept,
        )
        roles = _roles(self._exercise, work.members)
        special = learn_factorisations(work, roles)
        rejudging.rejudge_steps(work, roles, has_parts=len(self._exercise.goals) > 1)
        targets = (goal.target for goal in self._exercise.goals)
        solutions = [{each.variable.name: each.answer} for each in targets if isinstance(each, Minimiser)]
        return Survey(
            work, roles, frozenset(steps_assuming_more(work, roles, special, solutions)), len(self._exercise.goals) == 1
        )


def _without_section_break(block: Block) -> Block:
    """A heading or a boundary as the end of a paragraph, so that later parts keep the hypotheses of earlier ones."""
    return Prose(".\n\n", block.span) if isinstance(block, Heading | Boundary) else block


def _is_model(value: WorkMember, given: Collection[str]) -> bool:
    """Whether the value has a new term added, as in `y = X a + e`. That is true of every y for some e."""
    node = value.node
    terms = node.args if node and node.kind == "add" else ()
    return any(term.kind == "name" and term.text not in given and term.text != "I" for term in terms)


def _without(document: Document, values: Sequence[WorkMember]) -> Document:
    """Without the formulas that are nothing but one of these equations."""

    def is_passed_over(block: Block) -> bool:
        is_among = any(block.span.start <= each.start < block.span.end for each in values)
        return is_among and isinstance(block, Formula) and [token.text for token in block.tokens].count("=") == 1

    return replace(document, blocks=tuple(block for block in document.blocks if not is_passed_over(block)))


def _without_mentions(document: Document, names: Collection[str]) -> Document:
    """Without the formulas that are just one of these names, so that the prose says nothing of them."""
    blocks = (
        Prose("that", block.span)
        if isinstance(block, Formula) and "".join(token.text for token in block.tokens) in names
        else block
        for block in document.blocks
    )
    return replace(document, blocks=tuple(blocks))


def _with_definition_signs(block: Block, values: Sequence[WorkMember]) -> Block:
    """With `:=` before each of these values, since `X = QR` is the student's to say, and no claim."""
    if not isinstance(block, Formula):
        return block
    tokens = list(block.tokens)
    for value in (each for each in values if each.sign == "=" and block.span.start <= each.start < block.span.end):
        signs = [at for at, token in enumerate(tokens) if token.text == "=" and token.start < value.start]
        if signs:
            tokens.insert(signs[-1], Token(":", tokens[signs[-1]].start, tokens[signs[-1]].start))
    return replace(block, tokens=tuple(tokens))


def _looks_derived(value: WorkMember) -> bool:
    """Whether the value has its brackets multiplied out. Such a J is a claim about the one that was set."""
    node = value.node
    return node is not None and any(part.kind == "add" and len(part.args) > 2 for part in walk(node))


def _roles(exercise: Exercise, members: Sequence[WorkMember]) -> Roles:
    """The roles under which some member is what the exercise starts from."""
    roles = Roles(exercise.problem)
    for test in (test for goal in exercise.goals for test in starts(goal.target, roles)):
        if exercise.problem.symbols.keys() <= {name for role in roles.known.values() for name in role.symbols}:
            break
        for member in members:
            if not (member.is_label or member.has_conditional) and roles.learn(member.term, test):
                break
    return roles
