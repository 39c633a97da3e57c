import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import LeagueTerms, NoSandbox, Workers
from arena.errors import InputError
from arena.text import counted, printable

if TYPE_CHECKING:
    from arena.kit.compare import Comparison, Question

Format = StrEnum("Format", ["text", "json"])


def command(
    new: Annotated[str, typer.Argument(metavar="NEW", help="A .py file, a folder, a zip or sample:NAME.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to measure it against.")],
    field: Annotated[str, typer.Option(metavar="BOT", help="The bot in the third seat.")] = "sample:counter",
    margin: Annotated[
        float, typer.Option(metavar="POINTS", help="Bots within this many points a round are equal.")
    ] = 0.05,
    max_matches: Annotated[
        int, typer.Option(min=6, max=6_000_000, metavar="N", help="Give up as undecided after this many.")
    ] = 6000,
    league: LeagueTerms = None,
    seed: Annotated[str, typer.Option(metavar="TEXT", help="Another seed gives other deals.")] = "0",
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print it.")] = Format.text,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Play two bots until it is known which is stronger."""
    from dataclasses import replace

    from arena.cli.progress import watching
    from arena.config.bot_paths import locate
    from arena.config.league_file import load_league
    from arena.kit.compare import ROLES, Question, compare
    from arena.manni.chance import SEATINGS
    from arena.manni.rules import HAND_SIZE
    from arena.model.settings import Settings
    from arena.sandbox.grants import require_hidden
    from arena.workers.local import local_workers, usable_cores

    if not 0 <= margin < HAND_SIZE:
        raise InputError(f"--margin is {margin:g}, but must be 0 or more and under {HAND_SIZE}. Try 0.05.")
    specs = dict(zip(ROLES, (new, old, field), strict=True))
    sources = {role: locate(spec, Path()) for role, spec in specs.items()}
    labels = {role: f"{spec} ({role})" for role, spec in specs.items()}
    settings = load_league(league).settings if league else Settings("compare")
    if league and not no_sandbox:
        require_hidden([league])
    settings = replace(settings, repeats=max_matches // len(SEATINGS))
    question = Question(sources, labels, settings, margin, printable(seed))
    with watching() as watcher, local_workers(workers or usable_cores(), sandboxed=not no_sandbox) as pool:
        comparison = compare(question, pool, watcher)
    for role, count in comparison.faults.items():
        warning = f"{labels[role]} made {counted(count, 'fault')}, and the referee's moves for it count."
        print(printable(warning), file=sys.stderr)
    print(_json(question, comparison) if format is Format.json else _text(question, comparison))


def _json(question: "Question", comparison: "Comparison") -> str:
    import json

    lead = comparison.lead
    answer = {
        "verdict": comparison.verdict,
        "difference": lead.difference,
        "ci": lead.interval,
        "matches": lead.matches,
        "margin": question.margin,
        "faults": {role: comparison.faults[role] for role in question.sources},
    }
    return json.dumps(answer, allow_nan=False)


def _text(question: "Question", comparison: "Comparison") -> str:
    from arena.kit.compare import figures

    new, old, field = map(printable, question.labels.values())
    verdicts = {
        "better": f"{new} is better than {old}.",
        "worse": f"{new} is worse than {old}.",
        "equal": f"{new} and {old} are equal, to within {question.margin:g} points a round.",
        "undecided": f"Undecided between {new} and {old}. Raise --max-matches or --margin.",
    }
    return (
        f"{verdicts[comparison.verdict]}\nNew less old: {figures(comparison.lead)}\n"
        f"Played: {comparison.lead.matches:,} matches with {field}"
    )
