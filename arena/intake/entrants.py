"""Everyone in a league: the listed bots, and the entries of its submissions folder."""

import os
from dataclasses import replace
from pathlib import Path

from arena.config.league_file import League
from arena.config.listed_bots import MAX_BOTS, twin_of
from arena.errors import InputError
from arena.intake.snapshot import CannotStart, UnusableBot, snapshot
from arena.intake.submissions import Submitted, submitted
from arena.model.entrant import Entrant
from arena.model.program import Program
from arena.text import counted
from arena.typed.spelling import missing, shown


def gather(
    league: League, into: Path, run: Path | None = None, *, more_to_come: bool = False
) -> list[Entrant]:
    """Copy every bot into `into`: the listed ones in their order, the submissions by name, then baselines.

    `run` is the folder of the run that they go on in, if any. What it holds already need not be copied.
    """
    entries = _submissions(league)
    _check_size(league, len(league.bots) + len(entries), more_to_come)
    holders = _holders(league, entries)

    def copy(source: Path) -> Program:
        if held := holders.get(Path(os.path.realpath(source))):
            raise UnusableBot(
                source, f"its folder holds {held}, which it must not see. Give it a folder of its own."
            )
        return snapshot(source, into, run)

    listed, mistakes = [], []
    for bot in (*league.bots, *league.baselines):
        try:
            program = replace(copy(bot.source), params=bot.params)
            listed.append(Entrant(bot.name, bot.source, program, team=bot.team))
        except CannotStart as error:
            listed.append(Entrant(bot.name, bot.source, None, error.reason, bot.team))
        except UnusableBot as error:
            mistakes.append(f"{shown(league.path)}:{bot.line}: {error}")
    if mistakes:
        raise InputError("\n".join(mistakes))
    entrants, baselines = listed[: len(league.bots)], listed[len(league.bots) :]
    for name, source, problem in entries:
        try:
            entrants.append(Entrant(name, source, None if problem else copy(source), problem))
        except UnusableBot as error:
            entrants.append(Entrant(name, source, None, error.reason.replace("\n", " ")))
    for each in baselines:
        entrants += [replace(each, name=name, baseline=each.name) for name in (each.name, twin_of(each.name))]
    return entrants


def _submissions(league: League) -> list[Submitted]:
    if league.submissions is None:
        return []
    if not os.path.exists(league.submissions):
        raise InputError(f"{shown(league.path)}: the submissions folder {missing(league.submissions)}")
    return submitted(league.submissions, league.listed_names)


def _check_size(league: League, bots: int, more_to_come: bool) -> None:
    where = shown(league.path)
    if bots > MAX_BOTS:
        raise InputError(
            f"{where}: there are {bots:,} bots, and the limit is {MAX_BOTS:,}. Split the league."
        )
    if more_to_come:
        return
    if league.baselines and not bots:
        raise InputError(
            f"{where}: the gauntlet has no entrant yet. Add one with `arena submit`, or under bots."
        )
    if bots < 3 and not league.baselines:
        raise InputError(
            f"{where}: the league has {counted(bots, 'bot')}, but Manni needs at least three. "
            "Add more under bots, such as sample:greedy."
        )


def _holders(league: League, entries: list[Submitted]) -> dict[Path, str]:
    """The folders that can't be a bot, since its copy would show it the seed or a rival's code."""
    bots = [(bot.name, bot.source) for bot in (*league.bots, *league.baselines)]
    # A submission that is a link is refused, and must not take down the rival that it points into.
    bots += [(name, source) for name, source, _ in entries if not source.is_symlink()]
    private = [(source, f"another bot, {shown(name)}") for name, source in bots]
    private.append((league.path, "the league file"))
    return {folder: what for path, what in private for folder in Path(os.path.realpath(path)).parents}
