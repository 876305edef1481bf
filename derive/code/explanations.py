"""Looks for the one edit of a formula after which it gives what some code gave."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from derive.algebra.sizes import Size
from derive.code.formulas import ComputableFormula, formula_of
from derive.code.functions import FormulaFunction, sizes_in
from derive.code.samples import Sample, written
from derive.errors import InputError
from derive.judge.arrays import Array
from derive.steps import terms
from derive.steps.edits import larger_edits, small_edits
from derive.steps.sites import scaled
from derive.syntax.printer import latex
from derive.syntax.tree import ZERO, Node, walk
from derive.text import unmarked

_MOST_EDITS = 150  # of each kind
_MOST_SCALARS = 4
_FACTORS = ("1/n", "n", "2/n", "1/(2n)", "n/(n-1)", "(n-1)/n")


@dataclass(frozen=True)
class Explanation:
    """`computes` is the edited formula, in LaTeX."""

    computes: str
    sentence: str


def explain(
    formula: ComputableFormula, results: Sequence[tuple[Sample, Array]], tolerance: float
) -> Explanation | None:
    """The first edit that gives every one of the results."""
    lent = _unnamed_sizes(formula)
    inputs = [
        sample.inputs | {letter: sample.inputs[key].shape[axis] for letter, (key, axis) in lent.items()}
        for sample, _ in results
    ]
    for node, sentence in _proposals(formula, [*written(sizes_in(formula.claim.left)), *lent]):
        with np.errstate(all="ignore"), suppress(InputError, TypeError, np.linalg.LinAlgError):  # it has no value
            values = map(FormulaFunction(formula_of(formula.scope, node)).at, inputs)
            if all(
                each.is_close(actual, tolerance, value) for (each, actual), value in zip(results, values, strict=True)
            ):
                used = (lent_letter for lent_letter in lent.items() if _node(lent_letter[0]) in walk(node))
                clauses = (
                    f", where {letter} is {formula.parameters[key].name}.shape[{axis}]" for letter, (key, axis) in used
                )
                return Explanation(latex(node), sentence + "".join(clauses))
    return None


def _unnamed_sizes(formula: ComputableFormula) -> dict[str, tuple[str, int]]:
    """A free letter for each size that has none, with a parameter and an axis that show it. Matrices come first."""
    places: dict[Size, tuple[str, int]] = {}
    for key, each in sorted(formula.parameters.items(), key=lambda item: -len(item[1].axes)):
        for axis, size in enumerate(each.axes):
            if size.is_open:
                places.setdefault(size, (key, axis))
    taken = {*formula.parameters, *sizes_in(*formula.claim.terms), *(part.text for part in walk(formula.unfolded))}
    return dict(zip((letter for letter in "ndmp" if letter not in taken), places.values(), strict=False))


def _proposals(formula: ComputableFormula, sizes: Sequence[str]) -> Iterator[tuple[Node, str]]:
    for text in ("2", "1/2", *(form.replace("n", name) for name in sizes for form in _FACTORS)):
        above, _, below = (part.strip("()") for part in text.partition("/"))
        factor = _node(rf"\frac{{{above}}}{{{below}}}" if below else above)
        yield scaled(factor, formula.node), f"the code computes this with {text} as a factor"
    scalars = [each.symbol.name for each in formula.parameters.values() if not each.axes]
    letters = [_node(name) for name in (*sizes, *scalars)[:_MOST_SCALARS]]
    for node in dict.fromkeys((formula.node, formula.unfolded)):
        source = [ZERO, node]  # the first stands for the other side, whose parts are left alone
        for edits in (small_edits(node, source, arrays=True), larger_edits(node, source, letters)):
            for edit in islice(edits, _MOST_EDITS):
                reason = unmarked(edit.reason, "`")
                yield edit.side, f"the code computes `{latex(edit.side)}` (if the code is right, {reason})"


def _node(text: str) -> Node:
    return terms.parsed(text)[0][1]
