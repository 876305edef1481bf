"""Reads a formula, with what is given, into a term whose every part can be computed."""

import re
from dataclasses import dataclass

from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.printing import is_family, member_name, shown
from derive.algebra.sizes import ONE, Size
from derive.algebra.terms import Term
from derive.code.gradients import carried_out
from derive.code.naming import key_of, python_name
from derive.errors import InputError
from derive.read import read_text
from derive.solve.given import given_markdown, inert
from derive.steps import analyse, terms
from derive.syntax.tree import Node
from derive.text import unmarked

_LONGEST_INPUT = 4000
_NO_ARGUMENT = re.compile(r"#|/|\\frac")  # in the name of an unknown part, or of the root of a matrix


@dataclass(frozen=True)
class Parameter:
    """`symbol` is one occurrence of it. A family such as x_i is one array, whose first axes are its indices."""

    name: str
    symbol: Term
    axes: tuple[Size, ...]
    is_needed: bool  # false for one that is only declared, or that a derivative has removed


@dataclass(frozen=True)
class ComputableFormula:
    """The premises of `claim` are the relations that were given. `unfolded` is `node` with its definitions put in."""

    scope: terms.Scope
    node: Node
    unfolded: Node
    claim: Claim
    term: Term
    parameters: dict[str, Parameter]  # by the `key_of` their names

    def key(self, name: str) -> str:
        """The `key_of` an argument's name. The vectors x_i may also be passed as X."""
        key = key_of(name)
        family = None if key in self.parameters else self.parameters.get(key.lower())
        return key.lower() if family and family.symbol.args and len(family.axes) > 1 else key


def read_formula(latex: str, given: str) -> ComputableFormula:
    """Of `J(w) = ...`, the last side is taken. Raises InputError if it has no value that can be computed."""
    if max(len(latex), len(given)) > _LONGEST_INPUT:
        raise InputError(f"the formula and what is given may each have {_LONGEST_INPUT} characters at most")
    text = inert(latex.strip().strip("$"))
    members = terms.parsed(text) if text else []
    if not members or members[0][0] or any(sign not in ("=", ":=") for sign, _ in members[1:]):
        raise InputError("the formula must be one expression, with at most a name such as `J(w) =` before it")
    scope = analyse(read_text(given_markdown(given), syntax="markdown")).scope
    return formula_of(scope, members[-1][1])


def formula_of(scope: terms.Scope, node: Node) -> ComputableFormula:
    """Raises InputError if the node has no value that can be computed."""
    try:
        claim, unfolded = terms.computable(scope, node)
    except terms.NoTerm as error:
        raise InputError(f"the formula cannot be computed: {unmarked(str(error), '`')}") from None
    term = carried_out(claim.left)
    if term.indices:
        raise InputError(f"the formula has the free index `{shown(min(term.indices).name)}`: sum over it, or drop it")
    parameters: dict[str, Parameter] = {}
    for symbol in t.subterms(term, *claim.terms):
        is_needed = symbol.op == "symbol" and symbol.name in term.symbols
        if is_needed or (symbol.op == "symbol" and _is_array(symbol)):
            found = _parameter(symbol, is_needed)
            known = parameters.setdefault(key_of(found.name), found)
            if is_needed and (known.symbol.name, known.axes) != (symbol.name, found.axes):
                names = " and ".join(f"`{member_name(each.name, 'i')}`" for each in (known.symbol, symbol))
                raise InputError(f"{names} would both be the argument `{found.name}`, in two shapes or meanings")
    return ComputableFormula(scope, node, unfolded, claim, term, parameters)


def axes_of(term: Term) -> tuple[Size, ...]:
    """Those of its array in Python, where a vector has one and a scalar none."""
    return tuple(size for size in term.shape if size != ONE)


def _is_array(symbol: Term) -> bool:
    """Whether it is a plain symbol, or a member of a family at indices that are distinct and run from 1."""
    is_plain = all(arg.op == "position" and arg.args[0].op == "basis" for arg in symbol.args)
    is_named = not _NO_ARGUMENT.search(symbol.name) and (is_family(symbol) or not symbol.args)
    return is_plain and is_named and len(symbol.indices) == len(symbol.args)


def _parameter(symbol: Term, is_needed: bool) -> Parameter:
    if not _is_array(symbol):
        name = member_name(shown(symbol.name), "i")
        why = "is not taken at the plain index of a sum from 1" if is_family(symbol) else "has no known value"
        raise InputError(f"the formula cannot be computed: `{name}` {why}")
    axes = (*(arg.args[0].index.size for arg in symbol.args), *axes_of(symbol))
    return Parameter(python_name(symbol.name), symbol, axes, is_needed)
