"""The routes of `derive review`: the class page, with a form for each mark."""

from threading import Lock

from flask import Flask, Response, redirect, request, send_from_directory
from werkzeug import Response as Redirect

from derive.errors import InputError
from derive.grade.intake.submissions import TEXTS
from derive.grade.output.class_page import class_page
from derive.grade.results_folder import ResultsFolder
from derive.web.local import local_app


def create_app(folder: ResultsFolder, secret: str) -> Flask:
    """Every address starts with `/secret/`, so that other users of this computer cannot read or change marks."""
    app, writing = local_app(__name__), Lock()

    @app.get(f"/{secret}/")
    def page() -> str:
        return class_page(folder.register(), with_forms=True)

    @app.get(f"/{secret}/<any(feedback, work):kind>/<path:name>")
    def file(kind: str, name: str) -> Response:
        is_text = kind == "work" and name.endswith(tuple(TEXTS))
        mimetype = "text/plain" if is_text else None
        return send_from_directory(folder.path.resolve() / kind, name, mimetype=mimetype, max_age=0)

    @app.post(f"/{secret}/settle")
    def settle() -> Redirect:
        form = request.form
        score = None if "undo" in form else form.get("score", float("nan"), type=float)
        with writing:
            folder.settle(form["id"], score, form.get("comment", ""), form.get("work"))
        return redirect(".", 303)

    @app.errorhandler(InputError)
    def explain(error: InputError) -> Response:
        return Response(f"error: {error}", 400, mimetype="text/plain")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(
            {"Content-Security-Policy": "frame-ancestors 'none'", "X-Content-Type-Options": "nosniff"}
        )
        return response

    return app
