from pathlib import Path
from typing import Annotated

import typer

from arena.cli.check import OneBot
from arena.cli.options import NoSandbox


def command(
    bot: OneBot,
    to: Annotated[
        str, typer.Option(metavar="LEAGUE|URL", help="The league file, or a live league's address.")
    ],
    name: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="NAME", help="Its name in the league. [default: its file's or folder's]"
        ),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the entry that has this name.")] = False,
    no_sandbox: NoSandbox = False,
) -> None:
    """Check a bot, then copy it into a league's submissions folder.

    With a URL, upload it to `arena serve` with the token in ARENA_TOKEN, and wait for its trials there.
    """
    import shlex

    from arena.config.bot_paths import default_name, locate
    from arena.config.league_file import load_league
    from arena.errors import InputError
    from arena.kit.checkup import Checkup
    from arena.kit.submit import Submission
    from arena.kit.upload import is_url, upload
    from arena.text import printable

    if is_url(to):
        if name is not None:
            raise InputError("--name can't go with a URL: your bot plays under your account's name.")
        upload(locate(bot, Path()), to)
        return
    source, league = locate(bot, Path()), load_league(Path(to))
    submission = Submission(source, league, default_name(bot) if name is None else name, replace=replace)
    with Checkup(submission.name, bot, source, league, sandboxed=not no_sandbox).passed() as program:
        replaced = submission.enter(program)
    instead = f", in place of the earlier {replaced.name}" if replaced else ""
    print(printable(f"Entered as {submission.entry}{instead}."))
    print(printable(f"  Play its matches:  arena run {shlex.quote(to)}"))
