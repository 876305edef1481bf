"""Builds one atom from each thing that TeX stacks: limits, fractions, roots, braces and matrices.

Each is accepted only if its parts are placed as TeX places them, centred or flush. What is left over stays as it is,
and makes its formula unreadable.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from derive.read.pdf.atoms import Atom, Role, UnreadableError, built, left_of, middle_of, right_of
from derive.read.pdf.formula import latex_of
from derive.read.pdf.matrices import with_matrices
from derive.read.pdf.rows import rows_of

_LONGEST_PART = 400  # atoms
_SLACK = 0.7  # points


def build_stacks(atoms: Sequence[Atom]) -> list[Atom]:
    return with_matrices(_with_bars(_with_limits(_without_frames(atoms))))


def _latex(atoms: Sequence[Atom]) -> str:
    return latex_of(with_matrices(_with_bars(atoms)))


def _build(
    template: str, runs: Sequence[Sequence[Atom]], parts: Sequence[Atom], like: Atom, role: Role = "other"
) -> Atom:
    """`template` has a `%s` for each of `runs`."""
    try:
        return built(template % tuple(map(_latex, runs)), parts, like, role)
    except UnreadableError as error:
        return built("", parts, like, role, str(error))


def _before(atoms: Sequence[Atom], at: int, test: Callable[[Atom], bool]) -> list[list[Atom]]:
    """The runs that end just before `at` and whose atoms all pass `test`, longest first."""
    run = list(takewhile(test, reversed(atoms[max(at - _LONGEST_PART, 0) : at])))[::-1]
    return [run[start:] for start in range(len(run))]


def _after(atoms: Sequence[Atom], at: int, test: Callable[[Atom], bool]) -> list[list[Atom]]:
    """The runs that start just after `at` and whose atoms all pass `test`, longest first."""
    run = list(takewhile(test, atoms[at + 1 : at + 1 + _LONGEST_PART]))
    return [run[:end] for end in range(len(run), 0, -1)]


def _centred_run(runs: Iterable[list[Atom]], middle: float) -> list[Atom]:
    """The first run that is one row about `middle`. An italic letter or a script leaves a little room at its right."""
    for run in runs:
        size = max(each.size for each in run)
        if -0.16 * size < middle_of(run) - middle < 0.1 * size and _is_one_row(run):
            return run
    return []


def _is_one_row(run: Sequence[Atom]) -> bool:
    return len(rows_of(with_matrices(_with_bars(run)))) == 1


def _without_frames(atoms: Sequence[Atom]) -> list[Atom]:
    """Without the rules of boxes and tables: the upright ones, and those that meet their ends."""
    uprights = [each for each in atoms if each.role == "rule" and each.top - each.bottom > each.right - each.left]

    def is_frame(rule: Atom) -> bool:
        return rule.top - rule.bottom > rule.right - rule.left or any(
            rule.left - 1 < each.middle < rule.right + 1
            and min(abs(rule.axis - each.top), abs(rule.axis - each.bottom)) < 1
            for each in uprights[:_LONGEST_PART]
        )

    return [each for each in atoms if each.role != "rule" or not is_frame(each)]


def _with_limits(given: Sequence[Atom]) -> list[Atom]:
    """What is written small under or over a sum, a word such as `min`, or a relation."""
    atoms, at = list(given), 0
    while at < len(atoms):
        base = atoms[at]
        if base.role in ("operator", "relation") or (
            base.role == "letter" and (base.is_text or base.style == "blackboard")
        ):
            start, lower = _lower_limit(atoms, at)
            upper = [] if base.role == "letter" else _label(atoms, at, is_over=True)
            if lower or upper:
                end, stem = at + 1 + len(lower), atoms[start : at + 1]
                start -= len(upper)
                atoms[start:end] = [_with_labels(stem, lower, upper, atoms[start:end])]
                at = start
        at += 1
    return atoms


def _label_runs(atoms: Sequence[Atom], at: int, *, is_over: bool) -> list[list[Atom]]:
    base = atoms[at]

    def distance(atom: Atom) -> float:
        return (atom.bottom - base.top if is_over else base.bottom - atom.top) / base.size

    def is_label(atom: Atom) -> bool:
        return (atom.size < 0.9 * base.size or atom.role == "operator") and -0.25 < distance(atom) < 1.3

    runs = (_before if is_over else _after)(atoms, at, is_label)
    return [run for run in runs if min(map(distance, run)) < 0.7 and abs(run[0].axis - base.axis) > 0.4 * base.size]


def _label(atoms: Sequence[Atom], at: int, *, is_over: bool) -> list[Atom]:
    return _centred_run(_label_runs(atoms, at, is_over=is_over), atoms[at].middle)


def _lower_limit(atoms: Sequence[Atom], at: int) -> tuple[int, list[Atom]]:
    """Where the sign or word that ends with `atoms[at]` starts, and the limit under it."""
    base = atoms[at]
    if base.role != "letter":
        return at, _label(atoms, at, is_over=False)
    if at + 1 < len(atoms) and atoms[at + 1].left < base.right - 0.2 * base.size and atoms[at + 1].size < base.size:
        runs = _label_runs(atoms, at, is_over=False)
        for word in _before(
            atoms, at + 1, lambda each: each.role == "letter" and each.style == base.style and each.axis == base.axis
        )[::-1]:
            if limit := _centred_run(runs, middle_of(word)):
                return at + 1 - len(word), limit
    return at, []


def _with_labels(stem: list[Atom], lower: list[Atom], upper: list[Atom], parts: list[Atom]) -> Atom:
    base = stem[-1]
    if base.role == "relation":
        template = (
            r"\overset{%s}{%s}"
            if not lower
            else r"\underset{%s}{%s}"
            if not upper
            else r"\overset{%s}{\underset{%s}{%s}}"
        )
        return _build(template, [*filter(None, (upper, lower)), stem], parts, base, "relation")
    template = "%s" + "_{%s}" * bool(lower) + "^{%s}" * bool(upper)
    return _build(template, [stem, *filter(None, (lower, upper))], parts, base, "operator")


def _with_bars(given: Sequence[Atom]) -> list[Atom]:
    """Everything that has a rule or a horizontal brace. The narrowest come first, since they are the innermost."""
    atoms = list(given)
    for bar in sorted(
        (each for each in atoms if each.role in ("rule", "brace")), key=lambda each: each.right - each.left
    ):
        at = next((at for at, each in enumerate(atoms) if each is bar), None)
        if at is not None and (found := (_build_at_brace if bar.role == "brace" else _build_at_bar)(atoms, at)):
            before, after, whole = found
            atoms[at - before : at + 1 + after] = whole
    return atoms


Replacement = tuple[int, int, list[Atom]]  # how many atoms before and after the bar give way, and to what


def _runs_along(atoms: Sequence[Atom], at: int, *, is_over: bool) -> list[list[Atom]]:
    """The runs that lie within the bar's width, on one side of it, and come close to it."""
    bar = atoms[at]

    def distance(atom: Atom) -> float:
        return atom.bottom - bar.axis if is_over else bar.axis - atom.top

    def is_spanned(atom: Atom) -> bool:
        return bar.left - _SLACK < atom.left and atom.right < bar.right + _SLACK and distance(atom) > -_SLACK

    runs = (_before if is_over else _after)(atoms, at, is_spanned)
    return [run for run in runs if min(map(distance, run)) < 1.1 * max(each.size for each in run)]


