"""The command line. Each command is one module, imported only when it is called."""

import atexit
import gc
import importlib

import click

from derive.garbage import collecting_rarely

COMMANDS = ("check", "report", "solve", "grade", "review", "serve", "fit")


class LazyGroup(click.Group):
    """Keeps JAX, SciPy and Flask off the start-up path of the commands that do not need them."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"derive.cli.{cmd_name}").command
        return command


@click.group(cls=LazyGroup)
@click.version_option(package_name="derive")
def main() -> None:
    """Check the matrix calculus in lecture notes and homework, step by step."""
    click.get_current_context().with_resource(collecting_rarely())
    atexit.register(gc.freeze)  # or Python would search every object for cycles on its way out
