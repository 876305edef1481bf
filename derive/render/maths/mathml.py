"""LaTeX to MathML, through math-core."""

from functools import cache, lru_cache

from math_core import LatexError, LatexToMathML

from derive.render.maths.notation import UnprintableError, plain_dialect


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
    return element.replace('<math display="block"', '<math displaystyle="true"', 1)
