"""Run one property under Hypothesis, and return what happened as a value."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, configuration
from hypothesis.strategies import SearchStrategy

from numeric.properties._subjects import Subject, as_function, other_conventions
from numeric.properties.strategies import Problem

DEFAULT_EXAMPLES = 50


@dataclass(frozen=True)
class Outcome:
    """`examples` counts the problems that passed before any failure; `counterexample` is the shrunk one."""

    name: str
    statement: str
    examples: int
    counterexample: Problem | None = None
    reason: str = ""

    @property
    def ok(self) -> bool:
        return self.counterexample is None

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        if self.ok:
            return f"{self.name}: holds on {self.examples} examples"
        return f"{self.name}: {self.statement}\nfails on {self.counterexample}\n{self.reason}"


@dataclass(frozen=True)
class Property:
    """`claim(subject, problem)` raises when it is false. `default` is the function of numeric that it describes."""

    name: str
    statement: str
    default: Subject = field(repr=False)
    problems: SearchStrategy[Problem] = field(repr=False)
    claim: Callable[[Subject, Problem], None] = field(repr=False)

    def __str__(self) -> str:
        return self.name

    def run(self, subject: Any = None, *, examples: int = DEFAULT_EXAMPLES, seed: int = 0) -> Outcome:
        """`subject` is a function or a scikit-learn estimator. An exception in it is a failure too.

        If it fails only by a convention, such as the bias first, the reason says so.
        """
        tested = _on_copies(self.default if subject is None else as_function(subject, self.default))
        outcome = self._search(tested, examples, seed)
        if outcome.counterexample is None:
            return outcome
        for conventions in other_conventions(self.default):
            converted = tested
            for convention in conventions:
                converted = convention.convert(converted)
            if self._holds(converted, outcome.counterexample) and self._search(converted, examples, seed, shrink=False):
                described = ", and with ".join(convention.description for convention in conventions)
                return replace(outcome, reason=f"{outcome.reason}\nthe function would pass with {described}")
        return outcome

    def _holds(self, tested: Subject, problem: Problem) -> bool:
        try:
            self.claim(tested, problem)
        except Exception:
            return False
        return True

    def _search(self, tested: Subject, examples: int, seed: int, *, shrink: bool = True) -> Outcome:
        passed = 0
        failure: tuple[Problem, Exception] | None = None

        @hypothesis.seed(seed)
        @_settings(examples, shrink)
        @hypothesis.given(self.problems)
        def attempt(problem: Problem) -> None:
            nonlocal passed, failure
            try:
                self.claim(tested, problem)
            except Exception as error:
                failure = problem, error  # Hypothesis replays the smallest one last
                raise
            passed += failure is None

        try:
            with _scratch_storage():
                attempt()
        except Exception:
            if failure is None:
                raise
        if failure is None:
            return Outcome(self.name, self.statement, passed)
        problem, error = failure
        reason = str(error) if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
        return Outcome(self.name, self.statement, passed, problem, reason)

    def check(self, subject: Any = None, *, examples: int = DEFAULT_EXAMPLES, seed: int = 0) -> None:
        """As `run`, for pytest: a failure raises AssertionError with the shrunk counterexample."""
        __tracebackhide__ = True
        outcome = self.run(subject, examples=examples, seed=seed)
        if not outcome.ok:
            raise AssertionError(str(outcome))


def _settings(examples: int, shrink: bool) -> hypothesis.settings:
    return hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(Phase.generate, Phase.shrink) if shrink else (Phase.generate,),
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )


def _on_copies(subject: Subject) -> Subject:
    """A subject that centres its arguments in place must not change the problem that it is judged on."""
    return lambda *arguments: subject(*(value.copy() if hasattr(value, "copy") else value for value in arguments))


@contextmanager
def _scratch_storage() -> Iterator[None]:
    """Even without a database, Hypothesis would leave a cache folder in the user's working directory."""
    home = configuration.storage_directory(intent_to_write=False).path
    with tempfile.TemporaryDirectory() as scratch:
        configuration.set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(home)
