r"""Turns the LaTeX that pandoc writes for a Word formula into what an author would have typed.

Word stores a formula's look, so pandoc gives `\parallel x \parallel` for a norm, and a `matrix` for aligned lines.
"""

import re

from derive.read.word.package import BINOMIAL

_GROUP = r"\{(?:[^{}\\]++|\\.|\{(?:[^{}\\]++|\\.|\{(?:[^{}\\]++|\\.)*+\})*+\})*+\}"  # nested up to three deep
_FUNCTIONS = "arg|cos|cosh|det|dim|exp|inf|ker|lim|ln|log|max|min|sin|sinh|sup|tan|tanh"
_OPERATORS = "argmax|argmin|[cC]orr|[cC]ov|diag|rang|rank|rg|sgn|sign|softmax|[tT]r|[tT]race|[vV]ar|vec"
_SPELLINGS = tuple(
    (re.compile(pattern, re.DOTALL), replacement)
    for pattern, replacement in (
        (r"\\mspace\{[^{}]*\}", " "),
        (r"[_^]\{\}", ""),
        (rf"\\(?:frac|binom)\{{{BINOMIAL}", r"\\binom{"),
        (r"\\parallel(?![A-Za-z])", r"\\|"),
        (r"\\lbrack(?![A-Za-z])", "["),
        (r"\\rbrack(?![A-Za-z])", "]"),
        (r"\^\{('+)\}", r"\1"),
        (r"(?<!\^\{)\\prime(?![A-Za-z])", "'"),
        (r": =", ":="),
        (r"\\wide(hat|tilde)", r"\\\1"),
        (r"\\overrightarrow", r"\\vec"),
        (r"\\mathbf(?=\{\\[A-Za-z]+\})", r"\\boldsymbol"),
        (r"\{(\)|\]|\\?\|)\}(?=[_^])", r"\1"),
        (rf"\\(?:text|mathrm)\{{({_FUNCTIONS})({_FUNCTIONS})\}}", r"\\\1 \\\2 "),
        (rf"\\(?:text|mathrm)\{{({_FUNCTIONS})\}}", r"\\\1 "),
        (rf"\\underset({_GROUP})\{{((?:\\(?:{_FUNCTIONS}) ?)+)\}}", r"\2_\1"),
        (rf"\\(?:text|mathrm)\{{({_OPERATORS})\}}", r"\\operatorname{\1}"),
        (
            r"\\left\\\{ ?\\begin\{matrix\}((?:(?!\\begin).)*?)\\end\{matrix\} ?\\right\.",
            r"\\begin{cases}\1\\end{cases}",
        ),
        (r"\\#\s*(?:\\left)?\([\w. ]{1,8}(?:\\right)?\)", ""),  # an equation's number
        (r"\\\\\s*(?=\\end)", "\n"),
        (r"(?<!\\)(?:\\ |\s)+$", ""),
    )
)
_TEXT = re.compile(r"\\text\{[^{}]*\}")
_FENCE = re.compile(r"\\(left|right)(?![A-Za-z])(\.?)")
_BRACED = re.compile(rf"\\(under|over)set({_GROUP})(?=\{{\\(?:under|over)(?:brace|set\{{[︸︷⏟⏞]\}})\{{)")
_OPERAND = re.compile(rf"\\(?:sum|prod|i+nt|{_FUNCTIONS})(?:[_^]{_GROUP})*+ ?(?=\{{)")
_ROWS = re.compile(r"\\begin\{(?:matrix\}|array\}\{[lcr]+\})(.*)\\end\{(?:matrix|array)\}([.,;]?)", re.DOTALL)


def as_typed(latex: str) -> str:
    for pattern, replacement in _SPELLINGS:
        latex = pattern.sub(replacement, latex)
    latex = _TEXT.sub(lambda text: text[0].replace("\\ ", " "), latex)
    return _as_aligned(_with_open_operands(_with_braces(_without_blank_fences(latex))).strip())


def _group_end(latex: str, start: int) -> int:
    """Just past the brace that closes the one at `start`."""
    depth = 0
    for found in re.finditer(r"\\.|[{}]", latex[start:]):
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth:
            return start + found.end()
    return len(latex)


def _without_blank_fences(latex: str) -> str:
    r"""`\left. \|x \right.\|` shows as a norm, but groups as none."""
    opened, blank = [], []
    for fence in _FENCE.finditer(latex):
        if fence[1] == "left":
            opened.append(fence)
        elif opened and (left := opened.pop())[2] and fence[2]:
            blank += [left.span(), fence.span()]
    for start, end in sorted(blank, reverse=True):
        latex = f"{latex[:start]} {latex[end:]}"
    return latex


def _with_braces(latex: str) -> str:
    r"""`\underset{label}{\underbrace{x}}` becomes `\underbrace{x}_{label}`."""
    while found := _BRACED.search(latex):
        end = _group_end(latex, found.end())
        inner = re.sub(r"^(\\under|\\over)set\{.\}", r"\1brace", latex[found.end() + 1 : end - 1])
        latex = f"{latex[: found.start()]}{inner}{'_' if found[1] == 'under' else '^'}{found[2]}{latex[end:]}"
    return latex


def _with_open_operands(latex: str) -> str:
    """Word boxes the operand of a sum, but shows no box, and authors type on beyond it. So the box is no bracket."""
    for found in reversed(list(_OPERAND.finditer(latex))):
        end = _group_end(latex, found.end())
        inner = latex[found.end() + 1 : end - 1]
        if not re.search(r"[+-]", re.sub(rf"{_GROUP}|\([^()]*\)", "", inner)):
            latex = f"{latex[: found.end()]} {inner} {latex[end:]}"
    return latex


def _as_aligned(latex: str) -> str:
    """A formula that is all one matrix, with no brackets, is a column of equations."""
    found = _ROWS.fullmatch(latex)
    if not found or re.match(r"(?s)(?:(?!\\begin).)*\\end\{(?:matrix|array)", found[1]):
        return latex
    rows = found[1].replace(r"\&", "&")
    name = "aligned" if "&" in rows else "gathered"
    return rf"\begin{{{name}}}{rows}\end{{{name}}}{found[2]}"
