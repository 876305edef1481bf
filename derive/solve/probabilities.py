"""Gives the letter p to the softmax or the sigmoid in a derivative."""

from dataclasses import dataclass, field

from derive.algebra import terms as t
from derive.algebra.printing import term_latex
from derive.algebra.terms import Term
from derive.solve import scalars
from derive.solve.draft import Draft
from derive.solve.monomials import collected, diag, is_diag, multiplied_out, total

_TOTAL = t.symbol("total#", t.UNIT.shape)


@dataclass
class Probabilities:
    draft: Draft
    _softmax: tuple[Term, Term, Term] | None = None  # the exponentials, their total, and p
    _sigmoids: dict[Term, Term] = field(default_factory=dict)

    def _symbol(self, value: Term) -> Term:
        at = [t.position(index) for index in sorted(value.indices)]
        return t.symbol(self.draft.fresh("p", "q", r"\pi", "s"), value.shape, args=at)

    def name_softmax(self, objective: Term, moving: frozenset[str]) -> None:
        """If the objective has the total of a vector of exponentials under a logarithm or a fraction."""
        for part in t.subterms(objective):
            inner = part.args[0] if part.op == "inverse" or part.function == "log" else t.UNIT
            letters = t.factors(inner) if inner.is_scalar and inner.symbols & moving else []
            if (
                len(letters) == 2
                and t.transpose(letters[0]).op == "ones"
                and letters[1].function == "exp"
                and len(inner.indices) < 2
            ):
                self._softmax = letters[1], inner, self._symbol(letters[1])
                text = rf"\operatorname{{softmax}}({term_latex(letters[1].args[0])})"
                self.draft.define("Name the probabilities", self._softmax[2], t.divide(letters[1], inner), text)
                return

    def name_sigmoids(self, term: Term) -> None:
        """If the term has just one."""
        found = {part for part in t.subterms(term) if part.function == "sigmoid"}
        if len(found) == 1 and len((value := found.pop()).indices) < 2:
            self._sigmoids[value] = self.draft.define("Name the probabilities", self._symbol(value), value)

    def _with_total(self, term: Term) -> Term:
        if self._softmax is None:
            return term
        powers, whole, shares = self._softmax
        return t.rewritten(
            term,
            {
                whole: _TOTAL,
                t.mul(t.transpose(powers), t.ones(powers.shape)): _TOTAL,
                powers: t.mul(_TOTAL, shares),
            }.get,
        )

    def tidy(self, term: Term) -> Term:
        """Simplified entry by entry, and in terms of p if that removes the total."""
        short = scalars.simplified(self._with_total(term))
        return scalars.simplified(term) if _TOTAL.symbols <= short.symbols else short

    def named(self, term: Term) -> Term:
        """A sum of products, in terms of p."""
        term = t.rewritten(
            term,
            lambda part: (
                diag(self.named(part.args[0])) if is_diag(part) and self._sigmoids else self._sigmoids.get(part)
            ),
        )
        if self._softmax is None:
            return term
        short = total(
            scalars.grouped(collected(multiplied_out(self._with_total(term), _TOTAL.symbols), term.shape), term.shape),
            term.shape,
        )
        return term if _TOTAL.symbols <= short.symbols else short
