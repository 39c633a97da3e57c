import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.grade import MovedLeague
from arena.cli.options import RunFolder
from arena.text import counted, printable


def command(
    run: RunFolder,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the pages.")],
    league: MovedLeague = None,
) -> None:
    """Write a page for each student: the grade, the faults, and rounds to learn from."""
    from arena.course.feedback import write_feedback
    from arena.course.grades import grade_run
    from arena.store.run import open_run

    with open_run(run) as stored:
        grades = grade_run(stored, league)
        pages = write_feedback(stored, grades, out)
    for note in grades.notes:
        print(printable(note), file=sys.stderr)
    print(printable(f"Wrote {counted(pages, 'page')} to {out}. Each is for its student alone."))
