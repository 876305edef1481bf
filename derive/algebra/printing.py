"""Terms as LaTeX, written as a person would write them."""

import re
from fractions import Fraction
from typing import assert_never

from derive.algebra import terms as t
from derive.algebra.functions import FUNCTIONS
from derive.algebra.sizes import NONE, ONE
from derive.algebra.terms import Term

BOUND = "#"  # after it comes what keeps a bound name distinct
MEMBER = r"\cdot"  # in the name of a family, it stands where a member has its index

_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|bm)\{(\\?[A-Za-z]+)\}")
_OPERATORS = {"trace": r"\operatorname{tr}", "det": r"\det", "vec": r"\operatorname{vec}"}


def shown(name: str) -> str:
    return name.partition(BOUND)[0]


def is_family(term: Term) -> bool:
    return term.op == "symbol" and MEMBER in term.name


def member_name(family: str, position: str) -> str:
    return family.replace(f"{{{MEMBER}}}", _script(position)).replace(MEMBER, position)


def term_latex(term: Term) -> str:
    args = term.args
    match term.op:
        case "number":
            value = abs(term.value)
            digits = str(value) if value.denominator == 1 else _fraction(value.numerator, value.denominator)
            return "-" + digits if term.value < 0 else digits
        case "pi":
            return r"\pi"
        case "size":
            return str(term.size)
        case "symbol":
            name = shown(term.name) + "'" * len(term.symbol.by)
            if all(arg.op in ("basis", "select", "position") for arg in args):
                return _subscripted(name, [_position(arg) for arg in args])
            return name + _bracketed(", ".join(map(term_latex, args)))
        case "position":
            return _position(term)
        case "zero":
            return "0"
        case "eye":
            return "I"
        case "ones":
            return r"\mathbf{1}"
        case "basis":
            return _subscripted("e", [_position(term)])
        case "select":
            last = term.size.plus(term.shape[1])
            return f"e_{{{last}}}" if term.shape[1] == ONE else f"I_{{:, {term.size.plus(ONE)}:{last}}}"
        case "add":
            first, *rest = (_bracketed(term_latex(arg)) if arg.op == "add" else term_latex(arg) for arg in args)
            return first + "".join(f" - {part[1:]}" if part[0] == "-" else f" + {part}" for part in rest)
        case "mul":
            return _product(term)
        case "transpose":
            return _raised(args[0], r"\top")
        case "inverse":
            return _fraction(1, term_latex(args[0])) if term.is_scalar else _raised(args[0], "{-1}")
        case "pinv":
            return _raised(args[0], "+")
        case "power":
            return _power(*args)
        case "trace" | "det" | "vec":
            normed = _normed(term) if term.op == "trace" else None
            return _norm(normed) + "^2" if normed else _OPERATORS[term.op] + _bracketed(term_latex(args[0]))
        case "map":
            return _applied(term.function, term_latex(args[0]))
        case "hadamard" | "kron":
            sign = r" \odot " if term.op == "hadamard" else r" \otimes "
            return sign.join(map(_operand, args))
        case "block":
            rows = r" \\ ".join(" & ".join(map(term_latex, row)) for row in t.block_rows(term))
            return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
        case "sum" | "prod":
            upper = "" if term.index.size.is_open else f"=1}}^{{{term.index.size}"
            return rf"\{term.op}_{{{shown(term.name)}{upper}}} {_factor(args[0])}"
        case "gradient" | "derivative":
            variable, point = term_latex(args[1]), term_latex(args[2])
            sign = rf"\nabla_{{{variable}}}" if term.op == "gradient" else rf"D_{{{variable}}}[{term_latex(args[3])}]"
            text = f"{sign} {_bracketed(term_latex(args[0]))}"
            return text if variable == point else rf"\left. {text} \right|_{{{variable} = {point}}}"
        case _:
            assert_never(term.op)


