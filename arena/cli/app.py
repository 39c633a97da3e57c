"""The list of commands."""

from importlib import import_module
from typing import Annotated

import typer

from arena import __version__

_COMMANDS = (
    *("init", "run", "standings", "report", "faults", "matches", "replay", "export", "verify", "doctor"),
    *("collusion", "serve", "accounts"),
    *("import_", "students", "grade", "feedback"),
    *("new", "check", "compare", "versions", "review", "tune", "submit", "play"),
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"arena {__version__}")
        raise typer.Exit


@app.callback()
def arena(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Run tournaments for bots that play Manni, the three-player trick-taking card game.

    \b
    Hold a league:  arena init demo && arena run demo/league.yaml
    Write a bot:    arena new mybot && arena check mybot
    """


for _name in _COMMANDS:
    app.command(_name.rstrip("_"))(import_module(f"arena.cli.{_name}").command)
