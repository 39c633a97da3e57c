import sys
from collections import Counter
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import DealSeed, Field, LeagueTerms, NoSandbox, Workers
from arena.errors import InputError
from arena.text import counted, printable

if TYPE_CHECKING:
    from arena.kit.compare import Comparison, Question

Format = StrEnum("Format", ["text", "json"])


def command(
    new: Annotated[str, typer.Argument(metavar="NEW", help="A .py file, a folder, a zip or sample:NAME.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to measure it against.")],
    field: Field = None,
    margin: Annotated[
        float, typer.Option(metavar="POINTS", help="Bots within this many points a round are equal.")
    ] = 0.05,
    max_matches: Annotated[
        int, typer.Option(min=6, max=6_000_000, metavar="N", help="Give up as undecided after this many.")
    ] = 6000,
    league: LeagueTerms = None,
    seed: DealSeed = "0",
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print it.")] = Format.text,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Play two bots until it is known which is stronger."""

    from arena.cli.progress import watching
    from arena.kit.compare import compare, pose
    from arena.manni.rules import HAND_SIZE
    from arena.workers.local import local_workers, usable_cores

    if not 0 <= margin < HAND_SIZE:
        raise InputError(f"--margin is {margin:g}, but must be 0 or more and under {HAND_SIZE}. Try 0.05.")
    question = pose(
        new, old, field, league, max_matches=max_matches, margin=margin, seed=seed, sandboxed=not no_sandbox
    )
    with watching() as watcher, local_workers(workers or usable_cores(), sandboxed=not no_sandbox) as pool:
        comparison = compare(question, pool, watcher)
    for role, count in comparison.faults.items():
        warning = (
            f"{question.labels[role]} made {counted(count, 'fault')}, and the referee's moves for it count."
        )
        if forfeits := comparison.forfeits[role]:
            warning += f" A forfeit counts as a match without a trick, and it made {forfeits:,}."
        print(printable(warning), file=sys.stderr)
    print(_json(question, comparison) if format is Format.json else _text(question, comparison))
    if not comparison.finished:
        raise typer.Exit(130)


def _json(question: "Question", comparison: "Comparison") -> str:
    import json

    def by_role(counts: Counter[str]) -> dict[str, int]:
        return {
            "new": counts["new"],
            "old": counts["old"],
            "field": sum(counts[role] for role in question.fields),
        }

    points, wins = comparison.duel.points, comparison.duel.wins
    answer = {
        "verdict": comparison.verdict,
        "difference": points.difference,
        "ci": points.interval,
        "matches": points.matches,
        "margin": question.margin,
        "faults": by_role(comparison.faults),
        "forfeits": by_role(comparison.forfeits),
        "win_rate_difference": wins.difference,
        "win_rate_ci": wins.interval,
        "finished": comparison.finished,
    }
    return json.dumps(answer, allow_nan=False)


def _text(question: "Question", comparison: "Comparison") -> str:
    from arena.kit.compare import figures

    new, old, *fields = map(printable, question.labels.values())
    verdicts = {
        "better": f"{new} is better than {old}.",
        "worse": f"{new} is worse than {old}.",
        "equal": f"{new} and {old} are equal, to within {question.margin:g} points a round.",
        "undecided": f"Undecided between {new} and {old}. Raise --max-matches or --margin.",
    }
    unfinished = f"Unfinished: stopped before a verdict between {new} and {old}."
    points, wins = comparison.duel.points, comparison.duel.wins
    lines = [verdicts[comparison.verdict] if comparison.finished else unfinished]
    if points.groups:
        lines += [f"New less old: {figures(points)}", f"In win rate:  {figures(wins, 'of matches', '+z.1%')}"]
    return "\n".join([*lines, f"Played: {points.matches:,} matches with {', '.join(fields)}"])
