"""The notation of lecture notes and slides: what is read, and what must be left unread."""

import pytest

from derive.read.tokens import tokenize
from derive.syntax.layout import split
from derive.syntax.lexer import UNDEFINED_FONT, ParseError
from derive.syntax.parser import parse_latex
from derive.syntax.printer import latex
from derive.syntax.tree import Node

_NAMED_BY_TEXT = ("big", "call", "binary", "relation", "given")


def sketch(node):
    if not node.args:
        return {"unread": f"«{node.text}»", "empty": "_"}.get(node.kind, node.text)
    inner = " ".join(map(sketch, node.args))
    return (
        f"[{inner}]" if node.kind == "list" else f"{node.text if node.kind in _NAMED_BY_TEXT else node.kind}({inner})"
    )


TREES = [
    (r"\int_0^1 x + y \, dx + 1", "add(integral(0 1 add(x y) x) 1)"),
    (r"\int_{\mathcal X} f \mathrm{d}\mathbf{w}", r"integral(\mathcal{X} _ f w)"),
    (r"\int_a^b \int_c^e f dxdy", "integral(a b integral(c e f x) y)"),
    (r"\iint_D f \,dx\,dy", "integral(D _ integral(_ _ f x) y)"),
    (r"\iint_D f \,dA", "integral(D _ f A)"),
    (r"\int p \int q \,dy \,dx", "integral(_ _ product(p integral(_ _ q y)) x)"),
    (r"\int d^n x \, f + c", "add(integral(_ _ f x) c)"),
    (r"\int \frac{dx}{x} + 1", "add(integral(_ _ frac(1 x) x) 1)"),
    (r"\int \frac{x \, dx}{2}", "integral(_ _ frac(x 2) x)"),
    (r"\int \frac{df}{dx} dx", "integral(_ _ derivative(f x) x)"),
    (r"\int f \, dP(x)", "integral(_ _ f product(P group(x)))"),
    (r"\int f \dd{t}", "integral(_ _ f t)"),
    (r"supp + STR", r"add(\mathrm{supp} product(S T R))"),
    (r"\int_0^1 dx", "integral(0 1 1 x)"),
    (r"\int f - \int g \, dx", "add(integral(_ _ f _) neg(integral(_ _ g x)))"),
    (r"\int \log x \, dx", r"integral(_ _ \log(x) x)"),
    (r"\lim_{n \to \infty} 1 + a_n + c", r"add(\lim(\to(n \infty) _ add(1 sub(a n))) c)"),
    (r"\sup_x f - \sup_x g", r"add(\sup(x _ f) neg(\sup(x _ g)))"),
    (r"\bigcup_i A \cap B", r"\bigcup(i _ \cap(A B))"),
    (r"2n!", "product(2 factorial(n))"),
    (r"\log (n-1)!", r"\log(factorial(group(add(n neg(1)))))"),
    (r"\tbinom nk + {n \choose k}", "add(binomial(n k) binomial(n k))"),
    (r"c {a + 1 \over b}", "product(c frac(add(a 1) b))"),
    (r"\sqrt[n+1]{x}", "root(add(n 1) x)"),
    (r"\log_2 x", r"\log(x 2)"),
    (r"\tan^{-1} x", r"\arctan(x)"),
    (r"\lfloor x \rfloor \left\lceil y \right\rceil", r"product(\floor(x) \ceil(y))"),
    (r"\left. f + g \right|_{x=a}", "evaluated(add(f g) =(x a) _)"),
    (r"u v \Big|_a^b - c", "add(evaluated(product(u v) a b) neg(c))"),
    (r"h \frac{d}{dx} f |_{x=0} y", "product(h evaluated(derivative(f x) =(x 0) _) y)"),
    (r"\frac{d}{dx} \Big|_{x=0} f", "evaluated(derivative(f x) =(x 0) _)"),
    (r"[F]_a^b", "evaluated(F a b)"),
    (r"[A]_{i}^2", "sup(sub(group(A) i) 2)"),
    (r"f \circ g", r"\circ(f g)"),
    (r"f^{\prime\prime}", "prime(prime(f))"),
    (r"(y \,|\, x; \theta)", r"group(;([|([y] [x])] [\theta]))"),
    (r"(x; a, b)", "group(;([x] [a b]))"),
    (r"[|X| | Y]", "group(|([bars(X)] [Y]))"),
    (r"[X | |Y|]", "group(|([X] [bars(Y)]))"),
    (r"\left[X \middle| Y\right]", "group(|([X] [Y]))"),
    (r"\left( \left. A \right| B \right)", "group(|([A] [B]))"),
    (r"(A | B, |x| < 1)", "group(|([A] [B <(bars(x) 1)]))"),
    (r"(q || p)", r"group(\|([q] [p]))"),
    (r"P_{k|k-1}", "sub(P |([k] [add(k neg(1))]))"),
    (r"|a||b|", "product(bars(a) bars(b))"),
    (r"K \vert \vert x \vert \vert", "product(K norm(x))"),
    (r"\{x : x > 0\}", "group(|([x] [>(x 0)]))"),
    (r"1_{\{x > 0\}}", "sub(1 group(>(x 0)))"),
    (r"\left( a + b \right]", "group(add(a b))"),
    (r"5\%", "frac(5 100)"),
    (r"1{,}000 + 0{,}5 + .5 + 1\,000 + 0,05", "add(1000 0.5 0.5 1000 0.05)"),
    (r"[100,200]", "group(100 200)"),
    (r"y_{true} + Pred + logx", r"add(sub(y \mathrm{true}) \mathrm{Pred} \log(x))"),
    (r"\exp{a + b} + \log{x} y", r"add(\exp(group(add(a b))) product(\log(group(x)) y))"),
    (r"\Var{X + Y}", r"product(\mathrm{Var} group(add(X Y)))"),
    (r"a \underbrace{- b}_{c}", "add(a brace(neg(b) c))"),
    (r"\left| F \right|_0^1", r"«\lvert F \rvert_{0}^{1}»"),
    (r"\cov{X}{Y}", r"product(\mathrm{Cov} group(X Y))"),
    (r"\left|\left| w \right|\right|", "norm(w)"),
    (r"\left| \left| a \right| - \left| b \right| \right|", "bars(add(bars(a) neg(bars(b))))"),
    (r"\sqrt[]{x}", "sqrt(x)"),
    (r"u.v", r"\cdot(u v)"),
    (r"a + (b ? c, e)", "add(a group(«b ? c» e))"),
    (r"\frac{a ?}{b}", "frac(«a ?» b)"),
    (r"2 \foo{ x }{\alpha y} + 1", r"add(product(2 «\foo{x}{\alpha y}») 1)"),
    (r"a + \frac{d^n}{dx^n} f", r"add(a «\frac{d^{n}}{d x^{n}} f»)"),
    (r"\frac{\partial^3 f}{\partial x^3}", r"«\frac{\partial^{3} f}{\partial x^{3}}»"),
    (r"a + (b \pm c)", r"«a + ( b \pm c )»"),
    (r"3{,}142 + 2e-3", "add(«3{,}142» «2e-3»)"),
    (r"(0, 1]", "«( 0 , 1 ]»"),
    (r"n!!", "«n ! !»"),
    (r"\tanh^{-1} x", r"«\tanh^{- 1} x»"),
    (r"(X = 1 \cap Y = 2)", r"group(«X = 1 \cap Y = 2»)"),
    (r"(A \text{ and } B)", r"group(«A \text{ and } B»)"),
]


