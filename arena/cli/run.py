import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import NoSandbox, Workers
from arena.errors import ArenaError, InputError
from arena.limits import roughly, size
from arena.text import counted, printable

if TYPE_CHECKING:
    from arena.league.estimate import Estimate


def command(
    league_file: Annotated[Path, typer.Argument(metavar="LEAGUE", help="A league file.")],
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="The run's folder. [default: runs/<the file's stem>]")
    ] = None,
    workers: Workers = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the file and the bots, and estimate time and disk.")
    ] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Move the old run aside, and start again.")] = False,
    no_sandbox: NoSandbox = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
    ] = None,
) -> None:
    """Play what is left of a league, then print the standings."""
    from arena.cli.progress import watching
    from arena.league.runner import RunOptions, rehearse_league, run_league

    if cluster is not None and workers is not None:
        raise InputError("--workers is for this machine. With --cluster, every worker of the cluster plays.")
    options = RunOptions(league_file, out, workers, cluster, not no_sandbox, fresh)
    estimate, to_mend = None, ""
    try:
        with watching() as watcher:
            if dry_run:
                estimate = rehearse_league(options, watcher)
            else:
                to_mend = run_league(options, watcher, watcher.show_leaders)
    except KeyboardInterrupt:
        again = shlex.join(["arena", *(word for word in sys.argv[1:] if word != "--fresh")])
        more = "" if dry_run else f" The finished matches are stored. To go on, run: {printable(again)}"
        print(f"Interrupted.{more}", file=sys.stderr)
        raise typer.Exit(130) from None
    if estimate:
        _print_estimate(estimate)
    else:
        _print_standings(options.folder)
    if to_mend:
        raise ArenaError(to_mend)


def _print_estimate(estimate: "Estimate") -> None:
    stored = estimate.scheduled - estimate.to_play
    print(f"Bots:     {estimate.qualified} of {estimate.entered} qualify")
    print(f"Schedule: {counted(estimate.trios, 'trio')}, {counted(estimate.scheduled, 'match', 'matches')}")
    print(
        f"To play:  {counted(estimate.to_play, 'match', 'matches')}" + f" ({stored:,} stored)" * bool(stored)
    )
    if estimate.later:
        print(f"Later:    up to {counted(estimate.later, 'more match', 'more matches')}, by the results")
    print(f"Time:     about {roughly(estimate.seconds)}")
    print(f"Disk:     about {size(estimate.disk)}")


def _print_standings(folder: Path) -> None:
    from arena.standings.formats import render
    from arena.standings.table import compute_standings
    from arena.standings.versions import with_changes
    from arena.store.run import open_run

    with open_run(folder) as run:
        print(render(with_changes(run, compute_standings(run))), flush=True)
    print(f"\nFor a site with replays: arena report {printable(shlex.quote(str(folder)))}", file=sys.stderr)
