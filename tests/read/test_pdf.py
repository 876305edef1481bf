"""PDFs that TeX makes here and now, so that each test states its source."""

import random
import re
import shutil
import subprocess
import zlib

import pytest

from derive import InputError, check_file
from derive.read import limits, read_bytes
from derive.read.document import Formula
from derive.read.pdf import transcribe

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")

# Each is written as the reader writes it, apart from spaces, braces, \left and \right.
FORMULAS = r"""
y = \sqrt{x^2 + 1} + \sqrt[3]{a} + \sqrt{\frac{a}{b}}
y = \frac{\frac{a}{b} + 1}{\sqrt{2 \pi \sigma^2}} e^{-\frac{(x - \mu)^2}{2 \sigma^2}}
A = \begin{bmatrix} -1 & 2 & 3 \\ 4 & -5 & 6 \\ 7 & 8 & 10 \\ x_1 & \frac{1}{2} & y^2 \end{bmatrix}^{-1}
v = \left[ \begin{matrix} 1 & 2 \end{matrix} \right] + [12]
d = \begin{vmatrix} a & b \\ c & d \end{vmatrix} + \begin{pmatrix} x \\ y \end{pmatrix}
f(x) = \begin{cases} x & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases}
\hat{\beta} = \arg\min_{\beta} \left\| \frac{y}{2} - X \beta \right\|_2^2 + \lambda \|\beta\|_1
\bar{x} = \frac{1}{n} \sum_{i=1}^{n} x_i + \overline{x y} + \tilde{X} + \hat{y}_i + \vec{v} + \widehat{X w}
\int_0^1 x^2 \mathrm{d} x = \lim_{n \rightarrow \infty} \prod_{j=1}^{n} a_j^{-1}
\operatorname{tr}(A B) = \operatorname{tr} A + \operatorname{Var}[x] + \mathbb{E}[x] + \det A + \log |V|
x \neq y \Longleftrightarrow a \leq b \Longrightarrow c \notin \mathcal{N}(0, 1.5)
x_{i_j}^{a^b} = e^{x_i^2} + x_{a^2} + X^{-\top} + f''(x) + n! + 10^{-3} + a_{1,2}
s = x_1 + \cdots + x_n + \langle u, v \rangle + (x_1, \dots, x_n)
y = \overbrace{a + b + c}^{n} + \underbrace{\frac{a}{b} + \sum_{i} x_i}_{= 0} \overset{!}{=} 0
J := \frac{\partial^2 f}{\partial x \partial y} + \frac{\sum_{i=1}^{n} x_i}{\sum_{j} w_j} + \left| \frac{a}{b} \right|
\mathbf{X}^\top \mathbf{X} \mathbf{w} = \mathbf{X}^\top \mathbf{y} + \boldsymbol{\theta} + \hat{\mathbf{y}} + \mathbf{1}
p(y \mid x; \theta) \propto \exp\left(-\left(\sum_{i=1}^{n} \frac{x_i}{\frac{a}{b}}\right)^2\right) + \text{const}
w_{\text{ridge}} = A B x - \max_{i} x_i + \max(0, z) + \sin^2 x + A \odot B
M = \begin{pmatrix} a & \cdots & b \\ \vdots & \ddots & \vdots \\ c & \cdots & d \end{pmatrix}
\sum_{i=1}^{n} \sum_{j=1}^{m} a_{i j} = e^{\sum_{i} x_i} + 2^{\frac{1}{2}} - \frac{-1}{x}
""".strip().split("\n")


@pytest.fixture
def pdf(tmp_path):
    def compiled(body, preamble="", options=""):
        packages = r"\usepackage{amsmath,amssymb,xcolor}" + preamble
        source = rf"\documentclass[{options}]{{article}}{packages}\begin{{document}}{body}\end{{document}}"
        (tmp_path / "a.tex").write_text(source, encoding="utf-8")
        subprocess.run(["pdflatex", "-interaction=batchmode", "a.tex"], cwd=tmp_path, capture_output=True, check=True)
        return (tmp_path / "a.pdf").read_bytes()

    return compiled