@pytest.mark.parametrize(("source", "tree"), TREES)
def test_tree_is_read_and_printed_back(source, tree):
    node = parse_latex(source)
    assert sketch(node) == tree
    assert parse_latex(latex(node)) == node


@pytest.mark.parametrize(
    "source",
    [
        r"x^2 + x \Big|_0^1",
        r"\int f(x) \, dx \, g(x)",
        r"\int \dots \int f \, dx_1 \dots dx_n",
        r"\int f \, dx_1, \dots, dx_n",
        r"A \cap B \cup C",
        r"a \ltimes b",
        r"a + b \bmod n",
        r"\int f \, dx / x",
        r"x - \underbrace{a + b}_{0}",
        r"2 \quad 3",
    ],
)
def test_doubtful_reading_is_refused(source):
    with pytest.raises(ParseError):
        parse_latex(source)


def test_unknown_command_is_a_name():
    assert parse_latex(r"\loss") == Node("name", text=r"\loss", font=UNDEFINED_FONT)


def test_words_in_a_bracket_are_names():
    left, right = parse_latex(r"(\text{ heavy rain} \mid \text{cloud})").args[0].args
    assert left.args + right.args == (Node("name", text=r"\text{heavy rain}"), Node("name", text=r"\mathrm{cloud}"))


def test_unread_text_ignores_spacing_but_not_fonts():
    assert parse_latex(r"\left( a\,?b \right)") == parse_latex("(a ? b)") != parse_latex(r"(\mathbf{a} ? b)")


@pytest.mark.parametrize(
    "source",
    [
        r"a \pause + \alert<2->{b}",
        r"\only<1>{x}\only<2->{a} + \uncover<3>{b}",
        r"\alt<2>{a}{x} + \onslide<2-> b",
        r"\alt<1>{x}{a} + \visible<2>{b}",
        r"\textcolor[rgb]{1,0,0}{a} + \colorbox{red}{$b$}",
        r"\bbox[red]{a} + \bbox{b}",
        r"\tikzmark{here} \smash[b]{a} \phantom{x} \mkern-3mu + \mathclap{b}",
        r"\cancel{a} + \cancelto{0}{b}",
    ],
)
def test_decoration_is_removed(source):
    assert parse_latex(source) == parse_latex("a + b")


@pytest.mark.parametrize(
    ("written", "sign"),
    [
        (r"\perp\!\!\!\perp", r"\perp"),
        (r"\indep", r"\perp"),
        (r"\overset{\text{i.i.d.}}{\sim}", r"\sim_iid"),
        (r"\sim_{iid}", r"\sim_iid"),
        (r"\overset{a}{\sim}", r"\approx"),
        (r"\stackrel{\mathcal{D}}{=}", r"\approx"),
        (r"\overset{(d)}{=}", r"\approx"),
        (r"=^d", r"\approx"),
        (r"\xrightarrow[n \to \infty]{p}", r"\to"),
        (r"\overset{n \to \infty}{=}", r"\to"),
        (r"\overset{+}{=}", "=+"),
        (r"\overset{c}{=}", "=+"),
        (r"\overset{?}{=}", "=?"),
        (r"\overset{(c)}{=}", "="),
        (r"\overset{\text{def}}{=}", ":="),
        ("!=", r"\ne"),
    ],
)
def test_note_on_a_sign_gives_its_relation(written, sign):
    chain = split(tokenize(f"x {written} y"))[0]
    assert [(member.sign, member.node.text) for member in chain.members] == [("", "x"), (sign, "y")]
    inner = parse_latex(f"(x {written} y)")
    assert parse_latex(latex(inner)) == inner


def test_a_measure_of_dx_is_the_differential_of_that_measure():
    assert parse_latex(r"\int f \, P(dx)") == parse_latex(r"\int f \, dP(x)")
