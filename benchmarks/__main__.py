"""Prints the tables of docs/speed.md."""

import platform
from importlib.metadata import version

import click
from threadpoolctl import threadpool_limits

from benchmarks import commands, costs, in_process

QUICK = {
    "tournaments": in_process.tournaments,
    "loops": in_process.loops,
    "filters": in_process.filters,
    "replays": in_process.replays,
    "class": in_process.plain_class,
    "environments": in_process.environments,
    "start-up": commands.start_up,
    "memory": commands.memory,
}
LONG = {"study": commands.study, "suite": commands.whole_suite}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*QUICK, *LONG, "costs"]))
def main(parts: tuple[str, ...]) -> None:
    """Run the named PARTS, or all of them. `suite` takes as long as all the others together."""
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "river", "vowpalwabbit", "gymnasium"))
    click.echo(f"Python {platform.python_version()}, {packages}\n")
    rows = []
    with threadpool_limits(1):
        for name, measure in (QUICK | LONG).items():
            for row in measure() if name in parts or not parts else ():
                click.echo(f"{row.work}: {row.measured}", err=True)
                rows.append(f"| {row.work} | {row.measured} | {row.target} | {'yes' if row.met else 'no'} |")
        if rows:
            click.echo("\n".join(["| Work | Measured | Target | Met |", "|---|---|---|---|", *rows, ""]))
        if "costs" in parts or not parts:
            click.echo("\n".join(costs.tables()))


main()
