"""`derive solve`: from an objective to its gradient and closed form."""

from itertools import pairwise
from pathlib import Path

import click

from derive.cli.console import escape_unencodable_output, fail
from derive.errors import InputError
from derive.optional import WITHOUT_JAX, has_jax


class _Command(click.Command):
    """An objective may start with a minus sign, and must not then be searched for the letters of short options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {"-o", *ctx.help_option_names}
        is_formula = [
            arg[:1] == "-" != arg[1:2] and arg not in options and before not in ("-o", "--output")
            for before, arg in pairwise(["", *args])
        ]
        return super().parse_args(ctx, [" " * formula + arg for formula, arg in zip(is_formula, args, strict=True)])


@click.command("solve", cls=_Command)
@click.argument("objective")
@click.option("--wrt", required=True, multiple=True, metavar="SYMBOL", help="A variable, such as w. May be repeated.")
@click.option("--subject-to", multiple=True, metavar="EQUATION", help="A constraint. May be repeated.")
@click.option("--given", multiple=True, metavar="PROSE", help="Shapes and facts, such as 'A is symmetric'.")
@click.option("--components", is_flag=True, help="Go by partial derivatives and index sums.")
@click.option("--quick", is_flag=True, help="Leave out JAX and SymPy. Every step is still verified.")
@click.option("--format", "output_format", type=click.Choice(["text", "markdown", "json"]), default="text")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, readable=False),
    metavar="OUT",
    help="Save the page too. The name ends in .html, .md, .tex or .pdf.",
)
def command(
    objective: str,
    wrt: tuple[str, ...],
    subject_to: tuple[str, ...],
    given: tuple[str, ...],
    components: bool,
    quick: bool,
    output_format: str,
    output: Path | None,
) -> None:
    """Derive the gradient of OBJECTIVE, in LaTeX, and its closed form where there is one.

    Shapes that are not given are inferred, and stated. The exit status is 0, or 2 if the input cannot be used.
    """
    from derive.solve import solve
    from derive.solve.output import as_json, as_text
    from derive.text import printable, unmarked

    try:
        if output:
            from derive.render.report import format_of, write_report  # slow to import

            format_of(output)
        prose = ". ".join(each.rstrip(". ") for each in given)
        derivation = solve(objective, wrt, prose, subject_to=subject_to, components=components, cross_check=not quick)
        if output:
            write_report(derivation.result, output)
            click.echo(f"wrote {printable(str(output))}", err=True)
    except InputError as error:
        fail(unmarked(str(error), "`"))
    if not quick and not has_jax():
        click.echo(f"note: {WITHOUT_JAX}", err=True)
    escape_unencodable_output()
    write = as_json if output_format == "json" else as_text
    click.echo(derivation.markdown if output_format == "markdown" else write(derivation), nl=False)
