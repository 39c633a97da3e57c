import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from arena.cli.options import RunFolder
from arena.errors import InputError
from arena.text import printable


def command(
    run: RunFolder,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write it. [default: RUN/report]")
    ] = None,
    replays: Annotated[
        str | None,
        typer.Option(
            metavar="N|all",
            help="Include each bot's N best, worst and faulted matches, or all matches. "
            "[default: all in a small run, else up to 3]",
        ),
    ] = None,
    bot: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Also include all of this bot's matches.")
    ] = None,
    match: Annotated[list[str] | None, typer.Option(metavar="ID", help="Also include this match.")] = None,
) -> None:
    """Write a static site with standings, bot pages and replays."""
    from arena.cli.progress import watching
    from arena.report.selection import Wanted
    from arena.report.site import write_site
    from arena.store.run import open_run

    wanted = Wanted(_how_many(replays), bot or (), match or ())
    out = run / "report" if out is None else out.expanduser()
    with open_run(run) as stored, watching() as watcher:
        written = write_site(stored, out, wanted, watcher)

    print(printable(f"Wrote {out / 'index.html'}"))
    print(f"Open {(out / 'index.html').resolve().as_uri()}")
    print(printable(written.replays))
    print(printable(f"To share it, publish only {out}: the run's own folder holds the secret and the bots."))
    if not written.standings.complete:
        print("The run is unfinished, so groups that still lack a seating are left out.", file=sys.stderr)


def _how_many(text: str | None) -> int | Literal["all"] | None:
    if text is None:
        return None
    word = text.strip().lower()
    if word == "all":
        return "all"
    if not (word.isdecimal() and len(word) <= 9):
        raise InputError(f"--replays {printable(text)}: give a count, such as 10, or all.")
    return int(word)