def _fills(run: Sequence[Atom], bar: Atom) -> bool:
    return bool(run) and (bar.right - bar.left) - (right_of(run) - left_of(run)) < 0.5 * max(each.size for each in run)


def _build_at_bar(atoms: Sequence[Atom], at: int) -> Replacement | None:
    bar = atoms[at]
    over, under = (_centred_run(_runs_along(atoms, at, is_over=side), bar.middle) for side in (True, False))
    sign = atoms[at - 1]
    if at and sign.role == "root" and abs(sign.right - bar.left) < _SLACK and abs(sign.top - bar.axis) < 1.5:
        return _root(atoms, at, under) if _fills(under, bar) else None
    if over and under and (_fills(over, bar) or _fills(under, bar)):
        like = replace(bar, size=max(each.size for each in (over[0], under[0])))
        whole = _build(r"\frac{%s}{%s}", [over, under], [*over, bar, *under], like)
        return len(over), len(under), [replace(whole, left=whole.left - 1.2, right=whole.right + 1.2)]  # TeX pads it
    if _fills(under, bar):
        return 0, len(under), [_build(r"\overline{%s}", [under], [bar, *under], under[0])]
    if _fills(over, bar):
        is_prose = sum(each.is_text and each.role == "letter" for each in over) > 1 or len(over) > 3
        return len(over), 0, over if is_prose else [_build(r"\underline{%s}", [over], [*over, bar], over[0])]
    return None


def _root(atoms: Sequence[Atom], at: int, under: list[Atom]) -> Replacement:
    sign = atoms[at - 1]

    def is_index(atom: Atom) -> bool:
        is_inside = atom.right > sign.left + 0.15 * (sign.right - sign.left) and atom.left < sign.right
        return is_inside and sign.bottom < atom.bottom < sign.top and atom.size < 0.8 * sign.size

    index = next(iter(_before(atoms, at - 1, is_index)), [])
    template, runs = (r"\sqrt[%s]{%s}", [index, under]) if index else (r"\sqrt{%s}", [under])
    like = replace(under[0], size=max(each.size for each in under))
    return 1 + len(index), len(under), [_build(template, runs, [*index, sign, atoms[at], *under], like)]


def _build_at_brace(atoms: Sequence[Atom], at: int) -> Replacement | None:
    brace = atoms[at]
    is_under = brace.text == "⏟"
    atoms = [*atoms[:at], replace(brace, axis=(brace.top + brace.bottom) / 2), *atoms[at + 1 :]]
    body, label = (
        _centred_run(_runs_along(atoms, at, is_over=is_under), brace.middle),
        _label(atoms, at, is_over=not is_under),
    )
    if not body:
        return None
    template = (r"\underbrace{%s}" if is_under else r"\overbrace{%s}") + ("_{%s}" if is_under else "^{%s}") * bool(
        label
    )
    whole = _build(template, [body, *filter(None, [label])], [*body, brace, *label], body[0])
    return (len(body), len(label), [whole]) if is_under else (len(label), len(body), [whole])
