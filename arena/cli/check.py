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
    from arena.config.bot_paths import default_name, locate
    from arena.config.league_file import load_league
    from arena.kit.checkup import Checkup

    source = locate(bot, Path())
    terms = load_league(league, needs_bots=False) if league else None
    with Checkup(default_name(bot), bot, source, terms, sandboxed=not no_sandbox).passed():
        pass
