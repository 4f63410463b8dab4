"""What the commands that show stored results share."""

from collections.abc import Iterable
from pathlib import Path

import click

from arena.cli.options import DEFAULT_FOLDER, Command


def results_argument(command: Command) -> Command:
    """Add DIR and --run. The command gets `folder` and `run`."""
    run = click.option("--run", type=int, metavar="N", help="The folder's N-th run.  [default: its latest]")
    return click.argument("folder", metavar="[DIR]", type=Path, default=DEFAULT_FOLDER)(run(command))


def format_option(command: Command) -> Command:
    """Add --format. The command gets `form`."""
    choices = click.Choice(["table", "csv", "json", "markdown", "latex"], case_sensitive=False)
    return click.option("--format", "form", type=choices, default="table", show_default=True)(command)


def figures_option(default: str) -> Command:
    """Add --figures. The command gets `figures`, a list of formats."""

    def formats(text: str) -> list[str]:
        chosen = list(dict.fromkeys(text.lower().replace(",", " ").split()))
        if chosen != ["none"] and not set(chosen) <= {"png", "svg", "pdf"}:
            raise ValueError(f"{text!r} is not `none` or a list of png, svg and pdf.")
        return [] if chosen == ["none"] else chosen

    described = "The figures' formats, or none."
    return click.option(
        "--figures", type=formats, default=default, show_default=True, metavar="png,svg,pdf", help=described
    )


def tell(lines: Iterable[str]) -> None:
    """Print messages, which are not data, to standard error."""
    for line in lines:
        click.echo(line, err=True)
