import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from arena.errors import InputError
from arena.text import printable

Format = StrEnum("Format", ["table", "csv", "json"])


def command(
    league: Annotated[Path, typer.Argument(metavar="LEAGUE", help="A league file, or its run.")],
    accounts: Annotated[
        Path | None,
        typer.Option(
            metavar="RUN", help="Give each alias an account for arena serve, and show the new tokens."
        ),
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The server's public address, for the links.")
    ] = None,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print them.")] = Format.table,
) -> None:
    """List a class's key: each student's id, name and alias."""
    from arena.course.class_list import load_class
    from arena.course.listings import render_key
    from arena.server.accounts import Accounts, NewAccount
    from arena.server.database import opened
    from arena.store.run import open_run

    if league.is_dir():
        with open_run(league) as run:
            league = run.league_file or league
    students = load_class(league)
    if not students.students:
        raise InputError(f"No class has been imported to {printable(str(league))}. Use arena import.")
    sign_ins = None
    if accounts:
        with opened(accounts, create=True) as database:
            known = Accounts(database)
            aliases = dict.fromkeys(student.alias for student in students.students)
            tokens = known.add([NewAccount(alias) for alias in aliases])
            sign_ins = {alias: (token, known.link(token, url)) for alias, token in tokens.items()}
    print(render_key(students, format, sign_ins))
    if accounts:
        print(
            "A token is shown only when its account is made. Send each to its owner alone.", file=sys.stderr
        )
