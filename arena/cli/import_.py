from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from arena.errors import InputError

Format = StrEnum("Format", ["table", "json"])


def command(
    to: Annotated[Path, typer.Option(metavar="LEAGUE", help="The league file.")],
    export: Annotated[
        Path | None, typer.Argument(metavar="EXPORT", help="The site's download, zipped or not.")
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="CSV", help="The gradebook. It is kept for later imports.")
    ] = None,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print it.")] = Format.table,
) -> None:
    """Enter a class's bots, under aliases, from a course site's download.

    It reads Canvas, Moodle, Blackboard, Gradescope and GitHub Classroom.
    """
    from arena.config.league_file import load_league
    from arena.config.roster import read_roster
    from arena.course.importing import import_class
    from arena.course.listings import render_import

    if export is None and roster is None:
        raise InputError("Give a course site's download, or --roster, or both.")
    league = load_league(to, needs_bots=False)
    print(render_import(import_class(league, export, read_roster(roster) if roster else None), format))
