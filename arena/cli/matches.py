import sys
from enum import StrEnum
from typing import Annotated

import typer

from arena.cli.options import RunFolder

Kind = StrEnum("Kind", ["illegal", "timeout", "crash", "memory", "error", "protocol"])
Order = StrEnum("Order", ["id", "margin", "rounds", "faults"])
Format = StrEnum("Format", ["table", "csv", "json"])

_TABLE_ROWS = 40


def command(
    run: RunFolder,
    bot: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only matches of this bot. Up to three times.")
    ] = None,
    faulted: Annotated[bool, typer.Option("--faulted", help="Only matches with a fault.")] = False,
    fault: Annotated[
        Kind | None, typer.Option(case_sensitive=False, help="Only matches with this kind of fault.")
    ] = None,
    min_margin: Annotated[int | None, typer.Option(metavar="N", help="Only margins of N or more.")] = None,
    max_margin: Annotated[int | None, typer.Option(metavar="N", help="Only margins of N or less.")] = None,
    group: Annotated[str, typer.Option(metavar="ID", help="Only this group's seatings.")] = "",
    sort: Annotated[Order, typer.Option(case_sensitive=False, help="Figures go largest first.")] = Order.id,
    reverse: Annotated[bool, typer.Option("--reverse", help="Sort the other way.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help=f"At most N; 0 for all. [default: {_TABLE_ROWS} in a table]"),
    ] = None,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print them.")] = Format.table,
) -> None:
    """List a run's matches, to find one to replay.

    A match's margin is its highest score less the next. With --bot, the margin and the faults are those
    of the first bot named, so the margin is negative where it was behind.
    """
    from arena.report.listing import Search, find_matches, ordered, render
    from arena.store.run import open_run

    with open_run(run) as stored:
        found = find_matches(stored, Search(bot or (), group, faulted, fault, min_margin, max_margin))
    if limit is None:
        limit = _TABLE_ROWS if format is Format.table else 0
    shown = ordered(found, sort, reverse)[: limit or None]

    if format is not Format.table:
        print(render(shown, format))
    elif shown:
        print(render(shown, format), "* won, ! forfeited", sep="\n\n")
    if not found:
        print("No match fits.", file=sys.stderr)
    elif len(shown) < len(found):
        print(f"That is {len(shown):,} of {len(found):,} matches. --limit 0 lists all.", file=sys.stderr)
