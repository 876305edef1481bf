import json
import unicodedata

import pytest

from derive.errors import InputError
from derive.read import read_bytes, read_file, read_text

PAGE = "# Dérivée\n\nLa matrice $A$ est symétrique, d'où :\n\n$$\n\\alpha - b = c\n$$\n"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (PAGE.replace("\n", "\r\n").encode(), "a.md"),
        (PAGE.replace("\n", "\r").encode(), "a.md"),
        (PAGE.encode("utf-8-sig"), "a.md"),
        (PAGE.encode("utf-16"), "a.md"),
        (PAGE.encode("cp1252"), "a.md"),
        (unicodedata.normalize("NFD", PAGE).encode(), "a.md"),
        (PAGE.encode(), "A.RMD"),
        (PAGE.replace(" ", "\xa0").encode(), "a.md"),
        (PAGE.replace("\\alpha -", "α −").encode(), "a.md"),
        (PAGE.replace("$$\n\\", "\\[\n\\").replace("$$", "\\]").replace("$A$", "\\(A\\)").encode(), "a.md"),
        (PAGE.replace("$$\n\\", "```math\n\\").replace("$$", "```").encode(), "a.md"),
        (notebook(("markdown", PAGE.splitlines(keepends=True))).encode(), "a.IPYNB"),
        (notebook(("markdown", PAGE)).encode(), "<stdin>"),
    ],
)
def test_every_saved_form_reads_the_same(sketch, data, name):
    blocks = ["# Dérivée", "La matrice", "$A$", "est symétrique, d'où :", "$$\\alpha-b=c$$"]
    assert sketch(read_bytes(data, name)) == blocks


@pytest.mark.parametrize(
    ("text", "syntax"), [("\\section{A}\n$a$", "latex"), ("# A\n\\item", "markdown"), ("$a$", "markdown")]
)
def test_syntax_is_told_from_content(text, syntax):
    assert read_text(text).syntax == syntax


def test_notebook_cells_count_code_and_share_macros(sketch):
    text = notebook(("markdown", "$\\def\\a{x}$ $$b"), ("code", "'$y$'"), ("markdown", ["so\n", "$\\a$"]))
    document = read_text(text, path="a.ipynb")
    assert sketch(document) == ["!this $$ is never closed by $$", "so", "$x$"]
    assert document.place(document.blocks[-1].span.start) == ("a.ipynb", 3, 2, 1)


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (bytes(range(256)) * 4, "a.md", "binary"),
        (b'{"cells": [', "a.ipynb", "broken JSON at line 1"),
        (b"[" * 100_000, "a.ipynb", "nests too deeply"),
        (b"[]", "a.ipynb", "no list of cells"),
        (b'{"cells": [1]}', "a.ipynb", "cell 1"),
        (notebook(("markdown", [1])).encode(), "a.ipynb", "cell 1 is not text"),
        (b"a" * 5_000_001, "a.md", "size limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused(data, name, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(data, name)


@pytest.mark.parametrize("name", ["a.md", "a.tex", "a.ipynb"])
@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf \n"])
def test_an_empty_file_has_no_blocks(data, name):
    assert read_bytes(data, name).blocks == ()


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_file(tmp_path / "a.md")


def test_includes_become_parts(sketch, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "mine.sty").write_text("% \\def\\w{no}\n\\newcommand{\\w}{x} $z$")
    (tmp_path / "parts/one.tex").write_text("\n$\\w$ \\input two")
    (tmp_path / "parts/two.tex").write_text("$b$")
    (tmp_path / "main.tex").write_text("\\usepackage{amsmath,mine} $a$ \\include{parts/one} $c$")
    document = read_file(tmp_path / "main.tex")
    assert sketch(document) == ["$a$", "$x$", "$b$", "$c$"]
    places = [document.place(block.span.start) for block in document.blocks if hasattr(block, "tokens")]
    assert (places[1].path, places[1].line) == (str(tmp_path / "parts/one.tex"), 2)
    assert places[3].path == str(tmp_path / "main.tex")


@pytest.mark.parametrize("name", ["../outside", "link", "{folder}/outside.tex"])
def test_includes_stay_within_the_root(sketch, tmp_path, name):
    (tmp_path / "notes").mkdir()
    (tmp_path / "outside.tex").write_text("$x$")
    (tmp_path / "notes/link.tex").symlink_to(tmp_path / "outside.tex")
    main = tmp_path / "notes/main.tex"
    main.write_text(f"\\input{{{name.format(folder=tmp_path)}}}")
    [problem] = sketch(read_file(main))
    assert "is not read" in problem
    assert sketch(read_file(main, root=tmp_path)) == ["$x$"]


def test_text_includes_nothing(sketch, tmp_path):
    (tmp_path / "other.tex").write_text("$x$")
    [problem] = sketch(read_text("\\input{other}", path=str(tmp_path / "main.tex")))
    assert "is not read" in problem


def test_a_file_that_includes_itself_is_read_once(sketch, tmp_path):
    (tmp_path / "a.tex").write_text("$x$ \\input{a} $y$")
    assert sketch(read_file(tmp_path / "a.tex")) == ["$x$", "!a includes itself, so it is read only once", "$y$"]


def test_doubling_includes_are_refused(tmp_path):
    for level in range(15):
        (tmp_path / f"{level}.tex").write_text(f"\\input{{{level + 1}}}" * 2)
    with pytest.raises(InputError, match="limit of 1,000 files"):
        read_file(tmp_path / "0.tex")
