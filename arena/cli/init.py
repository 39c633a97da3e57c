from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The league's folder. It is made if need be.")
    ],
    course: Annotated[
        bool, typer.Option("--course", help="For a class: a gauntlet with points for each baseline.")
    ] = False,
) -> None:
    """Start a league: write a league.yaml that runs as it is."""
    import shlex

    from arena.config.starter import write_starter
    from arena.text import printable

    path = write_starter(folder, course=course)
    typed = printable(shlex.quote(str(path)))
    print(f"Wrote {printable(str(path))}.")
    if course:
        print(f"  Add a class:  arena import EXPORT --to {typed} --roster CSV")
    print(f"  Play it:      arena run {typed}")
    print(f"  Enter a bot:  arena submit BOT --to {typed}")
