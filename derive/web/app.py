"""The routes of the live page. They check the request; `jobs` does the work, in another process."""

from functools import partial
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException

from derive.errors import InputError
from derive.render.html import stylesheet
from derive.render.language import LANGUAGES, translated
from derive.render.report import FORMATS
from derive.web import jobs
from derive.web.exercises import titles
from derive.web.local import MAX_BODY_BYTES, local_app
from derive.web.texts import examples, page_words
from derive.workers import OverdueError, Workers

CHECK_SECONDS = 15.0
REPORT_SECONDS = 120.0

_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
    "font-src data:; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def create_app(workers: Workers, *, check_seconds: float = CHECK_SECONDS) -> Flask:
    """All but the checks run aside, so that successive checks meet one process, which remembers the draft."""
    app = local_app(__name__)
    app.after_request(_protect)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/report.css")
    def report_styles() -> Response:
        return Response(stylesheet(), mimetype="text/css")

    @app.get("/api/texts")
    def texts() -> Response:
        return jsonify({lang: {"words": page_words(lang), "examples": examples(lang)} for lang in LANGUAGES})

    @app.get("/api/exercises")
    def exercises() -> Response:
        return jsonify({lang: workers.run(partial(titles, lang), REPORT_SECONDS, aside=True) for lang in LANGUAGES})

    @app.post("/api/open")
    def open_file() -> Response:
        job = partial(jobs.open_file, request.args["name"], request.get_data(), _language())
        return jsonify(workers.run(job, REPORT_SECONDS, aside=True))

    @app.post("/api/check")
    def check() -> Response:
        return jsonify(workers.run(partial(jobs.preview, _draft()), check_seconds))

    @app.post(f"/api/report.<any({', '.join(FORMATS)}):extension>")
    def report(extension: str) -> Response:
        content = workers.run(partial(jobs.report, _draft(), extension), REPORT_SECONDS, aside=True)
        disposition = {"Content-Disposition": f"attachment; filename=report.{extension}"}
        return Response(content, mimetype="application/octet-stream", headers=disposition)

    @app.errorhandler(Exception)
    def explain(error: Exception) -> tuple[Response, int]:
        status, message = _explanation(error)
        if status == 500:
            app.logger.error("derive failed on a draft: %r", str(error).strip().rpartition("\n")[2])
        return jsonify(error=message), status

    return app


def _protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    return response


def _draft() -> jobs.EditorDraft:
    try:
        body: Any = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict) or not isinstance(body.get("text"), str):
        abort(400, 'send a JSON object with the document as "text"')
    syntax, exercise = body.get("syntax") or None, body.get("exercise") or None
    lang, caret, shown = body.get("lang", "en"), body.get("caret"), body.get("shown", [])
    if syntax not in (None, "markdown", "latex"):
        abort(400, '"syntax" is "markdown" or "latex"')
    if lang not in tuple(LANGUAGES):
        abort(400, f'"lang" is one of {", ".join(LANGUAGES)}')
    if not isinstance(exercise, str | None):
        abort(400, '"exercise" is the name of a built-in exercise')
    if caret is not None and not (isinstance(caret, int) and caret >= 0):
        abort(400, '"caret" is an offset into the text')
    if not (isinstance(shown, list) and all(isinstance(key, str) for key in shown)):
        abort(400, '"shown" is a list of the keys of steps')
    return jobs.EditorDraft(body["text"], syntax, lang, exercise, caret, frozenset(shown))


def _language() -> str:
    return request.accept_languages.best_match(LANGUAGES, "en")


def _explanation(error: Exception) -> tuple[int, str]:
    lang = _language()
    words = page_words(lang)
    match error:
        case InputError():
            return 422, translated(str(error), lang)
        case OverdueError():
            return 503, words["overdue"]
        case HTTPException(code=413):
            return 413, words["too-large"].format(MAX_BODY_BYTES // 1_000_000)
        case HTTPException():
            return error.code or 500, error.description or error.name
        case _:
            return 500, words["crashed"]
