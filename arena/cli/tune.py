import sys
from enum import StrEnum
from typing import Annotated

import typer

from arena.cli.options import DealSeed, Field, LeagueTerms, NoSandbox, Workers

Format = StrEnum("Format", ["text", "json"])


def command(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A .py file, a folder or a zip.")],
    param: Annotated[
        list[str], typer.Option(metavar="NAME=VALUES", help="LOW..HIGH or a,b,c. Give it for each param.")
    ],
    max_matches: Annotated[
        int, typer.Option(min=36, max=600_000, metavar="N", help="For the search and the measuring together.")
    ] = 2400,
    field: Field = None,
    league: LeagueTerms = None,
    seed: DealSeed = "0",
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print it.")] = Format.text,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Search a bot's params, and measure the best against its defaults."""
    import json

    from arena.cli.progress import watching
    from arena.kit.compare import pose
    from arena.kit.tune.space import read_space
    from arena.kit.tune.stages import tune
    from arena.kit.tune.wording import as_json, as_text, space_lines, warnings
    from arena.workers.local import local_workers, usable_cores

    space = read_space(param)
    question = pose(bot, bot, field, league, max_matches=max_matches, seed=seed, sandboxed=not no_sandbox)
    print(*space_lines(space), sep="\n", file=sys.stderr)
    with watching() as watcher, local_workers(workers or usable_cores(), sandboxed=not no_sandbox) as pool:
        tuned = tune(question, space, max_matches, pool, watcher)
    for warning in warnings(tuned):
        print(warning, file=sys.stderr)
    print(json.dumps(as_json(tuned), allow_nan=False) if format is Format.json else as_text(tuned))
