import sys
from typing import Annotated

import typer

from arena.cli.options import NoSandbox
from arena.errors import InputError

_OPPONENTS = ["sample:counter", "sample:greedy"]


def command(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="BOT BOT", help=f"Your opponents. [default: {' '.join(_OPPONENTS)}]"),
    ] = None,
    seat: Annotated[int, typer.Option(min=0, max=2, metavar="N", help="Your seat. Seat 0 acts first.")] = 0,
    target_score: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="The score that ends the match.")
    ] = 10,
    seed: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The same seed deals the same cards again.")
    ] = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Play a match against two bots. You have no clock."""
    from arena.kit.person import Left
    from arena.kit.play import play
    from arena.manni.rules import Rules

    if bots and len(bots) != len(_OPPONENTS):
        raise InputError(f"Give two bots or none, as in: arena play mybot {_OPPONENTS[0]}")
    if sys.stdin is None:
        raise InputError("arena play needs an input to read your moves from.")
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    try:
        play(bots or _OPPONENTS, seat, Rules(target_score=target_score), seed, sandboxed=not no_sandbox)
    except (Left, KeyboardInterrupt) as leaving:
        print("\nYou left the table.")
        if isinstance(leaving, KeyboardInterrupt):
            raise typer.Exit(130) from None
