"""LaTeX to MathML, through math-core."""

import re
import unicodedata
from functools import cache, lru_cache
from xml.etree import ElementTree

from math_core import LatexError, LatexToMathML

from derive.render.maths.notation import UnprintableError, plain_dialect

# math-core would set \log{p} as "logp".
_BEFORE_A_GROUP = re.compile(r"<mo>&ApplyFunction;</mo>(?=(?:<mrow>)*+<(?!mo\b))")
_RAISED = str.maketrans("0123456789+−T⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀᵀ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


@lru_cache(maxsize=8192)  # a class, or a page being typed, repeats most of its formulas
def to_mathml(latex: str, *, large: bool = False) -> str | None:
    """An inline `<math>` element, in display style if `large`; None if the formula cannot be typeset."""
    try:
        element = _converter().convert_with_local_state(plain_dialect(latex), displaystyle=large)
    except (LatexError, UnprintableError, UnicodeEncodeError):
        return None
    # Chromium draws this combining line beside a narrow symbol, so the stylesheet draws a border instead.
    element = element.replace('<mo stretchy="true">\u0332</mo>', '<mspace class="bar"></mspace>')
    element = _BEFORE_A_GROUP.sub('<mo lspace="0.1667em">&ApplyFunction;</mo>', element)
    return element.replace('<math display="block"', '<math displaystyle="true"', 1)


def to_characters(latex: str) -> str:
    """The formula as plain text, as in "β₁ + X⁻¹". One that cannot be typeset is given back."""
    try:
        return _characters(ElementTree.fromstring((to_mathml(latex) or "").replace("&ApplyFunction;", " ")))
    except ElementTree.ParseError:
        return latex


def _characters(element: ElementTree.Element) -> str:
    match element.tag, [_characters(child) for child in element]:
        case "msup", [base, above]:
            return base + _script("^", above, _RAISED)
        case "msub", [base, below]:
            return base + _script("_", below, _LOWERED)
        case "msubsup", [base, below, above]:
            return base + _script("_", below, _LOWERED) + _script("^", above, _RAISED)
        case "mover", [base, accent] if element.get("accent"):  # NFKC has made most a space and a combining mark
            return unicodedata.normalize("NFC", base + accent.strip().replace("ˆ", "\u0302").replace("~", "\u0303"))
        case "mfrac", parts:
            return "/".join(part if part.isalnum() else f"({part})" for part in parts)
        case "msqrt", parts:
            return f"√({''.join(parts)})"
        case _, parts:
            return unicodedata.normalize("NFKC", element.text or "") + "".join(parts)


def _script(sign: str, text: str, small: dict[int, int]) -> str:
    if all(ord(character) in small for character in text):
        return text.translate(small)
    return sign + (text if len(text) == 1 else f"({text})")
