"""Who stands where, and how sure that is."""

from dataclasses import dataclass
from itertools import pairwise

from arena.manni.chance import SEATINGS
from arena.model.entry import Status
from arena.model.settings import RankBy
from arena.standings.intervals import Interval, bot_totals, points_per_round, win_rates
from arena.standings.notes import advice_on, notes_on
from arena.store.results import Results, load_results
from arena.store.run import Run


@dataclass(frozen=True)
class Row:
    """One bot. These are the fields of the JSON, and a figure that doesn't exist is `None`."""

    rank: int | None
    bot: str
    status: Status
    matches: int
    wins: float
    win_rate: float | None
    win_rate_ci: Interval | None
    mean_score: float | None
    points_per_round: float | None
    points_per_round_ci: Interval | None
    faults: int
    restarts: int
    apart_from_next: bool | None
    """Whether it is clearly ahead of the next row by the ranking measure; `None` if no ranked row follows."""


@dataclass(frozen=True)
class Standings:
    league: str
    rank_by: RankBy
    rows: list[Row]
    """Best first, then the bots without a whole group."""
    matches: int
    """Those that count: the matches of whole groups."""
    scheduled: int
    sandboxed: bool
    notes: list[str]
    """What a reader must know besides the figures, as plain sentences that may be published."""
    advice: list[str]
    """What the organiser can do next. It names the run's folder, so it is only for the terminal."""

    @property
    def complete(self) -> bool:
        return self.matches == self.scheduled


def compute_standings(run: Run, results: Results | None = None) -> Standings:
    """`results` spares a second reading for a caller that has loaded them."""
    if results is None:
        results = load_results(run)
    rows = _rows(run, results)
    matches = len(results.trio) * len(SEATINGS)
    faults = sum(row.faults for row in rows)
    return Standings(
        league=run.settings.name,
        rank_by=run.settings.rank_by,
        rows=rows,
        matches=matches,
        scheduled=run.progress.scheduled,
        sandboxed=not run.progress.unsandboxed,
        notes=notes_on(run, matches),
        advice=advice_on(run, faults),
    )


def _rows(run: Run, results: Results) -> list[Row]:
    wins, points = win_rates(results), points_per_round(results)
    first, second = (wins, points) if run.settings.rank_by == "wins" else (points, wins)
    matches = bot_totals(results, len(SEATINGS)).astype(int).tolist()
    faults = bot_totals(results, results.faults.sum(axis=1)).astype(int).tolist()

    merits = list(zip(first.values, second.values, strict=True))
    ranked = sorted((bot for bot, count in enumerate(matches) if count), key=merits.__getitem__, reverse=True)
    ranks = {merits[bot]: rank for rank, bot in reversed(list(enumerate(ranked, 1)))}
    apart = {bot: first.tells_apart(bot, below) for bot, below in pairwise(ranked)}
    unranked = [bot for bot, count in enumerate(matches) if not count]
    unranked.sort(key=lambda bot: run.entries[bot].status != "ok")
    return [
        Row(
            rank=ranks.get(merits[bot]),
            bot=results.names[bot],
            status=run.entries[bot].status,
            matches=matches[bot],
            wins=wins.totals[bot],
            win_rate=wins.values[bot],
            win_rate_ci=wins.intervals[bot],
            mean_score=points.totals[bot] / matches[bot] if matches[bot] else None,
            points_per_round=points.values[bot],
            points_per_round_ci=points.intervals[bot],
            faults=faults[bot],
            restarts=run.usage[results.names[bot]].restarts,
            apart_from_next=apart.get(bot),
        )
        for bot in ranked + unranked
    ]
