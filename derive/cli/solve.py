"""`derive solve`: from an objective to its gradient and closed form."""

import io
import sys

import click

from derive.errors import InputError
from derive.optional import WITHOUT_JAX, has_jax


# An objective may start with a minus sign, which must not be taken for an option.
@click.command("solve", context_settings={"ignore_unknown_options": True})
@click.argument("objective")
@click.option("--wrt", required=True, metavar="SYMBOL", help="The variable, such as w or '\\alpha'.")
@click.option("--given", default="", metavar="PROSE", help="Shapes and facts, such as 'A is symmetric'.")
@click.option("--components", is_flag=True, help="Go by partial derivatives and index sums.")
@click.option("--quick", is_flag=True, help="Leave out JAX and SymPy. Every step is still verified.")
@click.option("--format", "output_format", type=click.Choice(["text", "markdown", "json"]), default="text")
def command(objective: str, wrt: str, given: str, components: bool, quick: bool, output_format: str) -> None:
    """Derive the gradient of OBJECTIVE, in LaTeX, and its closed form where there is one.

    Shapes that are not given are inferred, and stated. The exit status is 0, or 2 if the input cannot be used.
    """
    from derive.render.plain import printable, unmarked
    from derive.solve import solve
    from derive.solve.output import as_json, as_text

    try:
        derivation = solve(objective, wrt, given, components=components, cross_check=not quick)
    except InputError as error:
        click.echo(f"error: {printable(unmarked(str(error), '`'))}", err=True)
        sys.exit(2)
    if not quick and not has_jax():
        click.echo(f"note: {WITHOUT_JAX}", err=True)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    write = as_json if output_format == "json" else as_text
    click.echo(derivation.markdown if output_format == "markdown" else write(derivation), nl=False)
