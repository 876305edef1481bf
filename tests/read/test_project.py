import pytest
from click.testing import CliRunner

from derive.cli import main
from derive.read import read_file

DEFINITION = r"\newcommand{\w}{x}"
FOUND, UNKNOWN = ["$x$"], [r"$\w$"]


def book(preamble, body):
    return f"\\documentclass{{book}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}"


@pytest.fixture
def lay_out(tmp_path):
    """Write the files under a folder that `marker` marks as a project, and return the path of the first."""

    def write(files, marker=".git"):
        for name, text in (files | ({f"{marker}/HEAD": ""} if marker else {})).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path / next(iter(files))

    return write


@pytest.mark.parametrize(
    "files",
    [
        {"main.tex": book(DEFINITION, r"$a=b$ \input{ch/one}")},
        {"main.tex": book(r"\input{defs}", r"\include{ch/one.tex}"), "defs.tex": DEFINITION + " $a=b$"},
        {"main.tex": book(r"\usepackage{sty/mine}", r"\import{ch/}{one}"), "sty/mine.sty": DEFINITION},
        {"main.tex": book(DEFINITION, r"\input{ch/part}"), "ch/part.tex": r"\input{ch/one}"},
        {"build/main.tex": book(DEFINITION, r"\input{../ch/one}")},
        {"main.tex": book(r"\def\w{y}", r"\def\w{x}\input{ch/one}\def\w{z}")},
        {"main.tex": book(DEFINITION, r"\input{ch/one}"), "ch/old.tex": book(r"\def\w{y}", r"%\input{one}")},
        {"main.tex": book(r"\def\a{\b\b}\def\mk#1{\def#1{}\a}\mk\c" + DEFINITION, r"\input{ch/one}")},
        {"notation/symbols.tex": DEFINITION},
        {"a.tex": r"\def\w{\helper}", "b/b.tex": r"\def\helper{x}"},
    ],
)
def test_a_chapter_gets_macros_and_nothing_else(sketch, lay_out, files):
    document = read_file(lay_out({"ch/one.tex": r"$\w$"} | files))
    assert sketch(document) == FOUND
    assert len(document.parts) == 1


@pytest.mark.parametrize(
    "head", ["% !TEX root = ../main.tex\n", "\\documentclass[../main]{subfiles}\n\\begin{document}"]
)
def test_a_chapter_may_name_its_main_file(sketch, lay_out, head):
    files = {"ch/one.tex": head + r"$\w$", "main.tex": book(DEFINITION, ""), "ch/other.tex": r"\def\w{y}"}
    assert sketch(read_file(lay_out(files))) == FOUND


def test_the_documents_own_definition_wins(sketch, lay_out):
    path = lay_out({"one.tex": DEFINITION + r"$\w$", "main.tex": book(r"\def\w{y}", r"\input{one}")})
    assert sketch(read_file(path)) == FOUND


@pytest.mark.parametrize(
    "files",
    [
        {"_quarto.yml": "format:\n  pdf:\n    include-in-header: tex/a.tex", "tex/a.tex": r"\def\hat{x}"},
        {"_quarto.yml": "include-in-header:\n  text: |\n    \\renewcommand{\\hat}{x}"},
        {"_output.yml": "includes:\n  in_header: h.html", "h.html": '<script>TeX: {Macros: {hat: "x"}}</script>'},
        {"index.Rmd": "---\ntitle: A\n---\nSome 5% of it.\n\n\\def\\hat{x}"},
        {"_config.yml": "sphinx:\n  macros:\n    'hat': 'x'\n  other:\n    hat: 'y'"},
        {"myst.yml": "project:\n  math:\n    '\\hat': 'x'"},
        {"conf.py": 'raise SystemExit\nmathjax3_config = {"tex": {"macros": {"hat": r"x"}}}'},
        {"conf.py": 'latex_elements = {"preamble": """\n\\\\renewcommand{\\\\hat}{x}\n"""}'},
        {"mkdocs.yml": "extra_javascript:\n  - js/m.js", "js/m.js": 'macros: {\n// hat: "y",\n hat: "x"}'},
        {"hugo.toml": "[params.katex.macros]\n'\\hat' = 'x'\n[other]\nhat = 'y'"},
        {".vscode/settings.json": '{"markdown.math.macros": {"\\\\hat": "x"}}'},
        {"_quarto.yml": "macros:\n  hat: 'y'", "posts/_metadata.yml": "macros:\n  hat: 'x'"},
    ],
)
def test_settings_define_macros(sketch, lay_out, files):
    assert sketch(read_file(lay_out({"posts/a.Rmd": r"$\hat$"} | files))) == FOUND


