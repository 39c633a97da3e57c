"""The geometry of the first page's charts. Positions are percentages, so that a chart fits any width."""

from dataclasses import dataclass
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from arena.manni.chance import SEATINGS
from arena.standings.intervals import Interval
from arena.standings.table import Row, Standings
from arena.store.results import Results

_POINTS_ON_A_LINE = 50
_HEAT_STEPS = 4


class Scale(NamedTuple):
    low: float
    high: float

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 1)


@dataclass(frozen=True)
class Intervals:
    """The measure that ranks the bots, on a scale that holds every interval."""

    scale: Scale
    par: float
    """What a bot would get among equals."""
    by_bot: dict[str, tuple[float, Interval | None]]


@dataclass(frozen=True)
class Trend:
    """Each bot's win rate as groups were added."""

    groups: tuple[int, int]
    """The counts at the left and right ends."""
    levels: dict[str, float]
    """Grid lines: each label, and its distance from the top."""
    lines: dict[str, str]
    """By bot: the points of an SVG polyline."""


def intervals(standings: Standings, ranked: list[Row]) -> Intervals:
    by_wins = standings.rank_by == "wins"
    by_bot = {
        row.bot: (row.win_rate or 0, row.win_rate_ci)
        if by_wins
        else (row.points_per_round or 0, row.points_per_round_ci)
        for row in ranked
    }
    par = 1 / 3 if by_wins else sum(value for value, _ in by_bot.values()) / max(len(by_bot), 1)
    ends = [par - 0.01, par + 0.01, *(end for value, span in by_bot.values() for end in span or [value])]
    return Intervals(Scale(min(ends), max(ends)), par, by_bot)


def trend(results: Results, names: list[str]) -> Trend | None:
    """Groups are added repeat by repeat, which unlike the order of play is the same in equal runs.

    Within a repeat they are shuffled, or a bot's line would show the alphabet of its opponents.
    """
    total = len(results.trio)
    if total < 2:
        return None
    order = np.lexsort((np.random.default_rng(0).random(total), results.repeat))
    points = min(total, _POINTS_ON_A_LINE)
    point = np.arange(total) * points // total
    wins, groups = np.zeros((2, points, len(results.names)))
    cells = point[:, np.newaxis], results.bots[order]
    np.add.at(wins, cells, results.wins[order].sum(axis=1))
    np.add.at(groups, cells, 1)
    drawn = [results.names.index(name) for name in names]
    wins, groups = wins[:, drawn], groups[:, drawn]
    counts, played = np.bincount(point).cumsum().tolist(), groups.cumsum(axis=0) > 0
    rates = wins.cumsum(axis=0) / np.maximum(groups.cumsum(axis=0) * len(SEATINGS), 1)

    lowest = min(floor(10 * rates[played].min()), 9)
    highest = max(ceil(10 * rates[played].max()), lowest + 1)
    across, down = Scale(counts[0], total), Scale(highest / 10, lowest / 10)
    lines = {
        name: " ".join(
            f"{across.at(count)},{down.at(rate)}"
            for count, rate, known in zip(counts, rates[:, bot].tolist(), played[:, bot], strict=True)
            if known
        )
        for bot, name in enumerate(names)
    }
    tenths = range(lowest, highest + 1, 1 if highest - lowest < 7 else 2)
    return Trend((counts[0], total), {f"{10 * tenth}%": down.at(tenth / 10) for tenth in tenths}, lines)


def heat(share: float) -> int:
    """One of nine shades, with an even record in the middle. They are closest near it, where most are."""
    steps = sum(abs(share - 0.5) > edge for edge in (0.025, 0.1, 0.2, 0.35))
    return _HEAT_STEPS + (steps if share > 0.5 else -steps)


def close_runs(ranked: list[Row]) -> list[list[Row]]:
    """The stretches of the table in which no bot can be told apart from the next."""
    runs: list[list[Row]] = [[]]
    for row in ranked:
        runs[-1].append(row)
        if row.apart_from_next is not False:
            runs.append([])
    return [run for run in runs if len(run) > 1]
