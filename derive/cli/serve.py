"""`derive serve`: a local page that checks as you type."""

import click


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port.")
@click.option("--open/--no-open", "launch", default=None, help="Open the page in a browser [default: from a terminal].")
def command(port: int, launch: bool | None) -> None:
    """Open a page that checks a derivation as you type. Only this computer can reach it."""
    from derive.cli.local_server import listen, serve
    from derive.web.app import create_app
    from derive.web.jobs import warm_up
    from derive.workers import Workers

    with listen(port) as listener, Workers(warm_up) as workers:
        serve(create_app(workers), listener, "Checking", launch)
