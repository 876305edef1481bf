"""Gives the members of a family one form, so that `\\sum_i x_i y_i` can be compared with `X^T y`."""

import re
from collections.abc import Sequence

from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.printing import term_latex
from derive.algebra.sizes import ONE, Size, Unifier, named
from derive.algebra.terms import Index, Term

_DOT = r"\cdot"
_SCRIPTS = re.compile(r"[_^]\{\(?\\cdot(?:,\\cdot)*\)?\}")
_MARKS = re.compile(r"\\(?:hat|tilde)\{((?:[^{}]|\{[^{}]*\})*)\}")
_LABELS = re.compile(r"[_^]\{[A-Za-z]{2,}\}|_\{\\[a-z]+\}$|\^\*|'")
_FIRST_OPEN = 900  # above the open sizes that a statement has of its own


def stem(name: str) -> str:
    """Without the marks that only say "estimated" or "optimal"."""
    return _LABELS.sub("", _MARKS.sub(r"\1", name))


def is_stacked(name: str) -> bool:
    """Whether it names the array that holds the members of a family, such as the x_i."""
    return _DOT in name


def letter(name: str) -> str:
    return _SCRIPTS.sub("", name)


def as_arrays(terms: Sequence[Term]) -> list[Term]:
    """The same terms, with each x_i a row or an entry of one array, and each probability a plain symbol."""
    parts = list(t.subterms(*terms))
    members = [part for part in parts if part.op == "symbol" and part.args]
    if not members:
        return list(terms)
    sizes = Unifier()
    sizes.count = _FIRST_OPEN
    free = {index.name: index for term in terms for index in term.indices}
    axes: dict[str, list[tuple[Size, Term]] | None] = {}
    for member in (each for each in members if is_stacked(each.name) and "#" not in each.name):
        places = [_place(arg, free, sizes) for arg in member.args]
        if not all(places) or len(places) + sum(size != ONE for size in member.shape) > 2:
            continue
        found = [(index.size, offset) for index, offset in filter(None, places)]
        first = axes.setdefault(member.name, found)
        if not first or not all(
            ours[1] == theirs[1] and sizes.unify(ours[0], theirs[0]) for ours, theirs in zip(first, found, strict=True)
        ):
            axes[member.name] = None

    def change(term: Term) -> Term | None:
        if term.op != "symbol" or not term.args:
            return None
        name, places = term.name, [_place(arg, free, sizes) for arg in term.args]
        if name[:2] in ("P#", "p#") and not term.indices:
            return t.symbol(f"P({name[2:]} {', '.join(map(term_latex, term.args))})", term.shape, term.facts)
        if is_stacked(name) and "#" not in name and all(arg.op in ("number", "zero") for arg in term.args):
            for arg in term.args:
                name = name.replace(_DOT, term_latex(arg), 1)
            return t.symbol(name, term.shape, term.facts)
        return _entry(term, [index for index, _ in filter(None, places)]) if axes.get(name) and all(places) else None

    return t.resized([t.rewritten(term, change) for term in terms], sizes.resolve)


def _place(arg: Term, free: dict[str, Index], sizes: Unifier) -> tuple[Index, Term] | None:
    """The index that a subscript is, and the number that is added to it."""
    offset = t.zero(arg.shape)
    if arg.op == "add" and len(arg.args) == 2 and arg.args[1].op == "number":
        arg, offset = arg.args
    if arg.op == "position":
        return arg.args[0].index, offset
    text = str(arg.size) if arg.op == "size" else ""
    if text not in tuple("ijkl") or arg.size != named(text):
        return None
    if text not in free:
        free[text] = Index(text, sizes.fresh())
    return free[text], offset


def _entry(member: Term, indices: Sequence[Index]) -> Term:
    width = indices[1].size if len(indices) == 2 else member.shape[member.is_row]
    array = t.symbol(member.name, (indices[0].size, width), member.facts & facts.ENTRYWISE)
    row = t.mul(t.transpose(t.basis(indices[0])), array)
    return t.mul(row, t.basis(indices[1])) if len(indices) == 2 else row if member.is_row else t.transpose(row)
