"""Terms as a document that declares its symbols. It brackets freely, so that the text has one meaning."""

from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.printing import shown
from tests.soundness.expressions import entry_parts
from tests.soundness.oracle import symbols_of

_CALLS = {
    "trace": r"\operatorname{tr}",
    "det": r"\det",
    "vec": r"\operatorname{vec}",
    "sigmoid": r"\operatorname{sigmoid}",
}
_BETWEEN = {"add": " + ", "mul": " ", "hadamard": r" \odot ", "kron": r" \otimes "}
_ABOVE = {"transpose": r"\top", "inverse": "{-1}", "pinv": "{+}"}


def latex(term):
    args = term.args
    if term.is_scalar and (parts := entry_parts(term)):
        return f"{parts[0].name}_{{{''.join(index.name for index in parts[1])}}}"
    if term.op == "inverse" and term.is_scalar:
        return rf"\frac{{1}}{{{latex(args[0])}}}"
    if term.op == "mul" and args[0] == t.MINUS_ONE:
        return "-" + _operand(args[1])
    if term.op == "mul" and (args[0].is_scalar or args[1].is_scalar):  # a (b + c) might be a function of b + c
        return r" \cdot ".join(map(_operand, args))
    if term.op in _BETWEEN:
        return _BETWEEN[term.op].join(map(_operand, args))
    if term.op in _ABOVE:
        return f"{_operand(args[0], is_base=True)}^{_ABOVE[term.op]}"
    match term.op:
        case "symbol":
            return shown(term.name)
        case "number":
            sign, value = "-" * (term.data < 0), abs(term.data)
            return sign + (
                str(value) if value.denominator == 1 else rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
            )
        case "size":
            return str(term.data)
        case "eye":
            return f"I_{term.shape[0]}"
        case "power":
            if args[1] == t.HALF:
                return rf"\sqrt{{{latex(args[0])}}}"
            return f"{_operand(args[0], is_base=True)}^{{{latex(args[1])}}}"
        case "map" if term.function == "abs":
            return rf"\lvert {latex(args[0])} \rvert"
        case "map" | "trace" | "det" | "vec":
            name = term.data or term.op
            return _CALLS.get(name, "\\" + name) + f"({latex(args[0])})"
        case "block":
            rows = r" \\ ".join(" & ".join(map(latex, row)) for row in t.block_rows(term))
            return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
        case "sum":
            return rf"\sum_{{{term.name}=1}}^{term.index.size} {_operand(args[0])}"
        case "gradient":
            return rf"\nabla_{{{latex(args[1])}}} ({latex(args[0])})"
    raise ValueError(term.op)


def _operand(term, is_base=False):
    is_plain = term.op in ("symbol", "eye", "size") or (term.op in _ABOVE and not is_base)
    return latex(term) if is_plain else f"({latex(term)})"


def _declaration(symbol):
    name, (rows, columns) = symbol.name, symbol.shape
    space = "" if symbol.is_scalar else f"^{rows}" if symbol.is_column else rf"^{{{rows} \times {columns}}}"
    quality = "".join(
        " be a unit vector" if fact == "unit norm" else f" be {fact}" for fact in facts.strongest(symbol.facts)
    )
    return rf"Let ${name} \in \mathbb{{R}}{space}${quality}."


def document(left, right):
    declarations = " ".join(map(_declaration, symbols_of(left, right).values()))
    return f"{declarations} Then\n\n$$ {latex(left)} = {latex(right)} $$\n"
