from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The league's folder. It is made if need be.")
    ],
) -> None:
    """Start a league: write a league.yaml that runs as it is."""
    import shlex

    from arena.config.starter import write_starter
    from arena.text import printable

    path = write_starter(folder)
    typed = printable(shlex.quote(str(path)))
    print(f"Wrote {printable(str(path))}.")
    print(f"  Play it:      arena run {typed}")
    print(f"  Enter a bot:  arena submit BOT --to {typed}")
