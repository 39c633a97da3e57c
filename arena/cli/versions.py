from enum import StrEnum
from typing import Annotated

import typer

from arena.cli.options import RunFolder

Format = StrEnum("Format", ["table", "json"])


def command(
    run: RunFolder,
    bot: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this bot. [default: all that were replaced]")
    ] = None,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print them.")] = Format.table,
) -> None:
    """Show a bot's versions side by side, and whether a change is more than noise."""
    from arena.standings.versions import render_versions, versions_of
    from arena.store.run import open_run

    with open_run(run) as stored:
        name = None if bot is None else stored.entry(bot).name
        by_bot = versions_of(stored)
    chosen = [by_bot.get(name, [])] if name else [own for own in by_bot.values() if len(own) > 1]
    print(render_versions([version for own in chosen for version in own], format))