def plain(latex):
    """Braces that hold more than one token stay, since they say what a script or a fraction covers."""
    latex = re.sub(r"\\left|\\right(?!a)|\s|\$", "", latex)
    return re.sub(r"\{(\\[A-Za-z]+|[^{}])\}", r"\1", latex)


def formulas(data):
    document = transcribe(data, "a.pdf")
    found = (block for block in document.blocks if isinstance(block, Formula))
    return [block.problem or plain(document.excerpt(block.span)) for block in found]


@pytest.mark.parametrize(
    ("preamble", "options"),
    [
        ("", ""),
        ("", "12pt"),
        (r"\usepackage[T1]{fontenc}\usepackage{lmodern}", "11pt"),
        (r"\usepackage{txfonts}", ""),
        (r"\usepackage{mathpazo}", "11pt"),
    ],
)
def test_formulas_come_back_as_they_were_typed(pdf, preamble, options):
    body = "".join(rf"Displayed, \[{each}\] then inline, \mbox{{${each}$}} again.\par " for each in FORMULAS)
    assert formulas(pdf(body, preamble, options)) == [plain(each) for each in FORMULAS for _ in range(2)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\begin{align} a &= b \\ &\quad + c \\ &= d \tag{R} \\ -e &= f \end{align}", ["a=b+c", "=d", "-e=f"]),
        (r"\begin{equation} \begin{split} a &= (b \\ &\quad - c) \end{split} \end{equation}", ["a=(b-c)"]),
        (r"\begin{multline*} a = b + \\ + c \end{multline*}", ["a=b+c"]),
        (r"\parbox{7em}{We see that $(a + b + c + d) = e$ (so $x = 1$).}", ["(a+b+c+d)=e", "x=1"]),
        (r"\[ \boxed{a = \frac{b}{c}} \]", [r"a=\frac bc"]),
        (r"\[ \binom{n}{k} \] or $\binom{n}{k}$", [r"\binom nk"] * 2),
        (r"\[ a = b \checkmark \]", ["a=b"]),
        (r"Here ${x_i}^T y = \pmb{\alpha}$.", [r"x_i^Ty=\boldsymbol\alpha"]),
        (r"\textbf{Step 2.} The $j$-th entry\footnote{See the notes.} of $\mathbf{X}$ in 2 ways.", ["j", r"\mathbf X"]),
        (r"\begin{enumerate} \item $a = b$ \item $2 c = d$ \end{enumerate}", ["a=b", "2c=d"]),
        (r"Run \texttt{x = y + 1} now: $a = b$.", ["a=b"]),
        (r"It costs \$5 or \$6 [sic], \texttt{<!--} $a = b$ \texttt{-->}.", ["a=b"]),
    ],
)
def test_formulas_are_told_from_what_surrounds_them(pdf, body, expected):
    assert formulas(pdf(body)) == list(map(plain, expected))


def test_text_in_a_bitmap_font_is_read(pdf):
    text = transcribe(pdf(r"Où la matrice $S$ est définie.", r"\usepackage[T1]{fontenc}"), "a.pdf").text
    assert text == "Où la matrice $S$ est définie.\n"


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (r"$a = b \boxplus c$", "a symbol is not known"),
        (
            r"$a = \left(\begin{smallmatrix} 1 & 2 \\ 3 & 4 \\ 5 & 6 \end{smallmatrix}\right)$",
            "a small matrix is not read",
        ),
        (r"$a = \rlap{\rule[2.5pt]{2em}{0.4pt}}b + c$", "a rule in or through"),
        (r"$a = \rlap{$x$}b$", "symbols overlap"),
        (r"$a = {X^T}^{-1}$", "not understood"),
        (r"\begin{align*} a &= (b + c) \\ &\quad (d + e) \end{align*}", "goes on over two lines"),
        (r"Seen, \textcolor{white}{$a = b$}", "it is white"),
        (r"$a = b$ \pdfliteral{0 0 m 5 9 9 5 20 20 c S}", "a drawing is not read"),
        (r"$a = b$ \setbox0\hbox{$c = d$}\pdfxform0\pdfrefxform\pdflastxform", "a picture is not read"),
        (r"$a = b$ \pdfannot width 9pt height 9pt {/Subtype /FreeText /Contents (c = d)}", "added to the page"),
    ],
)
def test_what_is_not_understood_is_said(pdf, body, problem):
    assert any(problem in each for each in formulas(pdf(body)))


