import pytest

from derive.errors import InputError
from derive.read import read_text


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("so $$a$$ and $b$", ["so", "$$a$$", "and", "$b$"]),
        ("$a % $ not yet\n+ b$", ["$a+b$"]),
        ("\\begin{gather*}a\n% \\end{gather*}\n\\end{gather*}", [r"$$\begin{gather*}a\end{gather*}$$"]),
        (r"one\\[2ex] two", ["one two"]),
        (r"5\% of \$3 % $x$", ["5% of $3"]),
        (r"\verb|$x$| \begin{verbatim}$y$\end{verbatim} $a$", ["$a$"]),
        (r"\iffalse $x$ \ifx a\fi $y$ \else $a$\fi", ["$a$"]),
        (r"\title{$x$} $y$ \begin{document}$a$\end{document} $z$", ["$a$"]),
        (r"\textbf{sym\'etrique}~\ref{a}\cite[p. 2]{b}, o\`u \c{c}a", ["symétrique , où ça"]),
        (r"\begin{itemize}\item one \item[b)] two\end{itemize}", ["one", "two"]),
        (r"\section*{A \emph{b}}\paragraph{c}", ["## A b", "##### c"]),
        (r"\begin{exercise}[Ridge] $a$\end{exercise}", ["###### Exercise Ridge", "$a$"]),
        ("% derive: assume $A$ is diagonal\n%derive: skip\n$a$", ["<assume $A$ is diagonal>", "<skip>", "$a$"]),
        ("\\[a % derive: skip\n% derive: resume\n\\]", ["<skip>", "$$a$$", "<resume>"]),
        ("$a\n\n$b$", ["!this $ is never closed by $", "$b$"]),
    ],
)
def test_latex(sketch, text, blocks):
    assert sketch(text, "latex") == blocks


@pytest.mark.parametrize(
    ("definitions", "use", "expansion"),
    [
        (r"\newcommand{\w}{\mathbf{w}}", r"\w", r"\mathbf{w}"),
        (r"\newcommand*\f[2]{#2/#1}", r"\f a{bc}", "bc/a"),
        (r"\newcommand{\n}[2][2]{|#2|_#1}", r"\n{x}\n[1]{y}", "|x|_2|y|_1"),
        (r"\newcommand{\a}{x}\renewcommand{\a}{y}\providecommand{\a}{z}", r"\a", "y"),
        (r"\def\p#1#2{#1+#2}", r"\p ab", "a+b"),
        (r"\def\p(#1,#2){#1+#2}", r"\p(ab,c)", "ab+c"),
        (r"\def\a{x}\let\b=\a\def\a{y}", r"\b\a", "xy"),
        (r"\let\old\hat\renewcommand{\hat}[1]{\old{\mathbf{#1}}}", r"\hat x", r"\hat{\mathbf{x}}"),
        (r"\DeclareMathOperator*{\tr}{Tr}", r"\tr A", r"\operatorname{Tr}A"),
        (r"\DeclarePairedDelimiter\n{\|}{\|}", r"\n*{x}\n[\big]y", r"\left\|x\right\|\left\|y\right\|"),
        (r"\NewDocumentCommand{\e}{O{n} m}{#2_#1}", r"\e{x}", "x_n"),
        (r"\newcommand{\R}{\ensuremath{\mathbb{R}}\xspace}", r"\R", r"\mathbb{R}"),
        (r"\newcommand{\mk}[1]{\def#1##1{##1'}}", r"\mk\d\d x", "x'"),
        (r"\newenvironment{m}{\begin{bmatrix}}{\end{bmatrix}}", r"\begin{m}a\end{m}", r"\begin{bmatrix}a\end{bmatrix}"),
        (r"\renewcommand{\left}{\mathopen{}\oldleft}", r"\left(", r"\left("),
        ("\\newcommand{\\a}% why }\n  {x% }\n}", r"\a", "x"),
        (r"$\newcommand{\a}{x}$", r"\a", "x"),
    ],
)
def test_macros(sketch, definitions, use, expansion):
    assert sketch(f"{definitions} ${use}$", "latex") == [f"${expansion}$"]


@pytest.mark.parametrize("syntax", ["latex", "markdown"])
@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        (
            r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a \ee so \be b \end{equation}",
            [r"$$\begin{equation}a\end{equation}$$", "so", r"$$\begin{equation}b\end{equation}$$"],
        ),
        (r"\def\bd{\[}\def\ed{\]} \bd a \ed", ["$$a$$"]),
        (r"\newenvironment{e}{\begin{align}}{\end{align}}\begin{e}a\end{e}", [r"$$\begin{align}a\end{align}$$"]),
        (r"\newcommand{\eq}[1]{\begin{align}#1\end{align}}\eq{a}", [r"$$\begin{align}a\end{align}$$"]),
        (r"\newcommand{\m}[1]{$#1$}so \m{a}", ["so", "$a$"]),
        (r"\newcommand{\w}{\ensuremath{w}}so \w{} is", ["so", "$w$", "is"]),
        (r"\newcommand{\spd}{positive definite}it is \spd.", ["it is positive definite."]),
        (r"\newcommand{\sol}[1]{\emph{#1}}\sol{so $a$}", ["so", "$a$"]),
        (r"\newcommand{\q}[2]{\emph{#1} $#2$ holds}\q{So}{a=b}", ["So", "$a=b$", "holds"]),
        (r"\newcommand{\task}[1]{\section*{Task #1}}\task{2} $a$", ["## Task 2", "$a$"]),
        (r"\newcommand{\hide}[1]{}\hide{so $a$} $b$", ["$b$"]),
    ],
)
def test_macros_in_prose(sketch, text, blocks, syntax):
    assert sketch(text, syntax) == blocks


def test_a_body_is_placed_at_its_call_and_an_argument_where_it_stands():
    document = read_text(r"\newcommand{\f}[1]{g#1} $\f{x}$", syntax="latex")
    assert [document.text[start:end] for _, start, end in document.blocks[-1].tokens] == [r"\f{x}", "x"]


@pytest.mark.parametrize(
    ("definitions", "use", "problem"),
    [
        (r"\def\a{\a}", r"\a", "refers to itself"),
        (r"\def\a{\b\b}\def\b{\a\a}", r"\a", "limit of 50"),
        (r"\def\a#1{#1#1}", r"\a{" * 40 + "x" + "}" * 40, "limit of 20,000 tokens"),
        (r"\def\a#1{#1}", r"\a", "lacks an argument"),
    ],
)
def test_a_runaway_macro_spoils_only_its_formula(sketch, definitions, use, problem):
    spoilt, sound = sketch(rf"{definitions}\def\ok{{y}} ${use}$ $\ok$", "latex")
    assert spoilt.startswith("!") and problem in spoilt
    assert sound == "$y$"


def test_endless_expansion_is_refused(monkeypatch):
    monkeypatch.setattr("derive.read.limits.DOCUMENT_EXPANSION", 1000)
    with pytest.raises(InputError, match="limit of 1,000 tokens a document"):
        read_text(r"\def\a{\a}" + r"$\a$ " * 100)


def test_a_heap_of_unclosed_delimiters_is_refused():
    with pytest.raises(InputError, match="unclosed delimiters"):
        read_text(r"\begin{verbatim}" * 5000, syntax="latex")


def test_deep_nesting_needs_no_recursion(sketch):
    assert sketch("\\section{" * 20_000 + "a" + "}" * 20_000, "latex") == ["## a"]
