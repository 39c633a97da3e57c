import sys
from enum import StrEnum
from typing import Annotated

import typer

from arena.cli.options import RunFolder

Format = StrEnum("Format", ["table", "markdown", "csv", "json", "html", "latex"])


def command(
    run: RunFolder,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print them.")] = Format.table,
    crosstable: Annotated[
        bool, typer.Option("--crosstable", help="Show how often each bot finishes above each other.")
    ] = False,
) -> None:
    """Print a run's standings, also while it is being played."""
    from arena.standings.crosstable import compute_crosstable
    from arena.standings.formats import render, render_crosstable
    from arena.standings.table import compute_standings
    from arena.standings.versions import with_changes
    from arena.store.results import load_results
    from arena.store.run import open_run
    from arena.text import printable

    with open_run(run) as stored:
        results = load_results(stored)
        standings = compute_standings(stored, results)
        if format is Format.table:
            standings = with_changes(stored, standings)
    if crosstable:
        print(render_crosstable(standings, compute_crosstable(results, standings), format))
    else:
        print(render(standings, format))
    if format is Format.csv:
        for note in standings.notes:
            print(printable(note), file=sys.stderr)
