import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import NoSandbox, Workers
from arena.errors import InputError


class _Remarks:
    """A ladder's work has no end to show progress towards."""

    def begin(self, task: str, unit: tuple[str, str], done: int, total: int) -> None:
        pass

    def advance(self, steps: int) -> None:
        pass

    def say(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)


def command(
    league_file: Annotated[Path, typer.Argument(metavar="LEAGUE", help="A league file.")],
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Where to keep it. [default: runs/<the file's stem>]")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler.")
    ] = None,
) -> None:
    """Run a live league: entrants upload, and anyone can watch."""
    from arena.league.runner import RunOptions
    from arena.server.serving import serve_league

    if cluster and workers:
        raise InputError("--workers can't go with --cluster, where every worker plays.")
    try:
        serve_league(RunOptions(league_file, out, workers, cluster, not no_sandbox), host, port, _Remarks())
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
