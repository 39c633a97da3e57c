from enum import StrEnum
from typing import Annotated

import typer

from arena.cli.options import RunFolder

Format = StrEnum("Format", ["text", "json"])


def command(
    run: RunFolder,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print it.")] = Format.text,
) -> None:
    """Look for pairs of bots of which one may be helping the other."""
    from arena.collusion.conduct import Conduct
    from arena.collusion.suspects import judge_pairs
    from arena.collusion.wording import as_json, as_text
    from arena.store.results import load_results
    from arena.store.run import open_run

    with open_run(run) as stored:
        pairs = judge_pairs(load_results(stored), Conduct(stored.group))
    print(as_json(pairs) if format is Format.json else as_text(pairs, run))