@pytest.mark.parametrize(
    ("script", "use", "expansion"),
    [
        (r'macros: {b: ["\\mathbf{#1}", 1]}', r"\b x", r"\mathbf{x}"),
        (r"macros: {n: ['|#2|_#1', 2, '2']}", r"\n{x}", "|x|_2"),
        (r'"macros": {"\\n": "\\nabla #1"}', r"\n f", r"\nablaf"),
        (r"macros: {n: String.raw`\nu`}", r"\n", r"\nu"),
        ("MathJax = {loader: {load: ['[tex]/physics']}}", r"\vb x", r"\mathbf{x}"),
    ],
)
def test_a_sites_script_gives_the_missing_macros(sketch, lay_out, script, use, expansion):
    path = lay_out({"_posts/a.md": f"${use}$", "_includes/head.html": f"<script>{script}</script>"})
    assert sketch(read_file(path)) == [f"${expansion}$"]


def test_front_matter_may_name_a_preamble(sketch, lay_out):
    path = lay_out({"a.qmd": "---\ninclude-in-header: p.tex\n---\n$\\hat$", "p.tex": r"\def\hat{x}"}, marker=None)
    assert sketch(read_file(path)) == FOUND


@pytest.mark.parametrize(
    "files",
    [
        {"one.tex": r"$\w$", "a.tex": DEFINITION, "b.tex": r"\def\w{y}"},
        {"one.tex": book("", r"$\w$"), "a.tex": DEFINITION},
        {"one.md": r"$\w$", "node_modules/a.tex": DEFINITION},
    ],
    ids=["files differ", "a whole document", "not the author's"],
)
def test_a_doubtful_definition_is_not_taken(sketch, lay_out, files):
    assert sketch(read_file(lay_out(files))) == UNKNOWN


def test_an_unrelated_file_never_changes_a_standard_command(sketch, lay_out):
    path = lay_out({"one.tex": r"$\hat\w$", "a.tex": DEFINITION + r"\def\hat{y}"})
    assert sketch(read_file(path)) == [r"$\hatx$"]


def test_a_found_macro_may_open_formulas(sketch, lay_out):
    path = lay_out({"one.tex": r"\bd \w \ed", "a.sty": DEFINITION + r"\def\bd{\[}\def\ed{\]}"})
    assert sketch(read_file(path)) == ["$$x$$"]


def test_without_a_marker_only_a_main_file_beside_it_counts(sketch, lay_out, tmp_path):
    files = {"ch/one.tex": r"$\w$", "ch/defs.tex": DEFINITION, "main.tex": book(DEFINITION, r"\input{ch/one}")}
    path = lay_out(files, marker=None)
    assert sketch(read_file(path)) == UNKNOWN
    assert sketch(read_file(path, root=tmp_path)) == FOUND
    (tmp_path / "ch/main.tex").write_text(book(DEFINITION, r"\input{one}"))
    assert sketch(read_file(path)) == FOUND


def test_a_home_folder_is_never_a_project(sketch, lay_out, tmp_path, monkeypatch):
    path = lay_out({"notes/one.tex": r"$\w$", "main.tex": book(DEFINITION, r"\input{notes/one}")})
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert sketch(read_file(path)) == UNKNOWN


