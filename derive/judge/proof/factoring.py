"""Factors scalar polynomials with FLINT, whose variables stand for our atoms."""

from flint import fmpq, fmpq_mpoly_ctx

from derive.judge.proof.alphabet import NormalProduct, Poly

_MOST_TERMS = 60
_HIGHEST_POWER = 30


def factored(poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """A constant and irreducible factors; or the polynomial whole, where it has sums or roots in it."""
    powers = [power for monomial in poly for power in monomial.atoms]
    has_sums = any(monomial.bound for monomial in poly)
    if has_sums or len(poly) > _MOST_TERMS or any(exponent not in range(_HIGHEST_POWER) for _, exponent in powers):
        return fmpq(1), [(poly, 1)]
    atoms = sorted({atom for atom, _ in powers})

    def exponents_of(monomial: NormalProduct) -> tuple[int, ...]:
        table = dict(monomial.atoms)
        return tuple(int(table.get(atom, 0)) for atom in atoms)

    def monomial_of(exponents: tuple[int, ...]) -> NormalProduct:
        return NormalProduct(
            (), tuple((atom, int(power)) for atom, power in zip(atoms, exponents, strict=True) if power)
        )

    ring = fmpq_mpoly_ctx.get(("a", len(atoms)))
    content, factors = ring.from_dict({exponents_of(monomial): value for monomial, value in poly.items()}).factor()
    return content, [
        ({monomial_of(exponents): value for exponents, value in factor.terms()}, int(multiplicity))
        for factor, multiplicity in factors
    ]
