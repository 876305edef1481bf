"""Runs a page's server until it is interrupted. Only this computer can reach it."""

import logging
import os
import signal
import socket
import sys

import click
from flask import Flask
from werkzeug.serving import make_server

from derive.cli.console import fail

HOST = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """Exits with status 2 if the port is taken, which Werkzeug would report in its own way."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        fail(f"cannot listen on port {port} ({cause}): choose another with --port")


def serve(app: Flask, listener: socket.socket, doing: str, launch: bool | None, path: str = "/") -> None:
    """Print `doing` and the address. A browser is opened if `launch` says so, or by default from a terminal."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the caller's workers are stopped too
    port = listener.getsockname()[1]
    server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
    address = f"http://{HOST}:{port}{path}"
    click.echo(f"{doing} at {address} (Ctrl-C to stop)")
    if sys.stdout.isatty() if launch is None else launch:
        click.launch(address)
    server.serve_forever()
