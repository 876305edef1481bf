import pytest

from derive.read.known import package_names
from derive.read.macros import package_table


@pytest.mark.parametrize(
    ("definitions", "use", "expansion"),
    [
        (r"\newcommandx{\u}[3][1={a,b}, 3=c]{#1;#2;#3}", r"\u{x}\u[y]{x}[z]", "a,b;x;cy;x;z"),
        (r"\NewDocumentCommand\e{s o m}{\IfBooleanT{#1}{*}\IfValueTF{#2}{#3_#2}{#3}}", r"\e{x}\e*[i]{y}", "x*y_i"),
        (r"\NewDocumentCommand\e{d() g}{\IfNoValueF{#1}{#1;}\IfValueT{#2}{#2}}", r"\e(f(x)){y}\e", "f(x);y"),
        (r"\NewDocumentCommand\e{e{_^} m}{#1;#2;#3}", r"\e^a_b{c}", "b;a;c"),
        (r"\DeclarePairedDelimiterX\k[2](){#1\delimsize\|#2}", r"\k*{p}{q}", r"\left(p\middle\|q\right)"),
        (r"\DeclarePairedDelimiterXPP\n[1]{f}{|}{|}{_2}{#1}", r"\n{x}", r"f\left|x\right|_2"),
        (r"\newcommand\e[1][]{E\ifthenelse{\equal{#1}{}}{}{_#1}}", r"\e\e[p]", "EE_p"),
        (r"\newcommand\e[1]{\ifthenelse{\isempty{#1}}{a}{b}\ifstrempty{#1}{c}{d}}", r"\e{}\e{x}", "acbd"),
        (r"\newcommand\e[1]{\ifx\\#1\\a\else b\fi}", r"\e{}\e{xy}", "ab"),
        (r"\newcommand\e[1]{\if\relax\detokenize{#1}\relax a\else b\fi}", r"\e{}\e{xy}", "ab"),
        (r"\def\e{\ifmmode a\else $a$\fi}", r"\e", "a"),
        (r"\def\e{\mathchoice{a}{b}{c}{d}}", r"\e", "a"),
        (r"\def\e{\@ifstar\e@s\e@n}\def\e@s#1{#1'}\def\e@n#1{#1}", r"\e*x\e y", "x'y"),
        (r"\def\e{\@ifnextchar[{\e@o}{\e@o[n]}}\def\e@o[#1]{x_#1}", r"\e\e[m]", "x_nx_m"),
        (r"\expandafter\def\csname e\endcsname#1{#1'}", r"\e x", "x'"),
        (r"\newcommand\mk[2]{\newcommand{#1}{\bm{#2}}}\mk\a x \mk{\b}{y}", r"\a\b", r"\bm{x}\bm{y}"),
        (r"\foreach \x in {A,...,D}{\expandafter\xdef\csname c\x\endcsname{\noexpand\bm{\x}}}", r"\cC", r"\bm{C}"),
        (
            r"\def\all#1{\ifx\all#1\else\one{#1}\expandafter\all\fi}"
            r"\def\one#1{\expandafter\def\csname b#1\endcsname{\bm{#1}}}\all ABC\all",
            r"\bA\bC",
            r"\bm{A}\bm{C}",
        ),
        (r"\NewEnviron{m}{(\BODY)}", r"\begin{m}a\end{m}", "(a)"),
        (r"\NewDocumentEnvironment{m}{}{(}{)}", r"\begin{m}a\end{m}", "(a)"),
        (r"\def\indep{\mathpalette\draw\perp}\def\hat{\my@hat}", r"\indep\hat", r"\indep\hat"),
        (r"\def\mathbb{\OtherFont}", r"\mathbb R", r"\mathbbR"),
        (r"\def\norm#1{N}\usepackage{physics}\def\abs#1{A}", r"\norm x\abs x", "NA"),
    ],
)
def test_forms_of_definition(sketch, definitions, use, expansion):
    assert sketch(f"{definitions} ${use}$", "latex") == [f"${expansion}$"]


