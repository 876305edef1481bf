"""Reviews the stage of each goal. Where there is evidence neither for credit nor against it, a person must decide.

| Stage that a goal's own logic found | Becomes                                                              |
|-------------------------------------|----------------------------------------------------------------------|
| asserted                            | reached, if verified work leads to it; unrecognised, if some may     |
| begun, missed                       | unrecognised, if the part has work that we could not place           |
| carried                             | missed, if nothing in the part is sound and its mistake is no slip   |
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.algebra.calculus import NOT_POLYNOMIAL, degree
from derive.grade.exercise.problem import Gradient, Identity, Minimiser, Quantities, Target, Value
from derive.grade.formulas.arrays import stem
from derive.grade.formulas.comparisons import skeleton
from derive.grade.formulas.members import EQUALS, WorkMember
from derive.grade.goals.progress import Progress, Stage, Survey
from derive.grade.scoring.parts import Parts

_NAMES_A_RULE = re.compile(
    r"\brule\b|règle|term by term|terme à terme|linearit|linéarit|zero|vanish|annul", re.IGNORECASE
)


def review_stages(
    targets: Sequence[Target], progress: Sequence[Progress], survey: Survey, parts: Parts
) -> list[Progress]:
    """`progress`, with each stage changed as the table above says, in the light of the whole submission."""
    evidence = _Evidence(targets, progress, survey, parts)
    for at, found in enumerate(progress):
        stage = evidence.stage(at)
        end = found.end or (evidence.own(at)[-1] if stage == "carried" else None)
        evidence.progress[at] = replace(found, stage=stage, end=end)
    return evidence.progress


class _Evidence:
    def __init__(self, targets: Sequence[Target], progress: Sequence[Progress], survey: Survey, parts: Parts) -> None:
        self.targets, self.progress, self.survey, self.parts = targets, list(progress), survey, parts
        self.links = [link for link in survey.work.links if not self._restates(link)]
        self.results = {member.head for found in progress for member in found.results}
        self.has_working = any(self._is_working(link) for link in self.links)

    def own(self, at: int) -> list[WorkMember]:
        return [link for link in self.links if at in self.parts.of(link)]

    def stage(self, at: int) -> Stage:
        found, own = self.progress[at], self.own(at)
        if found.rival:
            return found.stage
        if len(self.targets) > 1 and not self.has_working and found.stage in ("reached", "thin", "asserted"):
            return "thin" if self._names_a_rule(found) else "asserted"
        if found.stage == "reached" and not own and len(self.targets) > 1:
            return "unrecognised"  # it follows from what stands under another label, but was not answered
        if found.stage == "carried" and not own:  # what looked like its result is another part's
            return self._stage_without_result(at, Progress("missed"), own)
        if found.stage == "carried":
            return "carried" if self._deserves_follow_through(at, own) else "missed"
        if found.stage == "asserted" or (found.stage == "thin" and len(self.targets) > 1):
            return self._stage_of_bare_result(at, found, own)
        if found.stage in ("begun", "missed"):
            return self._stage_without_result(at, found, own)
        return found.stage

    def _restates(self, link: WorkMember) -> bool:
        """Whether the link only copies out a definition."""
        sides = link.equation() if link.before is link.head and link.head.is_label else None
        return sides is not None and skeleton(sides[0]) == skeleton(sides[1]) and _is_verified_or_slip(link)

    def _is_working(self, link: WorkMember) -> bool:
        """Whether the link is more than the bare statement of a result."""
        is_bare = (
            link.head in self.results
            and link.before is link.head
            and (link.after is None or link.after.sign not in EQUALS)
        )
        return link.sign in EQUALS and link.step is not None and link.step.verdict != "given" and not is_bare

    def _names_a_rule(self, found: Progress) -> bool:
        passage = found.end.head.passage if found.end else None
        return passage is not None and bool(_NAMES_A_RULE.search(passage.lead.rpartition("\n")[2]))

    def _deserves_follow_through(self, at: int, own: Sequence[WorkMember]) -> bool:
        """Whether the part has a verified step, or its first mistake is a small one from which the work goes on."""
        steps = [link.step for link in own if link.step]
        if any(map(_is_verified_or_slip, own)):
            return True
        wrong = next((step for step in steps if step.verdict == "wrong"), None)
        if wrong is None:  # it only states what an earlier part's mistake led to
            return any(each.stage == "carried" for each in self.progress[:at])
        goes_on = any(step.follows == wrong.line for step in self.survey.work.result.steps)
        goes_on = goes_on or sum(not link.is_zero for link in own) > 1
        return wrong.repair is not None and wrong.mistake not in (None, "other", "shape") and goes_on

    def _stage_of_bare_result(self, at: int, found: Progress, own: Sequence[WorkMember]) -> Stage:
        """The stage of a result that its own chain does not lead to, by the work that stands near it."""
        target, end = self.targets[at], found.end
        assert end is not None
        used = end.step.rests_on if end.step else ()
        near = [link for link in self.links if link in own or link.index in used or not self.parts.of(link)]
        if isinstance(target, Value) and target.expression.has_derivative and not target.is_shown:
            near += [link for link in self.links if link.head.has_derivative and link not in near]
        results = {each.head for each in found.results}
        is_expanded = isinstance(target, Quantities) and not target.has_cancelling_terms
        working = [
            link
            for link in near
            if _is_verified_or_slip(link)
            and (
                link.head not in results
                or (is_expanded and not link.head.name)
                or (isinstance(target, Gradient) and len(self.targets) > 1 and self._is_working(link))
            )
        ]
        if isinstance(target, Identity) or (isinstance(target, Value) and target.is_shown):
            working = [link for link in working if link.head not in self.results]
        leading = [link for link in working if link.start <= end.start and self.survey.is_sound(link)]
        is_tied = found.is_tied or self.parts.is_labelled_as(end, at)
        if leading and is_tied and self._may_lead(target, leading):
            return "reached"
        is_among_others = (
            len(self.targets) > 1
            and not isinstance(target, Identity)
            and not (isinstance(target, Value) and target.is_shown)
        )
        if is_among_others and found.is_tied and self._is_one_step(at, found):
            return "reached"
        if (is_among_others and (found.is_tied or own)) or (len(self.targets) > 1 and not found.is_tied):
            return "thin"
        return "unrecognised" if any(link not in found.idle for link in working if link in own) else found.stage

    def _may_lead(self, target: Target, leading: Sequence[WorkMember]) -> bool:
        """Whether that work is about what the goal is about. The other kinds of goal know their own routes."""
        if isinstance(target, Quantities):
            return not target.has_cancelling_terms and any(
                not (link.names | link.head.names).isdisjoint(target.variables) or link.head.is_derivative
                for link in leading
            )
        if isinstance(target, Value):
            return any(
                link.head.has_moment
                or link.head.has_derivative
                or not (link.names | link.head.names).isdisjoint(target.named)
                or not self.survey.roles.problem.variables.isdisjoint(map(stem, link.names | link.head.names))
                for link in leading
            )
        if isinstance(target, Identity) and len(self.targets) > 1:  # a lemma that is itself worked, in the goal's shape
            lemmas = (
                self.survey.reading(link)
                for link in leading
                if link.before is not link.head
                and (
                    link.names.isdisjoint(target.definitions)
                    or (link.before and link.before.names.isdisjoint(target.definitions))
                )
            )
            return any(term is not None and term.shape == target.left.shape for term in lemmas)
        if isinstance(target, Gradient) and len(self.targets) > 1:
            return any(link.head.has_derivative or link.head.is_label for link in leading)
        return False

    def _is_one_step(self, at: int, found: Progress) -> bool:
        """One application of a standard rule, in a submission that shows its working elsewhere."""
        target = self.targets[at]
        if isinstance(target, Gradient):
            return degree(target.objective, target.variable.symbols) < NOT_POLYNOMIAL or self._names_a_rule(found)
        is_prepared = any(each.stage in ("reached", "carried") for each in self.progress[:at])
        if isinstance(target, Value):
            return is_prepared and (target.expression.has_derivative or self._names_a_rule(found))
        return isinstance(target, Minimiser) and is_prepared and self._names_a_rule(found)

    def _stage_without_result(self, at: int, found: Progress, own: Sequence[WorkMember]) -> Stage:
        """The stage of a part whose result was not found. It is surely absent only if the whole part was read."""
        roles = self.survey.roles
        if any(link.step and link.step.verdict == "wrong" for link in own):
            if len(self.targets) == 1 or not any(map(_is_verified_or_slip, own)):
                return found.stage
            ends_in_it = self.survey.is_mistaken(own[-1]) and self.parts.is_labelled_as(own[-1], at)
            return "carried" if ends_in_it else "unrecognised"
        is_attempted = any(link in found.members and self.parts.is_labelled_as(link, at) for link in own)
        if len(self.targets) > 1 and not is_attempted and all(self.parts.using(link) - {at} for link in own):
            return "unrecognised" if self._may_have_unread_work(at) else "missed"  # the rest is for other parts
        strays = [link for link in own if not self.parts.using(link) and link.sign in EQUALS]
        if found.stage == "begun":
            is_read = all(link.term is not None and roles.knows(link.term) for link in strays)
            is_told_by_value = len(self.targets) == 1 and not isinstance(self.targets[at], Value | Identity)
            return "begun" if is_read and is_told_by_value else "unrecognised"
        return "unrecognised" if strays or self._may_have_unread_work(at) else "missed"

    def _may_have_unread_work(self, at: int) -> bool:
        """Whether the part has an argument in words, or a formula that stands alone under its label."""
        alone = (chain[0] for chain in self.survey.work.chains if len(chain) == 1)
        return self.parts.has_words(at) or any(self.parts.is_labelled_as(each, at) for each in alone)


def _is_verified_or_slip(link: WorkMember) -> bool:
    return link.step is not None and link.step.verdict in ("proved", "tested", "slip")
