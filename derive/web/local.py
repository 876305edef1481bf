"""What every local server shares: it answers only its own pages, on this computer."""

from flask import Flask, abort, request

MAX_BODY_BYTES = 1_000_000


def local_app(name: str) -> Flask:
    app = Flask(name)
    # A page elsewhere can point its own name at 127.0.0.1, but cannot then hide that name.
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MAX_BODY_BYTES)
    app.before_request(_refuse_other_origins)
    return app


def _refuse_other_origins() -> None:
    own = f"{request.scheme}://{request.host}"
    if request.headers.get("Origin", own) != own:
        abort(403, "only the page that this server gave out may call it")
