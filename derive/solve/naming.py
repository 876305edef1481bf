"""Letters for the sizes that were inferred and the matrices that are introduced, and the author's own spellings."""

import re
from collections.abc import Iterable, Mapping, Sequence

from derive.algebra import terms as t
from derive.algebra.facts import ENTRYWISE, strongest
from derive.algebra.printing import MEMBER, is_family, member_name, shown, term_latex
from derive.algebra.sizes import ONE, Size, Unifier, named, shape_latex
from derive.algebra.terms import Term
from derive.solve.monomials import is_diag, squared_root
from derive.syntax.printer import latex
from derive.syntax.spelling import BOLD
from derive.syntax.tree import Node, walk

_COUNTS = ("n", "N", "m")
_BELOW, _ABOVE = f"_{{{MEMBER}}}", f"^{{({MEMBER})}}"


def unused(wishes: Iterable[str], taken: frozenset[str]) -> str:
    """The first of `wishes` that is not taken, or else the first with a number below it."""
    first, *others = wishes
    candidates = (first, *others, *(f"{first}_{{{number}}}" for number in range(len(taken) + 1)))
    return next(name for name in candidates if name not in taken)


def listed(clauses: Sequence[str]) -> str:
    """The clauses as in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(clauses[:-1]), *clauses[-1:])))


def symbols(*roots: Term) -> list[Term]:
    """In order of appearance. A root of a matrix counts as that matrix, and `diag` as no symbol."""
    found = (squared_root(part) or part for part in t.subterms(*roots) if part.op == "symbol" and not is_diag(part))
    return list({part.name: part for part in found}.values())


def split_family(name: str) -> tuple[str, str]:
    """The letter, and the script that holds a member's index."""
    script = next((end for end in (_BELOW, _ABOVE) if name.endswith(end)), "")
    return name.removesuffix(script), script


def other_case(name: str) -> str:
    at = name.startswith("\\")
    return name[:at] + name[at].swapcase() + name[at + 1 :] if "{" not in name else name


def with_named_sizes(roots: Sequence[Term], variables: Sequence[Term], taken: frozenset[str]) -> list[Term]:
    """The first variable has d rows. The first other size is the number of samples, which a 1/N names."""
    parts = list(t.subterms(*roots))
    sizes = [part.index.size for part in parts if part.op in t.BINDERS] + [
        size for part in parts for size in part.shape
    ]
    placed = {name for size in sizes for name in size.names}
    counts = [part.name for part in parts if part.op == "symbol" and part.is_scalar and part.name in _COUNTS]
    counted = [name for part in parts if part.op == "size" for name in part.size.names] + counts
    counted = [name for name in counted if name not in placed and all(name not in each.symbols for each in variables)]
    free = (name for name in (*"dmpqrs", *(f"m_{{{at}}}" for at in range(1, len(sizes)))) if name not in taken)
    samples = iter(counted[:1] or ["n"] * ("n" not in taken))
    unifier = Unifier()
    for at, size in enumerate((*variables[0].shape, *sizes)):
        for name in size.names:
            if name[0] == "?" and name not in unifier.bound:
                unifier.bound[name] = named((next(samples, None) if at > 1 else None) or next(free))
    placed |= {name for size in unifier.bound.values() for name in size.names}
    as_sizes = {name: t.size(named(name)) for name in counts if name in placed}
    return [t.substituted(each, as_sizes) for each in t.resized([*roots, *variables], unifier.resolve)]


def spellings(nodes: Iterable[Node]) -> dict[str, str]:
    """The symbols that were written in bold, and never plainly."""
    names = [part for node in nodes for part in walk(node) if part.kind == "name"]
    scripted = {id(part.args[0]) for node in nodes for part in walk(node) if part.kind in ("sub", "sample")}
    plain = {part.text for part in names if not part.font and id(part) not in scripted}
    return {part.text: latex(part) for part in names if part.font in BOLD and part.text not in plain}


