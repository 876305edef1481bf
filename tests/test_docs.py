"""The examples of the README and the docs run, their links lead somewhere, and no option is left out of them."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
import pytest
from markdown_it import MarkdownIt

from derive.cli import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def examples(page):
    return [token for token in tokens(page) if token.type == "fence" and token.info == "python"]


def anchors(page):
    """As GitHub makes them from the headings."""
    found = tokens(page)
    titles = [found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    return [link for child in inline if (link := child.attrGet("href") or child.attrGet("src"))]


def resolves(page, link):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = page.parent / unquote(address.path) if address.path else page
    if not target.exists():
        return False
    return not address.fragment or target.suffix != ".md" or unquote(address.fragment) in anchors(target)


# course.md's example builds the whole course, which tests/course does already.
@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page) and page.name != "course.md"], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    if "sklearn" in "".join(example.content for example in examples(page)):
        pytest.importorskip("sklearn")
    for folder in ROOT.glob("examples"):
        shutil.copytree(folder, tmp_path / folder.name)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}  # a page's examples build on one another
    for example in examples(page):
        padding = "\n" * (example.map[0] + 1)  # so that a traceback gives the line of the page
        exec(compile(padding + example.content, page, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


COMMAND_PAGES = {"report": "reports", "grade": "grading", "review": "grading"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_on_the_page_of_its_command(name):
    page = (ROOT / "docs" / f"{COMMAND_PAGES.get(name, name)}.md").read_text(encoding="utf-8")
    written = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", page))
    options = [each for each in main.get_command(None, name).params if isinstance(each, click.Option)]
    assert options
    assert [each.opts for each in options if written.isdisjoint([*each.opts, *each.secondary_opts])] == []
