from enum import StrEnum
from typing import Annotated

import typer

from arena.cli.options import RunFolder

Format = StrEnum("Format", ["table", "json"])


def command(
    run: RunFolder,
    bot: Annotated[str, typer.Option(metavar="NAME", help="The bot to review.")],
    against: Annotated[
        str | None,
        typer.Option(metavar="RIVAL", help="The bot to hold it against. [default: its best opponent]"),
    ] = None,
    worst: Annotated[int, typer.Option(min=0, max=10_000, metavar="N", help="How many rounds to list.")] = 10,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print it.")] = Format.table,
) -> None:
    """Show where a bot lost points to a rival that held the same cards."""
    import json

    from arena.review.findings import review
    from arena.review.wording import as_json, as_text
    from arena.store.results import load_results
    from arena.store.run import open_run

    with open_run(run) as stored:
        found = review(stored, load_results(stored), bot, against, worst=worst)
    print(json.dumps(as_json(found, run), indent=2) if format is Format.json else as_text(found, run))
