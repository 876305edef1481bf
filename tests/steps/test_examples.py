"""The pages of examples/ check clean, and a mistake in any of their rows never passes."""

import re
from pathlib import Path

import pytest

import derive

NAMES = ("backpropagation", "elbo", "em", "kalman", "kernel-ridge", "pca", "svm-dual")
PAGES = [Path(__file__).parents[2] / "examples" / f"{name}.md" for name in NAMES]


@pytest.mark.parametrize("page", PAGES, ids=NAMES)
def test_page_checks_clean(page):
    result = derive.check_file(page)
    assert result.status == 0
    assert result.counts["proved"] >= 4


@pytest.mark.parametrize("page", PAGES, ids=NAMES)
def test_a_planted_factor_never_passes(page):
    text = page.read_text(encoding="utf-8")
    steps = [step for step in derive.check(text).steps if step.verdict != "given"]
    for step in steps:
        at = step.span.start + re.search(r"= -?", text[step.span.start : step.span.end]).end()
        spoilt = derive.check(text[:at] + r"3 \cdot " + text[at:]).steps
        [verdict] = [each.verdict for each in spoilt if each.span.start <= at < each.span.end]
        assert verdict in ("wrong", "unchecked"), step.source