def test_nothing_outside_the_root_is_opened(sketch, lay_out, tmp_path):
    files = {"in/a.md": r"$\w$", "in/_quarto.yml": "include-in-header: ../p.tex", "p.tex": DEFINITION}
    path = lay_out(files)
    (tmp_path / "in/link.tex").symlink_to(tmp_path / "p.tex")
    assert sketch(read_file(path)) == FOUND
    assert sketch(read_file(path, root=path.parent)) == UNKNOWN


def test_hidden_files_are_not_included(sketch, lay_out):
    [problem] = sketch(read_file(lay_out({"notes/a.tex": r"\input{../.git/HEAD}"})))
    assert "is not read" in problem


def test_the_search_is_bounded(sketch, lay_out, monkeypatch):
    path = lay_out({"a/one.tex": r"$\w$", "z/z/defs.tex": DEFINITION} | {f"a/{n}.png": "" for n in range(9)})
    monkeypatch.setattr("derive.read.limits.PROJECT_ENTRIES", 10)
    assert sketch(read_file(path)) == UNKNOWN


def test_many_pages_do_not_crowd_out_the_macros(sketch, lay_out, monkeypatch):
    path = lay_out({"a/one.md": r"$\w$", "z/macros.tex": DEFINITION} | {f"a/{n}.md": "" for n in range(9)})
    monkeypatch.setattr("derive.read.limits.PROJECT_FILES", 5)
    assert sketch(read_file(path)) == FOUND


def test_a_changed_file_is_read_again(sketch, lay_out, tmp_path):
    path = lay_out({"one.tex": r"$\w$", "defs.tex": r"\def\w{y}"})
    assert sketch(read_file(path)) == ["$y$"]
    (tmp_path / "defs.tex").write_text(DEFINITION)
    assert sketch(read_file(path)) == FOUND


@pytest.mark.parametrize(
    "include",
    [
        "{{< include _b.qmd >}}",
        "{{< include /ch/_b.qmd >}}",
        "```{include} _b.qmd\n```",
        "```{r, child='_b.qmd'}\n```",
    ],
)
def test_markdown_includes_become_parts(sketch, lay_out, include):
    document = read_file(lay_out({"ch/a.qmd": f"$a$\n\n{include}\n\n$\\w$", "ch/_b.qmd": DEFINITION + "\n$b$"}))
    assert sketch(document) == ["$a$", "$b$", "$x$"]
    assert document.parts[1].path.endswith("_b.qmd")


def test_an_include_between_dollars_gives_macros(sketch, lay_out):
    path = lay_out({"a.qmd": "$$\n{{< include m.tex >}}\n$$\n\n$\\hat$", "m.tex": r"\def\hat{x}"})
    assert sketch(read_file(path)) == FOUND


def test_verbose_says_what_was_read(lay_out, tmp_path, monkeypatch):
    main_file = book(r"\usepackage{physics}" + DEFINITION, r"\input{one}")
    lay_out({"one.tex": r"\input{two}", "two.tex": r"$$\w + \w = 2\w$$", "main.tex": main_file})
    monkeypatch.chdir(tmp_path)
    lines = CliRunner().invoke(main, ["check", "-v", "one.tex"]).output.splitlines()
    assert lines[:4] == ["read with one.tex", "  included  two.tex", "  macros    main.tex", "  package   physics"]


def test_an_included_page_is_checked_once(lay_out, tmp_path):
    lay_out({"a.qmd": "{{< include _b.qmd >}}", "_b.qmd": "$$x + x = 2x$$"})
    assert CliRunner().invoke(main, ["check", "--format", "json", str(tmp_path)]).output.count('"verdict"') == 1


def test_an_empty_file_passes_the_hook(lay_out):
    assert CliRunner().invoke(main, ["check", "--allow-unchecked", str(lay_out({"a.md": ""}))]).exit_code == 0
