import os
import socket

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import derive
from derive.cli import main
from derive.read import read_text
from derive.read.document import Span
from derive.web import jobs
from derive.web.app import MAX_BODY_BYTES, create_app
from derive.web.offsets import EditorOffsets
from derive.web.texts import examples
from derive.workers import Workers

MISTAKE = "\ufeff🙂 Let $A, B \\in \\mathbb{R}^{n \\times n}$.\r\n\r\nDe\u0301ja\u0300 🙂 $(AB)^T = A^T B^T$ holds.\r\n"


@pytest.fixture(scope="module")
def workers():
    with Workers(jobs.warm_up, count=1) as workers:
        yield workers


@pytest.fixture
def client(workers):
    return create_app(workers, check_seconds=60).test_client()


def cut(text, span):
    """What lies before, within and after a span of UTF-16 units."""
    units, (start, end) = text.encode("utf-16-le"), span
    return [part.decode("utf-16-le") for part in (units[: 2 * start], units[2 * start : 2 * end], units[2 * end :])]


def test_a_repair_fits_the_text_as_it_was_sent(client):
    repair = client.post("/api/check", json={"text": MISTAKE}).json["steps"][-1]["repair"]
    before, _, after = cut(MISTAKE, repair["span"])
    assert after == "$ holds.\r\n"
    assert derive.check(before + repair["latex"] + after).steps[-1].verdict == "proved"


@given(st.lists(st.sampled_from(["a", "🙂", "e\u0301", "\n", "\r\n", "\r", "\u2028"])).map("".join))
def test_offsets_find_the_same_text_in_the_editor(before):
    typed = before + "HERE" + before
    read = read_text(typed).text
    span = Span(read.index("HERE"), read.index("HERE") + 4)
    assert cut(typed, EditorOffsets(typed, read).of(span)) == [before, "HERE", before]


def test_an_empty_editor_is_no_error(client):
    assert client.post("/api/check", json={"text": " "}).json["summary"] == ""


@pytest.mark.parametrize(
    ("request_options", "status"),
    [
        ({"json": {"text": "x"}, "headers": {"Host": "example.org"}}, 400),
        ({"json": {"text": "x"}, "headers": {"Origin": "http://example.org"}}, 403),
        ({"json": {"text": "x"}, "headers": {"Origin": "http://localhost:1"}}, 403),
        ({"json": {"text": "x" * MAX_BODY_BYTES}}, 413),
        ({"data": '{"text": "x"}', "content_type": "text/plain"}, 415),
        ({"data": "{", "content_type": "application/json"}, 400),
        ({"data": "[" * 100_000, "content_type": "application/json"}, 400),
        ({"json": {"text": 1}}, 400),
        ({"json": {"text": "x", "lang": []}}, 400),
        ({"json": {"text": "x", "caret": "0"}}, 400),
        ({"json": {"text": "x", "shown": [[]]}}, 400),
        ({"json": {"text": "x", "syntax": "word"}}, 400),
        ({"json": {"text": "x", "exercise": "../x.toml"}}, 422),
        ({"json": {"text": '{"cells": []}'}}, 422),
    ],
)
def test_a_bad_request_is_refused_in_one_line(client, request_options, status):
    response = client.post("/api/check", **request_options)
    assert response.status_code == status
    assert len(response.json["error"].splitlines()) == 1


def test_a_draft_cannot_read_files(client, tmp_path):
    (tmp_path / "secret.tex").write_text("LEAKED")
    response = client.post("/api/check", json={"text": rf"\input{{{tmp_path}/secret}}", "syntax": "latex"})
    assert response.status_code == 200
    assert "LEAKED" not in response.text and [step["tone"] for step in response.json["steps"]] == ["unchecked"]


def test_successive_checks_meet_one_process_whatever_else_the_page_asks_for():
    met = []

    class Watched(Workers):
        def run(self, job, seconds, **options):
            met.append(super().run(os.getpid, **options))
            return b"" if job.func is jobs.report else {}

    with Watched(count=2) as workers:
        client = create_app(workers).test_client()
        for route in ("check", "check", "report.html", "check", "open?name=a.md", "check"):
            assert client.post(f"/api/{route}", json={"text": "x"}).status_code == 200
    assert [pid == met[0] for pid in met] == [True, True, False, True, False, True]


def test_an_overdue_check_says_so():
    with Workers(count=1) as workers:
        response = create_app(workers, check_seconds=0).test_client().post("/api/check", json={"text": MISTAKE * 500})
    assert response.status_code == 503
    assert "took too long" in response.json["error"]


def test_a_busy_port_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = CliRunner().invoke(main, ["serve", "--port", str(taken.getsockname()[1])])
    assert run.exit_code == 2
    [line] = run.stderr.splitlines()
    assert "--port" in line


@pytest.mark.parametrize(("example", "mistakes"), list(zip(examples(), [1, 0, 0, 3], strict=True)))
def test_the_examples_hold_just_the_mistakes_they_announce_and_each_can_be_repaired(example, mistakes):
    text = example["text"]
    wrong = [step for step in derive.check(text).steps if step.verdict == "wrong"]
    assert len(wrong) == mistakes
    for step in reversed(wrong):
        text = text[: step.repair.span.start] + step.repair.latex + text[step.repair.span.end :]
    assert derive.check(text).status == 0