def respelt(term: Term, spelt: Mapping[str, str]) -> Term:
    def change(part: Term) -> Term | None:
        if part.op != "symbol" or is_diag(part):
            return None
        text, script = split_family(part.name)
        name = spelt.get(text) or re.sub(r"_\{(\w)\}$", r"_\1", text)
        name = re.sub(r"^\{(\\?\w+)\}\^", r"\1^", name)
        return t.symbol(name.removesuffix(script) + script, part.shape, part.facts, part.args)

    return t.rewritten(term, change)


def with_distinct_indices(term: Term, taken: frozenset[str], outer: frozenset[str] = frozenset()) -> Term:
    """With another letter for each sum that stands inside a sum over its own."""

    def change(part: Term) -> Term | None:
        if part.op not in t.BINDERS:
            return None
        index, body = part.index, part.args[0]
        if shown(index.name) in outer:
            index = t.Index(unused("jklmr", outer | part.symbols | taken - set("ijk")), index.size)
            body = t.substituted(body, {}, {part.index: t.basis(index)})
        return Term(part.op, part.shape, (with_distinct_indices(body, taken, outer | {shown(index.name)}),), index)

    return t.rewritten(term, change)


def space(rows: Size, columns: Size = ONE) -> str:
    """The LaTeX of the set of real arrays of this shape."""
    size = str(rows) if columns == ONE else shape_latex((rows, columns))
    return r"\mathbb{R}" + ("" if size == "1" else f"^{size}" if len(size) == 1 else f"^{{{size}}}")


def membership(symbol: Term, objective: Term) -> str:
    """The formula, between dollars, that declares the symbol's shape."""
    if not is_family(symbol):
        return rf"${term_latex(symbol)} \in {space(*symbol.shape)}$"
    rows, count = symbol.shape if symbol.is_matrix else symbol.shape[::-1]
    letters = (shown(part.name) for part in t.subterms(objective) if part.op == "sum" and part.index.size == count)
    return rf"${member_name(symbol.name, next(letters, 'i'))} \in {space(rows)}$"


def described(symbol: Term) -> list[str]:
    """A clause for each of the symbol's strongest facts, as in "$A$ is symmetric"."""
    name = member_name(symbol.name, "i")
    is_of_entries = not (symbol.is_scalar or is_family(symbol))
    clauses = []
    for fact in strongest(symbol.facts):
        subject = f"every entry of ${name}$" if fact in ENTRYWISE and is_of_entries else f"${name}$"
        verb = "has " if fact.endswith(("rank", "columns", "rows", "row", "norm", "determinant")) else "is "
        clauses.append(f"{subject} {verb * (fact != 'sums to one')}{fact}")
    return clauses


def stacks(roots: Sequence[Term], known: Mapping[str, tuple[str, bool]], taken: frozenset[str]) -> dict[str, Term]:
    """The array that stands for each family. One of vectors is held as columns, and stacked as rows by custom."""
    found: dict[str, Term] = {}
    for family in filter(is_family, symbols(*roots)):
        text = split_family(family.name)[0]
        in_use = taken.union(*(stack.symbols for stack in found.values()))
        name, as_rows = known.get(text) or (unused([other_case(text), *"XAZ"], in_use), True)
        if family.is_matrix:
            matrix = t.symbol(name, family.shape[::-1] if as_rows else family.shape)
            found[family.name] = t.transpose(matrix) if as_rows else matrix
        else:
            found[family.name] = t.symbol(text, family.shape, family.facts)
    return found


def stacking(family: str, stack: Term) -> str:
    """The sentence that introduces the array."""
    count = stack.shape[0] if stack.is_column else stack.shape[1]
    first, last = (member_name(family, position) for position in ("1", str(count)))
    if stack.op == "symbol" and stack.is_matrix:
        return rf"Write ${term_latex(stack)} = [{first}, \dots, {last}]$."
    if stack.is_matrix:
        first, last = (rf"({member})^\top" if "^" in member else rf"{member}^\top" for member in (first, last))
        stack = t.transpose(stack)
    rows = rf"\begin{{bmatrix}} {first} \\ \vdots \\ {last} \end{{bmatrix}}"
    return rf"Write ${term_latex(stack)} = {rows} \in {space(*stack.shape)}$."
