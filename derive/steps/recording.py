"""Gives each finding its place in the document and its evidence, in the form that users see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from derive import messages
from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.printing import member_name, shown, term_latex
from derive.algebra.sizes import ONE, Size, shape_latex
from derive.algebra.terms import Term
from derive.elaborate.claims import Statement
from derive.elaborate.reading import Clash
from derive.judge import numbers
from derive.judge.decide import Proved, Refuted, Sampled, smallest_counterexample
from derive.judge.numbers import Value
from derive.message import listed
from derive.read.document import Document, Span
from derive.resolve.hypotheses import HasShape, Hypothesis, relations_among
from derive.resolve.names import Name
from derive.resolve.scope import Scope
from derive.results import Citation, Counterexample, Grid, Step, SymbolInfo
from derive.steps.attempts import Attempt
from derive.steps.links import Finding
from derive.steps.source_edits import repair_of
from derive.syntax.printer import latex, relation_sign

_LONGEST_ASSUMPTION = 80
_NEAR = 400  # characters before a step in which its fault may lie


@dataclass(frozen=True, slots=True)
class _Evidence:
    """What a step shows of the attempt that decided it. The attempt itself is far larger."""

    statement: Statement | None
    claim: Claim | None = None
    cited: tuple[Hypothesis, ...] = ()
    assumed: tuple[str, ...] = ()  # by the reading
    described: tuple[str, ...] = ()  # what the claim takes its symbols and inverses to be
    rules: tuple[str, ...] = ()
    clash: Span | None = None
    counterexample: Counterexample | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """A finding and its place. `continues` and `carries` are positions among the entries."""

    span: Span
    formula: Span
    finding: Finding  # without its attempts
    statement: Statement | None
    continues: int | None  # the link before it
    carries: int | None  # the wrong step whose mistake it carries
    evidence: _Evidence


def entry_of(
    span: Span,
    formula: Span,
    finding: Finding,
    statement: Statement | None = None,
    continues: int | None = None,
    carries: int | None = None,
) -> Entry:
    """Keeps only what the step will show, so that a long document does not keep every reading that was tried."""
    evidence = _evidence(finding, finding.attempt) if finding.attempt else _Evidence(statement)
    return Entry(span, formula, replace(finding, attempt=None, failures=()), statement, continues, carries, evidence)


def _evidence(finding: Finding, attempt: Attempt) -> _Evidence:
    outcome, is_wrong = attempt.outcome, finding.verdict == "wrong"
    if not (finding.holds or is_wrong):
        return _Evidence(attempt.statement, attempt.claim)
    return _Evidence(
        attempt.statement,
        attempt.claim,
        cited=tuple(attempt.reading.cited),
        assumed=tuple(attempt.reading.assumes),
        described=_descriptions(attempt),
        rules=_rules(outcome),
        clash=outcome.span if isinstance(outcome, Clash) else None,
        counterexample=counterexample_of(outcome) if is_wrong and isinstance(outcome, Refuted) else None,
    )


def steps_of(document: Document, entries: Sequence[Entry], position: Mapping[int, int]) -> tuple[Step, ...]:
    """The steps in reading order, which `position` gives for each entry."""
    ordered = sorted(range(len(entries)), key=position.__getitem__)
    return tuple(_step(document, entries[at], entries, position) for at in ordered)


def _step(document: Document, entry: Entry, entries: Sequence[Entry], position: Mapping[int, int]) -> Step:
    finding, span = entry.finding, entry.span
    start, end = document.place(span.start), document.place(max(span.start, span.end - 1))
    evidence, fix = entry.evidence, finding.fix
    fault = fix.edit.at.span if fix else evidence.clash
    used = [says.step for says, _ in relations_among(evidence.cited)]
    follows = None if entry.carries is None else document.place(entries[entry.carries].span.start).line
    return Step(
        path=start.path,
        cell=start.cell,
        line=start.line,
        end_line=end.line,
        span=span,
        source=document.excerpt(span),
        role=finding.role,
        verdict=finding.verdict,
        reason=_reason(document, finding, evidence.statement, follows),
        hint=finding.hint,
        reading=_reading(evidence.statement, is_alone=finding.verdict == "wrong" and finding.role == "link"),
        assumes=_assumptions(document, evidence),
        rules=evidence.rules,
        follows=follows,
        mistake=finding.mistake,
        fault=fault if fault and span.start - _NEAR <= fault.start < fault.end <= span.end else None,
        repair=repair_of(document, fix) if fix else None,
        counterexample=evidence.counterexample,
        rests_on=tuple(dict.fromkeys(position[at] for at in (entry.continues, *used) if at is not None)),
        cites=_citations(document, evidence.cited),
        claim=evidence.claim,
    )


def _reason(document: Document, finding: Finding, statement: Statement | None, follows: int | None) -> str:
    if follows is not None and finding.verdict != "slip":
        return messages.CARRIES.format(follows)
    if statement and finding.role == "consequence" and statement.premises:
        line = document.place(statement.premises[0].span.start).line
        if finding.verdict == "wrong":
            return finding.reason.replace(messages.NOT_A_CONSEQUENCE, messages.DOES_NOT_FOLLOW.format(line))
        return messages.FOLLOWS_FROM.format(line) if finding.verdict == "proved" else finding.reason
    return finding.reason


def _citations(document: Document, cited: Sequence[Hypothesis]) -> tuple[Citation, ...]:
    places = (
        document.place(each.span.start) for each in sorted(cited, key=lambda each: each.time) if each.span.start >= 0
    )
    return tuple(dict.fromkeys(Citation(place.path, place.cell, place.line) for place in places))


def _reading(statement: Statement | None, *, is_alone: bool) -> str:
    """With `is_alone`, its premises only served to confirm a counterexample, and are left out."""
    if statement is None:
        return ""
    claim = f"{latex(statement.left)} {relation_sign(statement.sign)} {latex(statement.right)}"
    said = [says for says, _ in relations_among(statement.premises)]
    premises = r", \quad ".join(f"{latex(says.left)} {says.sign} {latex(says.right)}" for says in said)
    return rf"{premises} \implies {claim}" if premises and not is_alone else claim


def _rules(outcome: object) -> tuple[str, ...]:
    if not isinstance(outcome, Sampled):
        return outcome.rules if isinstance(outcome, Proved) else ()
    sizes = "; ".join(
        ", ".join(f"{_size_name(name)} = {size}" for name, size in tried) for tried in outcome.sizes[:6] if tried
    )
    agreed = (messages.AGREED_EXACTLY if outcome.exact else messages.AGREED_IN_BALLS).format(outcome.trials)
    return (agreed, messages.AT_SIZES.format(sizes)) if sizes else (agreed,)


def _size_name(name: str) -> str:
    return f"m_{{{name[1:]}}}" if name[0] == "?" else name


def _described(symbol: Term) -> list[str]:
    name = member_name(symbol.name, "i")
    return [] if "#" in name else [messages.HAS_FACT.format(name, fact) for fact in facts.strongest(symbol.facts)]


def _assumptions(document: Document, evidence: _Evidence) -> tuple[str, ...]:
    found = list(evidence.assumed)
    for says, hypothesis in relations_among(evidence.cited):
        line = document.place(max(hypothesis.span.start, 0)).line
        if says.is_stationarity and hypothesis.origin == "stated":
            found.append(messages.GRADIENT_IS_ZERO.format(line))
        elif hypothesis.origin in ("written", "suspect"):
            found.append(messages.ON_UNCHECKED_LINE.format(line))
        elif says.role != "definition" and hypothesis.origin == "stated":
            found.append(messages.ON_LINE.format(line))
    return tuple(dict.fromkeys([*found, *evidence.described]))


def _descriptions(attempt: Attempt) -> tuple[str, ...]:
    found: list[str] = []
    claim = attempt.claim
    guessed = attempt.elaborated.guessed if attempt.elaborated else {}
    for symbol in claim.symbols().values() if claim else ():
        found += _described(symbol)
        if (
            symbol.is_matrix
            and symbol.shape[0] == symbol.shape[1]
            and not symbol.facts
            and any(name.text == symbol.name for name in guessed)
        ):
            found.append(messages.HAS_FACT.format(symbol.name, "square"))
    return (*found, *(_existence(claim) if claim else ()))


def _existence(claim: Claim) -> list[str]:
    """An inverse that the author writes is assumed to exist."""
    inverted = dict.fromkeys(term.args[0] for term in t.subterms(*claim.terms) if term.op == "inverse")
    needed = [
        term
        for term in inverted
        if term.op != "size" and not (term.op == "symbol" and term.facts & {"invertible", "nonzero"})
    ]
    small = [
        term
        for term in needed
        if len(list(t.subterms(term))) < _LONGEST_ASSUMPTION and not any("#" in name for name in term.symbols)
    ]
    short = [
        messages.HAS_FACT.format(text, "nonzero" if term.is_scalar else "invertible")
        for term in small
        if len(text := term_latex(term)) <= _LONGEST_ASSUMPTION
    ]
    return short + [messages.INVERSES_EXIST] * (len(short) < len(needed))


def _grid(value: Value) -> Grid:
    return tuple(tuple(map(numbers.written, row)) for row in numbers.table(value))


def counterexample_of(refuted: Refuted) -> Counterexample:
    """The smallest one that is found, with each value under the name that the author would write."""
    trial, solved = smallest_counterexample(refuted)
    point, claim = trial.point, refuted.trials.claim
    values: dict[str, Grid] = {}
    for name in dict.fromkeys(
        name for term in t.subterms(*claim.terms) if term.op == "size" for name in term.size.names
    ):
        values[_size_name(name)] = ((str(point.sizes[name]),),)
    for (name, arguments), value in sorted(point.values.items(), key=lambda item: item[0]):
        if shown(name):
            values[_at_arguments(name, arguments)] = _grid(value)
    values.update({name: _grid(value) for name, value in solved.items()})
    values.update({shown(index.name): ((str(point.positions[index] + 1),),) for index in refuted.trials.indices})
    return Counterexample(values, _grid(trial.left), _grid(trial.right))


def _at_arguments(name: str, arguments: Sequence[Sequence[float]]) -> str:
    text, rest = (
        shown(name) + "'" * name.partition("#")[2].count("'"),
        [", ".join(f"{entry:.6g}" for entry in each) for each in arguments],
    )
    while r"\cdot" in text and rest:
        text = text.replace(r"\cdot", rest.pop(0), 1)
    return f"{text}({', '.join(rest)})" if rest else text


def shape_in_words(rows: Size | None, columns: Size | None) -> str:
    if columns == ONE:
        return messages.A_SCALAR if rows == ONE else messages.A_VECTOR_OF.format(rows) if rows else messages.A_VECTOR
    return messages.A_MATRIX_OF.format(shape_latex((rows, columns))) if rows and columns else messages.A_MATRIX


def symbols_of(scope: Scope) -> tuple[SymbolInfo, ...]:
    """How each declared or defined symbol is understood in a scope."""
    meanings: dict[str, list[str]] = {}
    declared: dict[Name, None] = {
        replace(says.name, bold=False): None
        for kind, stem in scope.store.by_stem
        if kind is HasShape
        for says, hypothesis in scope.said(HasShape, stem)
        if hypothesis.origin == "stated"
    }
    for name in declared:
        if shape := scope.shape(name):
            stated = facts.strongest(facts.closure(scope.facts(name)))
            meanings[name.text] = [shape_in_words(shape[0].rows, shape[0].columns), *stated]
    for stem in scope.store.definitions:
        for says, _ in list(scope.definitions(stem))[:1]:
            meanings.setdefault(latex(says.left), []).append(f"$= {latex(says.right)}$")
    return tuple(SymbolInfo(name, listed(parts)) for name, parts in meanings.items())
