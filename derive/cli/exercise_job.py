"""`derive check --exercise`: the verdicts, then how far the work gets, and never the answer."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from derive.cli.batch import FileOutcome, Job
from derive.grade import Assessment, Exercise, check_work
from derive.grade.misreading import allowing_for_misreading
from derive.read.document import Document
from derive.render.diagnostics import github
from derive.text import printable, unmarked

_STATUSES = {"correct": 0, "mistake": 1}


@dataclass(frozen=True)
class ExerciseJob(Job):
    output_format: str = "text"
    exercise: Exercise = field(kw_only=True)

    def outcome_of(self, document: Document, shown: str, on_progress: Callable[[int, int], None] | None) -> FileOutcome:
        found = allowing_for_misreading(check_work(self.exercise, document), document)
        result = found.result
        if self.autodiff or self.sympy:
            from derive.steps.cross_checks import cross_checked  # JAX is slow to import

            result = replace(
                result,
                steps=tuple(cross_checked(step, autodiff=self.autodiff, sympy=self.sympy) for step in result.steps),
            )
        status = 1 if result.counts["wrong"] else _STATUSES.get(found.outcome, 3)
        output = self._with_outcome(self.render(result), found)
        return FileOutcome(shown, output, None, status, result.counts, self.summary_of(result))

    def _with_outcome(self, rendered: str, found: Assessment) -> str:
        if self.output_format == "json":
            summary = [unmarked(line) for line in found.summary]
            return json.dumps(json.loads(rendered) | {"exercise": {"outcome": found.outcome, "summary": summary}})
        lines = [
            f"{self.exercise.title}: {found.outcome}",
            *(f"  {unmarked(line, '`')}" for line in found.summary),
        ]
        shown = map(printable, lines)
        return "\n".join([rendered, *(map(github.log_line, shown) if self.output_format == "github" else shown)])