def _fraction(above: object, below: object) -> str:
    return rf"\frac{{{above}}}{{{below}}}"


def _script(text: str) -> str:
    return text if len(text) == 1 else f"{{{text}}}"


def _position(term: Term) -> str:
    if term.op == "select":
        return str(term.size.plus(ONE))
    return "".join(shown(index.name) for index in term.indices)


def _subscripted(name: str, positions: list[str]) -> str:
    if not positions:
        return name
    joint = "" if all(len(position) == 1 for position in positions) else ","
    return f"{f'({name})' if '_' in name or ' ' in name else name}_{_script(joint.join(positions))}"


def _bracketed(text: str) -> str:
    return rf"\left( {text} \right)" if r"\frac" in text or r"\sum" in text else f"({text})"


def _factor(term: Term) -> str:
    text = term_latex(term)
    is_loose = term.op in ("add", "hadamard", "kron") or (term.op == "size" and len(term.size.terms) > 1)
    return _bracketed(text) if is_loose or text.startswith("-") else text


def _operand(term: Term) -> str:
    """Of an entrywise or a Kronecker product, where nothing else shows the size of an identity."""
    if term.op == "eye" and not term.shape[0].is_open:
        return _subscripted("I", [str(term.shape[0])])
    return _bracketed(term_latex(term)) if term.op == "mul" else _factor(term)


def _raised(base: Term, exponent: str) -> str:
    text = term_latex(base)
    is_simple = base.op in ("symbol", "ones", "basis", "pi", "eye", "block") or re.fullmatch(r"\\?\w+", text)
    return f"{text if is_simple and '^' not in text else _bracketed(text)}^{exponent}"


def _normed(square: Term) -> Term | None:
    """The u of u^T u or tr(u^T u), where writing it twice would be clumsy."""
    product = square.args[0] if square.op == "trace" else square
    if product.op != "mul" or not square.is_scalar:
        return None
    left, right = product.args
    return right if left.op == "transpose" and left.args[0] == right and right.op in ("add", "mul") else None


def _norm(term: Term) -> str:
    return rf"\|{term_latex(term)}\|" + "_F" * term.is_matrix


def _power(base: Term, exponent: Term) -> str:
    if exponent != t.HALF:
        return _raised(base, _script(term_latex(exponent)))
    return _norm(normed) if (normed := _normed(base)) else rf"\sqrt{{{term_latex(base)}}}"


def _applied(name: str, inner: str) -> str:
    special = {"sqrt": rf"\sqrt{{{inner}}}", "abs": rf"\lvert {inner} \rvert", "reciprocal": _fraction(1, inner)}
    return special.get(name) or FUNCTIONS[name].latex + _bracketed(inner)


def _is_pick(term: Term) -> bool:
    return term.op == "basis" or (term.op == "select" and term.shape[1] == ONE)


def _split(term: Term, scalars: list[Term]) -> list[Term]:
    """The chain of matrices in a product. Its scalar factors, inner products among them, go to `scalars`."""
    if term.op == "transpose" and term.args[0].op == "mul" and _is_pick(term.args[0].args[1]):
        return [t.transpose(factor) for factor in reversed(_split(term.args[0], scalars))]
    if term.op != "mul" or _normed(term):
        scalars += [term] * term.is_scalar
        return [] if term.is_scalar else [term]
    chain = [factor for arg in term.args for factor in _split(arg, scalars)]
    if chain and term.is_scalar:
        scalars.append(t.mul(*chain))
        return []
    return chain


def _member(family: Term, pick: Term) -> Term | None:
    """x_i, from the array that holds the family and the basis vector e_i."""
    if not (is_family(family) and family.is_matrix and _is_pick(pick)):
        return None
    return t.symbol(member_name(family.name, _position(pick)), (family.shape[0], ONE))


