"""Looks for the one edit, on either side, after which a statement that fails holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice

from derive import messages
from derive.algebra import terms as t
from derive.algebra.printing import term_latex
from derive.algebra.terms import Term
from derive.budget import REPAIR_WORK
from derive.elaborate.claims import Statement
from derive.elaborate.reading import MOMENTS_USED, Choice, Clash
from derive.judge.constants import rational_entries
from derive.judge.decide import Refuted
from derive.judge.proof.readback import expanded
from derive.read.document import Span
from derive.resolve.names import is_call, letter, name_of, size_of, without_fonts
from derive.resolve.shaping import shaped
from derive.steps.attempts import Attempt
from derive.steps.edits import larger_edits, small_edits
from derive.steps.rounding import has_decimals, is_figure
from derive.steps.search import Search
from derive.steps.sites import Edit, negated
from derive.syntax.lexer import ParseError
from derive.syntax.parser import parse_latex
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bare, is_zero, parts_of, walk

OF_SHAPES = ("transpose", "order", "shape", "index")  # the mistakes that can make shapes clash
_HARMLESS = (Choice("custom", "symmetric"), Choice("custom", "positive"), MOMENTS_USED)  # to a step that holds
_NEAR_A_CLASH = 8  # characters
_MOST_EDITS, _MOST_EDITS_IN_DOUBT = 150, 48  # of one side; in doubt, the step may well be true
_MOST_RESHAPED, _READINGS_RESHAPED = 4, 6  # edits that end a clash, and the readings that each is given
_LARGEST_SIDE = 400  # nodes
_MOST_PLACES = 8
_LONGEST_TERM = 60  # characters of a term that is said to be missing


@dataclass(frozen=True)
class Fix:
    """An edit of the side `of`, and the attempt in which the statement then holds."""

    edit: Edit
    of: Node
    on_left: bool
    attempt: Attempt

    @property
    def is_trivial(self) -> bool:
        """Whether it only makes the two sides the same text, as any edit of `f(-x) = f(x)` would."""
        statement = self.attempt.statement
        return without_fonts(bare(statement.left)) == without_fonts(bare(statement.right))


def repair(
    search: Search, failures: Sequence[Attempt], *, left_too: bool, larger: bool, firm_only: bool = False
) -> Fix | None:
    """The first edit that holds under the reading of one of the `failures`, small ones before `larger` ones."""
    search.budget.left = max(search.budget.left, REPAIR_WORK)
    failures = [failure if failure.clash else _by_custom(search, failure) for failure in failures]
    for is_larger in (False, True)[: 1 + larger]:
        for rank, failure in enumerate(failures):
            for on_left in (False, True)[: 1 + left_too]:
                edits = (
                    edit
                    for edit in _edits(failure, on_left, is_larger)
                    if edit.firm or not firm_only or failure.clash or edit.mistake == "index"
                )
                is_close = (
                    not rank and not failure.reading.gaps and not failure.reading.folded and not failure.one_sided
                )
                most = _MOST_EDITS if larger or is_close else _MOST_EDITS_IN_DOUBT // (1 + rank + on_left)
                if fix := _first(search, failure, islice(edits, most), on_left):
                    return fix
    return None


def _edits(failure: Attempt, on_left: bool, is_larger: bool) -> Iterator[Edit]:
    statement, claim = failure.statement, failure.claim
    side, other = (statement.left, statement.right) if on_left else (statement.right, statement.left)
    if size_of(side) > _LARGEST_SIDE or (
        on_left and (name_of(side) or side.kind == "derivative" or is_call(side)) and not statement.premises
    ):
        return
    source = [other, *(node for says, _ in failure.relations for node in (says.left, says.right))]
    parts = list(t.subterms(*claim.terms)) if claim else []
    if not is_larger:
        if claim and not claim.left.symbols and _is_an_answer(statement.right) and not on_left:
            yield from _computed(failure)
        arrays = claim is None or any(not part.is_scalar for part in parts if part.op == "symbol")
        edits = small_edits(side, source, arrays=arrays)
        if claim and claim.relation != "=":  # an inverse would only hide the points where it fails
            edits = (edit for edit in edits if edit.mistake != "inverse")
        if clash := failure.clash:
            of_shapes = (edit for edit in edits if edit.mistake in OF_SHAPES and _may_mend(edit, clash, statement))
            edits = iter(sorted(of_shapes, key=lambda edit: _gap(edit.at.span, clash.span) > _NEAR_A_CLASH))
        yield from edits
        return
    written = {part.text for node in (side, *source) for part in walk(node)}
    scalars = [part.name for part in parts if part.op == "symbol" and part.is_scalar and part.name in written]
    sizes = [name for part in parts for size in part.shape for name in size.names if name[0] != "?"]
    yield from islice(
        larger_edits(side, source, [letter(text) for text in dict.fromkeys(scalars + sizes)][:4]), _MOST_EDITS - 3
    )
    if not on_left:
        yield from _computed(failure)


def _is_an_answer(side: Node) -> bool:
    """Whether its value is the repair to offer. Among numbers, some other edit often holds by chance."""
    return bare(side).kind == "matrix" or is_figure(side)


def edits_near(failure: Attempt, on_left: bool) -> Iterator[Edit]:
    """The small edits of one side, those beside its clash first."""
    return _edits(failure, on_left, is_larger=False)


def _may_mend(edit: Edit, clash: Clash, statement: Statement) -> bool:
    """A clash within one side is met before anything further on is read, and is not mended from the other side."""
    holding = (side.span for side in (statement.left, statement.right) if side.span.holds(clash.span))
    side = next(holding, None) if clash.is_internal else None
    at = edit.at.span
    return side is None or not at.end or (side.holds(at) and at.start <= clash.span.end + _NEAR_A_CLASH)


def _gap(one: Span, other: Span) -> int:
    return max(one.start - other.end, other.start - one.end)


def _computed(failure: Attempt) -> Iterator[Edit]:
    """Edits that are read off the difference of the sides: a wrong number or entry, or one term too few."""
    claim, side = failure.claim, failure.statement.right
    if claim is None or claim.relation != "=" or claim.premises:
        return
    values = None if claim.left.symbols or claim.right.symbols else rational_entries(claim.left)
    if values and side.kind == "matrix" and [len(row.args) for row in side.args] == [len(row) for row in values]:
        written = rational_entries(claim.right) or values
        cells = [(r, c) for r, row in enumerate(values) for c, value in enumerate(row) if value != written[r][c]]
        if len(cells) == 1 and (new := _parsed(_written_like(side, values[cells[0][0]][cells[0][1]]))):
            (r, c), rows = cells[0], list(side.args)
            rows[r] = rows[r].with_args(*rows[r].args[:c], new, *rows[r].args[c + 1 :])
            yield Edit(
                side.with_args(*rows),
                side.args[r].args[c],
                "other",
                messages.WRONG_ENTRY.format(r + 1, c + 1, latex(new)),
            )
        return
    if values and claim.left.is_scalar and has_decimals(side):
        if new := _parsed(text := _written_like(side, values[0][0])):
            yield Edit(new, side, "other", messages.WRONG_INDEX.format(latex(side), text))
        return
    whole = expanded(claim.left)
    gap = expanded(t.sub(claim.left, claim.right)) if values is None else None
    if gap is not None and gap.op != "add" and len(text := term_latex(gap)) < _LONGEST_TERM and (term := _parsed(text)):
        wider = term if is_zero(side) else Node("add", (*parts_of("add", side), term))
        yield Edit(
            wider,
            side,
            "missing-term",
            messages.MISSING_TERM.format(latex(negated(term) if term.kind == "neg" else term)),
        )
    if whole is not None and len(text := term_latex(whole)) < _LONGEST_TERM // 2 and (new := _parsed(text)):
        yield Edit(new, side, "other", messages.WRONG_INDEX.format(latex(side), text))


def _written_like(side: Node, number: Term) -> str:
    """A decimal is not mended by a fraction."""
    if not has_decimals(side):
        return term_latex(number)
    value = number.value
    return f"{Decimal(value.numerator) / value.denominator:.{_MOST_PLACES}f}".rstrip("0").rstrip(".")


def _parsed(text: str) -> Node | None:
    try:
        return shaped(parse_latex(text))
    except ParseError:
        return None


def _by_custom(search: Search, failure: Attempt) -> Attempt:
    """The failure with the customs and the stated moments that were on offer. The right step may need them."""
    offers, taken = failure.reading.offers, failure.reading.taken
    more = {choice: "yes" for choice in _HARMLESS if choice in offers and choice not in taken}
    again = search.attempt(failure.statement, {**taken, **more}, screen_only=True) if more else failure
    return again if isinstance(again.outcome, Refuted) and not again.reading.doubts else failure


def _once_reshaped(search: Search, clashing: Attempt, edited: Attempt) -> Attempt:
    """The edited step under a further reading in which it holds, if any. A clash hides most of a step's choices."""
    holding = search.run(edited.statement, most=_READINGS_RESHAPED, start=clashing.reading.taken).holding
    still_clashes = holding and search.attempt(clashing.statement, holding.reading.taken, screen_only=True).clash
    return holding if holding and still_clashes else edited


def _first(search: Search, failure: Attempt, edits: Iterator[Edit], on_left: bool) -> Fix | None:
    statement, searches = failure.statement, _MOST_RESHAPED if failure.clash else 0

    def with_side(side: Node) -> Statement:
        return replace(statement, left=side) if on_left else replace(statement, right=side)

    for edit in edits:
        if search.is_exhausted:
            return None
        screened = search.attempt(with_side(edit.side), failure.reading.taken, screen_only=True)
        if screened.elaborated and not screened.holds and searches:
            searches -= 1
            screened = _once_reshaped(search, failure, screened)
        printed = _parsed(latex(edit.side)) if screened.holds else None
        if printed is None:
            continue
        attempt = search.attempt(with_side(printed), screened.reading.taken)  # as the author would be told to write it
        if attempt.holds and not attempt.reading.doubts and search.can_fail(attempt):
            fix = Fix(edit, statement.left if on_left else statement.right, on_left, search.plainest(attempt))
            if not (fix.is_trivial and edit.mistake == "other" and statement.premises):  # `u = u` concludes nothing
                return fix
    return None
