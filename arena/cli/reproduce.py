"""`arena reproduce`"""

import textwrap
from pathlib import Path

import click

from arena.cli import INTERRUPTED


@click.command()
@click.argument("studies", metavar="[STUDY]...", nargs=-1)
@click.option("--quick", is_flag=True, help="Seconds, not minutes; too small to settle a claim.")
@click.option("-d", "--defense", "defenses", multiple=True, metavar="SPEC", help="Add a defense; repeat for more.")
@click.option("--reading", "readings", multiple=True, metavar="NAME", help="Play this reading alone.")
@click.option("-j", "--jobs", type=int, metavar="N", help="Worker processes.  [default: all cores]")
@click.option("--out", type=Path, default="arena-studies", show_default=True, metavar="DIR", help="For figures, CSV.")
def command(
    studies: tuple[str, ...],
    quick: bool,
    defenses: tuple[str, ...],
    readings: tuple[str, ...],
    jobs: int | None,
    out: Path,
) -> None:
    """Test the claims of the papers behind the arena.

    Prints each claim with its measured value, its 95% interval and its verdict. A claim that fails is a finding:
    the exit status stays 0.

    \b
    STUDY is any of these, and all of them by default:
      adaptive-learners  adaptive-bounds  top-k  lower-bound
      huber  quantile  mean-estimation
    The readings of adaptive-learners are:
      thesis  game  thesis-clock  thesis-projected  game-projected
    """
    from arena.leaderboards.running.options import RunOptions
    from arena.studies.claims import WIDTH
    from arena.studies.reproduce import reproduce

    try:
        for name, findings in reproduce(studies, quick, defenses, readings, RunOptions(out=out, jobs=jobs)):
            click.echo(f"== {name}{' (quick: too small to settle a claim)' if quick else ''} ".ljust(WIDTH, "=") + "\n")
            for claim in findings.claims:
                click.echo("\n".join(claim.lines()) + "\n")
            for note in findings.notes:
                click.echo(textwrap.fill(note, WIDTH) + "\n")
    except KeyboardInterrupt:  # unlike a tournament, a study keeps no episodes to carry on from
        click.echo(f"Interrupted. The studies that had ended are in {out}.", err=True)
        click.get_current_context().exit(INTERRUPTED)
    click.echo(f"Figures and CSV files are in {out}.", err=True)