def _with_members(matrices: list[Term]) -> list[Term]:
    chain: list[Term] = []
    for matrix in matrices:
        last = chain[-1] if chain else t.UNIT
        if last.op == "select" and last.size == NONE and matrix.op == "basis":
            chain[-1] = matrix
        elif column := _member(last, matrix):
            chain[-1] = column
        elif row := _member(t.transpose(matrix), t.transpose(last)):
            chain[-1] = t.transpose(row)
        else:
            chain.append(matrix)
    return chain


def _entry(chain: list[Term]) -> str | None:
    """An inner product that starts with e_i^T, or ends with e_j, is written with subscripts."""
    row, column = (pick if _is_pick(pick) else None for pick in (t.transpose(chain[0]), chain[-1]))
    picks = [_position(pick) for pick in (row, column) if pick]
    middle = chain[bool(row) : len(chain) - bool(column)]
    if not picks or not middle:
        return _subscripted(r"\delta", picks) if picks else None
    if len(middle) == 1 and middle[0].op == "transpose":
        middle, picks = [middle[0].args[0]], picks[::-1]
    text = " ".join(map(_factor, middle)) if len(middle) > 1 else term_latex(middle[0])
    if len(middle) > 1 or middle[0].op != "symbol":
        return f"{_bracketed(text)}_{_script(''.join(picks))}"
    if is_family(middle[0]):
        return member_name(text, "".join(picks))
    return _subscripted(text if "_" in text else _BOLD.sub(r"\1", text), picks)


def _scalar(term: Term, is_last: bool) -> str:
    """One scalar factor. Brackets keep it from running into the next."""
    if term.op != "mul":
        return _bracketed(term_latex(term)) if term.op in t.BINDERS and not is_last else _factor(term)
    if normed := _normed(term):
        return _norm(normed) + "^2"
    chain = _with_members(t.factors(term))
    return _entry(chain) or (_chain(chain) if is_last else _bracketed(_chain(chain)))


def _chain(matrices: list[Term]) -> str:
    *inner, last = matrices
    return " ".join([*(_bracketed(term_latex(m)) if m.op == "sum" else _factor(m) for m in inner), _factor(last)])


def _is_plain(scalar: Term) -> bool:
    """Whether it looks right on top of a fraction that other factors follow."""
    return (scalar.args[0] if scalar.op == "power" else scalar).op in ("symbol", "size", "pi")


def _product(term: Term) -> str:
    scalars: list[Term] = []
    matrices = _with_members(_split(term, scalars))
    coefficient = Fraction(1)
    above: list[Term] = []
    below: list[Term] = []
    for scalar in scalars:
        if scalar.op == "number":
            coefficient *= scalar.value
        elif scalar.op == "inverse" or scalar.function == "reciprocal":
            below.append(scalar.args[0])
        else:
            above.append(scalar)
    is_quotient = any(part.symbols and not _is_plain(part) for part in below)
    inline = [] if is_quotient else [scalar for scalar in above if not _is_plain(scalar)]
    top = _run(abs(coefficient.numerator), [scalar for scalar in above if scalar not in inline], bool(below))
    bottom = _run(coefficient.denominator, below, True)
    parts = [_fraction(top or 1, bottom) if bottom else top]
    parts += [_scalar(scalar, at == len(inline) and not matrices) for at, scalar in enumerate(inline, 1)]
    text = " ".join(filter(None, [*parts, _chain(matrices) if matrices else ""])) or "1"
    return "-" + text if coefficient < 0 else text


def _run(number: int, scalars: list[Term], is_enclosed: bool) -> str:
    """A numerator or a denominator."""
    if number == 1 and len(scalars) == 1 and is_enclosed:
        return term_latex(scalars[0])
    factors = [
        _factor(scalar) if scalar.op == "mul" and scalar.args[0].is_scalar else _scalar(scalar, at == len(scalars))
        for at, scalar in enumerate(scalars, 1)
    ]
    return " ".join([str(number)] * (number != 1) + factors)