@pytest.mark.parametrize(
    ("package", "use", "meaning"),
    [
        ("physics", r"\pdv{x}", r"\frac{\partial}{\partial x}"),
        ("physics", r"\pdv{x}(f)", r"\frac{\partial}{\partial x}(f)"),
        ("physics", r"\pdv*{f}{x}", r"\frac{\partial f}{\partial x}"),
        ("physics", r"\pdv[n]{f}{x}", r"\frac{\partial^{n} f}{\partial x^{n}}"),
        ("physics", r"\pdv{f}{x}{y}", r"\frac{\partial^2 f}{\partial x\partial y}"),
        ("physics", r"\dv[2]{f}{x}", r"\frac{\mathrm{d}^{2} f}{\mathrm{d} x^{2}}"),
        ("physics", r"\dv{x} f \dd[2] x", r"\frac{\mathrm{d}}{\mathrm{d} x} f \mathrm{d}^{2} x"),
        ("physics", r"\norm*{x}\abs\big{y}", r"\left\lVert x\right\rVert\left\lvert y\right\rvert"),
        ("physics", r"\qty(a)\qty{b}\bqty{c}", r"(a)\left\{b\right\}\left[c\right]"),
        ("physics", r"\Tr{A+B}\exp{a}\exp b", r"\operatorname{Tr}\left(A+B\right)\exp\left(a\right)\exp b"),
        ("physics", r"\sin[2](x)\log[a]\ln(b)", r"\sin^{2}(x)\log[a]\ln(b)"),
        ("physics", r"\grad\vb*{x}\qif", r"\nabla\boldsymbol{x}\quad\text{if}\quad"),
        ("physics", r"\expval{A}\ip{a}{b}", r"\left\langle A\right\rangle\left\langle a,b\right\rangle"),
        ("physics", r"\mqty[a&b](c)", r"\begin{bmatrix}a&b\end{bmatrix}(c)"),
        ("physics", r"\eval{f}_0", r"\left.f\right|_0"),
        ("commath", r"\pd[2]{f}{x}\del[1]{a}", r"\frac{\partial^{2} f}{\partial x^{2}}\left(a\right)"),
        ("commath", r"\intco{a,b}\cbr{c}", r"\left[a,b\right)\left\{c\right\}"),
        ("esdiff", r"\diffp[2]{f}{x}", r"\frac{\partial^{2} f}{\partial x^{2}}"),
        ("esdiff", r"\diffp*{f}{x}{y}", r"\left(\frac{\partial f}{\partial x}\right)_{y}"),
        ("esdiff", r"\diffp{f}{{x}{y}}", r"\frac{\partial^2 f}{\partial x\partial y}"),
        ("diffcoeff", r"\diffp{f}{x,y}", r"\frac{\partial^2 f}{\partial x\partial y}"),
        ("diffcoeff", r"\diff*{f}{x}", r"\frac{\mathrm{d}}{\mathrm{d} x} f"),
        ("diffcoeff", r"\diffp[2,1]{f}{x,y}", r"\mixedpartial"),
        ("derivative", r"\pdv[order=2]{f}{x}", r"\frac{\partial^{2} f}{\partial x^{2}}"),
        ("derivative", r"\pdv{f}{x,y}", r"\frac{\partial^2 f}{\partial x\partial y}"),
        ("siunitx", r"\num{1,5e-3}+\num{20}", r"1.5\times 10^{-3}+20"),
        ("braket", r"\braket{a|b}", r"\left\langle a|b\right\rangle"),
        ("mathtools", r"\prescript{t}{}{A}", "{}^{t}A"),
    ],
)
def test_usual_packages(sketch, package, use, meaning):
    assert sketch(rf"\usepackage{{amsmath,{package}}} ${use}$", "latex") == [f"${meaning.replace(' ', '')}$"]


def test_a_package_counts_only_once_loaded(sketch):
    assert sketch(r"$\vb x$ $\require{physics}\vb x$") == [r"$\vbx$", r"$\mathbf{x}$"]


@pytest.mark.parametrize("package", sorted(package_names()))
def test_every_package_can_be_read(package):
    assert package_table(package)
