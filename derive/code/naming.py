"""What a symbol is called in Python."""

import re

from derive.algebra.printing import MEMBER

_ACCENTS = ("hat", "bar", "tilde", "check", "dot", "ddot", "breve")
_FONT = re.compile(r"\\(?:math[a-z]+|boldsymbol|bm|text[a-z]*|operatorname)\b")
_LAMBDAS = ("lambda", "lmbda", "lambd", "lamb")  # `lambda` is a keyword


def python_name(latex: str) -> str:
    r"""`\alpha` is alpha, `\hat{y}` is y_hat, `w_0` is w_0, `\lambda` is lam, and the family `x_i` is x."""
    spelt = _FONT.sub(" ", latex).replace(MEMBER, " ").replace("*", " star ").replace("'", " prime ")
    words = ["lam" if word == "lambda" else word for word in re.findall(r"[A-Za-z0-9]+", spelt)]
    return "_".join(sorted(words, key=lambda word: word in _ACCENTS))


def key_of(name: str) -> str:
    """The same for the usual spellings of one Python name: w0 and w_0, or lam and lambda_."""
    return re.sub(f"^(?:{'|'.join(_LAMBDAS)})", "lam", name.replace("_", ""))