def test_a_step_has_its_page_and_place(pdf, tmp_path):
    pdf(r"Let $a, b \in \mathbb{R}$. \newpage Then \vspace{5cm} \[ (a + b)^2 = a^2 + b^2 \]")
    result = check_file(tmp_path / "a.pdf")
    (wrong,) = (step for step in result.steps if step.verdict == "wrong")
    assert (wrong.path, wrong.line) == (f"{tmp_path / 'a.pdf'}#page=2", 2)
    region = result.document.region(wrong.span)
    assert region.page == 2 and 270 < region.top < region.bottom < 320


def test_a_running_head_does_not_break_a_formula(pdf):
    body = r"\pagestyle{myheadings}\markright{Homework} \[ a = b \] \newpage \[ + c \]"
    assert formulas(pdf(body)) == ["a=b+c"]


def handmade(content, entries="", pages=1):
    """A PDF with no table of offsets, which readers rebuild."""
    stream = zlib.compress(content)
    page = "<</Type/Page/MediaBox[0 0 600 800]/Contents 3 0 R/Resources<</Font<</F 4 0 R>>>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{' '.join(f'{at + 6} 0 R' for at in range(pages))}]>>".encode(),
        b"<</Filter/FlateDecode/Length %d>>\nstream\n%b\nendstream" % (len(stream), stream),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        b"<</Producer(Some Office)>>",
        *[page.encode()] * pages,
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + f"trailer\n<</Root 1 0 R/Info 5 0 R{entries}>>\n%%EOF".encode()


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "damaged"),
        (b"$a = b$", "not a PDF"),
        (handmade(b"0 0 m 9 9 l S"), "it is a scan"),
        (handmade(b"BT /F 9 Tf 3 Tr 9 9 Td (a = b) Tj ET"), "it is a scan"),
        (
            handmade(b"BT /F 9 Tf 9 9 Td (a = b) Tj ET"),
            "only PDFs made by TeX are read, and this one is from Some Office",
        ),
        (handmade(b"", "/Encrypt<</Filter/Other>>/ID[(a)(b)]"), "encrypted"),
        (handmade(b" " * (limits.PDF_BYTES + 1)), "size limit of 10 MB"),
        (handmade(b"", pages=101), "limit of 100 pages"),
        (handmade(b"BT /F 9 Tf (%b) Tj ET" % (b"a" * 20_001)), "limit of 20,000 glyphs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, complaint):
    with pytest.raises(InputError, match=complaint):
        transcribe(data, "a.pdf")


def test_reading_is_cut_off(monkeypatch):
    monkeypatch.setattr(limits, "PDF_SECONDS", 0.001)
    with pytest.raises(InputError, match="not read within the limit"):
        read_bytes(handmade(b""), "a.PDF")


def test_a_damaged_file_is_read_or_refused(pdf):
    data = pdf("".join(rf"So \[{each}\]" for each in FORMULAS[:8]), r"\pdfcompresslevel=0\pdfobjcompresslevel=0")
    chance, outcomes = random.Random(0), set()
    for _ in range(12):
        damaged = bytearray(data)
        for at in chance.sample(range(data.index(b"endstream")), 6):
            damaged[at] = chance.choice(b"0123456789-. ()")
        try:
            outcomes.add(bool(transcribe(bytes(damaged), "a.pdf").blocks))
        except InputError:
            outcomes.add("refused")
    assert True in outcomes and False not in outcomes
