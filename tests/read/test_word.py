"""Word files: those that pandoc makes, and ones with the XML that Word itself writes."""

import io
import re
import shutil
import subprocess
import zipfile

import pytest

from derive import InputError
from derive.read import limits, read_bytes
from derive.read.document import Formula
from derive.steps import check_document

pytestmark = pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")


def docx(markdown):
    return subprocess.run(["pandoc", "--to=docx", "-o", "-"], input=markdown.encode(), capture_output=True).stdout


def with_body(body, **parts):
    """A document whose paragraphs are `body`. Other parts are replaced by their names' stems."""
    source, data = zipfile.ZipFile(io.BytesIO(docx("x"))), io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            text = parts.get(name.rpartition("/")[2].removesuffix(".xml")) or source.read(name).decode()
            archive.writestr(name, re.sub("(?s)(?<=<w:body>).*(?=</w:body>)", lambda _: body, text))
    return data.getvalue()


def maths(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def display(*lines):
    return "<m:oMathPara>" + "".join(f"<m:oMath>{line}</m:oMath>" for line in lines) + "</m:oMathPara>"


def formulas(data):
    document = read_bytes(data, "a.docx")
    found = (block for block in document.blocks if isinstance(block, Formula))
    return [block.problem or re.sub(r"[\s$]", "", document.excerpt(block.span)) for block in found]


@pytest.mark.parametrize(
    "latex",
    [
        r"\|x\|^{2} = \operatorname{tr}(A) + \ln \det A",
        r"a := X' \hat{\beta} + \boldsymbol{\alpha}",
        r"\underbrace{a + b}_{c} = \overbrace{d}^{e}",
        r"\sum_{i}\sum_{j} r_{i} W_{ij} = \min_{x} f",
        r"\begin{aligned} a &= b \\ &= c \end{aligned}",
        r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}",
        r"f = \begin{cases} 1 & x > 0 \\ 0 & x < 0 \end{cases}",
    ],
)
def test_a_formula_comes_back_as_it_was_typed(latex):
    assert formulas(docx(f"$${latex}$$")) == [latex.replace(" ", "")]


def test_a_binomial_is_no_fraction():
    assert r"\binom{n}{k}" in formulas(docx(r"$\binom{n}{k}$"))[0]


def test_a_formula_is_found_in_a_list_a_table_and_a_footnote():
    wrong = "$(a + b)^2 = a^2 + b^2$"
    markdown = f"Let $a, b \\in \\mathbb{{R}}$.\n\n1. {wrong}\n\n| x |\n|---|\n| {wrong} |\n\nText.^[{wrong}]"
    assert formulas(docx(markdown))[1:] == ["(a+b)^{2}=a^{2}+b^{2}"] * 3


def test_each_line_of_a_display_is_a_formula_and_the_text_beside_it_stays():
    data = with_body(f"<w:p><w:r><w:t>Then</w:t></w:r>{display(maths('a=b'), maths('c=d'))}</w:p>")
    assert read_bytes(data, "a.docx").text.split() == ["Then", "$$a", "=", "b$$", "$$c", "=", "d$$"]


def test_an_equation_array_is_aligned():
    rows = f"<m:eqArr><m:e>{maths('a&amp;=b#(1)')}</m:e><m:e>{maths('&amp;=c')}</m:e></m:eqArr>"
    assert formulas(with_body(f"<w:p>{display(rows)}</w:p>")) == [r"\begin{aligned}a&=b\\&=c\end{aligned}"]


def test_latex_typed_as_text_is_read_and_other_text_hides_nothing():
    text = "For $5 &lt;!-- [ see $a^2 = b$ and"
    data = with_body(
        f"<w:p><w:r><w:t>{text}</w:t></w:r><m:oMath>{maths('c=d')}</m:oMath><w:r><w:t>--></w:t></w:r></w:p>"
    )
    assert formulas(data) == ["a^2=b", "c=d"]


def test_a_tracked_insertion_in_a_formula_is_read():
    formula = f"{maths('a=b')}<w:ins>{maths('+c')}</w:ins><m:r><w:ins><m:t>+d</m:t></w:ins></m:r>"
    assert formulas(with_body(f"<w:p>{display(formula)}</w:p>")) == ["a=b+c+d"]


def test_deleted_hidden_and_struck_text_is_not_read():
    hidden = "".join(f"<w:r><w:rPr><w:{name}/></w:rPr><w:t>$x=1$</w:t></w:r>" for name in ("vanish", "strike"))
    body = f"<w:p>{hidden}<w:del><m:oMath>{maths('y=2')}</m:oMath></w:del><m:oMath>{maths('a=b')}</m:oMath></w:p>"
    assert formulas(with_body(body)) == ["a=b"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('<w:r><w:object><o:OLEObject ProgID="Equation.3" r:id="rId99"/></w:object></w:r>', "embedded object"),
        (f"<w:r><w:pict><w:txbxContent><w:p>{display(maths('a=b'))}</w:p></w:txbxContent></w:pict></w:r>", "text box"),
        (
            '<w:r><w:t>y = x</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r>',
            "ordinary",
        ),
        (
            display(f"<m:borderBox><m:borderBoxPr><m:strikeH/></m:borderBoxPr><m:e>{maths('a')}</m:e></m:borderBox>"),
            "struck",
        ),
        (f"<w:unknown><m:oMath>{maths('a=b')}</m:oMath></w:unknown>", "passed over 1"),
    ],
)
def test_what_is_not_read_is_unchecked(content, problem):
    result = check_document(read_bytes(with_body(f"<w:p>{content}</w:p>"), "a.docx"))
    assert [(step.verdict, problem in step.reason) for step in result.steps] == [("unchecked", True)]


def test_a_line_that_libreoffice_left_without_its_sign_is_not_judged():
    body = f"<w:p>{display(maths('a=b'), maths('c'))}</w:p>"
    data = with_body(body, app="<Properties><Application>LibreOffice/7.4</Application></Properties>")
    assert formulas(data) == ["a=b", "LibreOffice may have dropped a sign from this formula"]


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: b"$a = b$", "not a Word document"),
        (lambda: docx("x")[:500], "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0", "has a password"),
        (lambda: with_body("<w:p>"), "damaged"),
        (lambda: with_body("", document='<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "damaged"),
        (lambda: with_body(""), "empty"),
        (lambda: with_body(" " * limits.WORD_XML_BYTES), "size limit of 10 MB"),
        (lambda: with_body("<w:sdt>" * 5000 + "</w:sdt>" * 5000), "nested too deeply"),
    ],
)
def test_what_cannot_be_read_says_why(make, complaint):
    with pytest.raises(InputError, match=complaint):
        read_bytes(make(), "a.docx")


def test_the_lack_of_pandoc_is_named(monkeypatch, tmp_path):
    data = docx("$a = b$")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs pandoc"):
        read_bytes(data, "a.docx")
