import sys

import pytest

from derive import progress


@pytest.mark.parametrize(("is_terminal", "quiet", "is_drawn"), [(True, 0, True), (True, 60, False), (False, 0, False)])
def test_the_bar_shows_on_a_terminal_once_the_run_is_long_and_is_erased(
    capsys, monkeypatch, is_terminal, quiet, is_drawn
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", quiet)
    with progress.ProgressBar() as bar:
        bar.show(1, 2, "reading")
    line = f"[{'#' * 15:30}]  50%  reading"
    assert capsys.readouterr().err == (f"\r{line}\r{' ' * len(line)}\r" if is_drawn else "")
