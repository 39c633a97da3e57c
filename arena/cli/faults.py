from typing import Annotated

import typer

from arena.cli.options import RunFolder


def command(
    run: RunFolder,
    bot: Annotated[str | None, typer.Argument(metavar="BOT", help="One bot's name.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Show every fault, not one for each cause.")] = False,
) -> None:
    """Explain bots' faults: the position, the move, the traceback."""
    from arena.report.faults import tell_faults
    from arena.store.run import open_run

    with open_run(run) as stored:
        for number, paragraph in enumerate(tell_faults(stored, bot, every=every)):
            print("\n" * bool(number) + paragraph)
