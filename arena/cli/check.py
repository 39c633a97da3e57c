from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import LeagueTerms, NoSandbox

OneBot = Annotated[str, typer.Argument(metavar="BOT", help="A .py file, a folder, a zip or sample:NAME.")]


def command(
    bot: OneBot,
    league: LeagueTerms = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Try a bot on awkward positions and a few matches. Any fault fails it."""
    from arena.bots.snapshot import default_name, locate
    from arena.kit.checkup import Checkup
    from arena.league.config import load_league

    source = locate(bot, Path())
    terms = load_league(league) if league else None
    with Checkup(default_name(bot), bot, source, terms, sandboxed=not no_sandbox).passed():
        pass
