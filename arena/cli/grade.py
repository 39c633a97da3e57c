import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import RunFolder
from arena.cli.students import Format
from arena.text import printable

MovedLeague = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The league file, if it has moved since the run.")
]


def command(
    run: RunFolder,
    format: Annotated[
        Format, typer.Option(case_sensitive=False, help="With a roster, the course site takes the CSV back.")
    ] = Format.table,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The gradebook's column. [default: the league's name]")
    ] = None,
    league: MovedLeague = None,
) -> None:
    """Give each student points for the baselines that their bot reached, with the reason."""
    from arena.course.gradebook import render_grades
    from arena.course.grades import grade_run
    from arena.course.listings import identical_notes
    from arena.store.run import open_run

    with open_run(run) as stored:
        grades = grade_run(stored, league)
    print(render_grades(grades, format, column), flush=True)
    for note in [*identical_notes(grades.students), *grades.notes]:
        print(printable(note), file=sys.stderr)
