"""What `arena run` would play, and what that would take."""

import secrets
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from arena.config.league_file import League
from arena.league import resume_checks
from arena.league.season import Season, prepare_season, require_a_table, tell_of_absentees
from arena.manni.chance import SEATINGS
from arena.manni.record import ROUND_BYTES
from arena.manni.rules import HAND_SIZE
from arena.model.entrant import Entrant
from arena.model.usage import Usage
from arena.model.watcher import Watcher
from arena.referee.jobs import expected_decisions
from arena.schedule import plans
from arena.store import history
from arena.store.folder import holds_run
from arena.store.run import open_run
from arena.workers.dispatch import play_schedule
from arena.workers.pool import Workers
from arena.workers.shift_planner import Planner, starting_seconds, thinking_seconds

_SAMPLE_SECONDS = 3.0
_ROW_BYTES = 200  # of a stored match, besides its rounds


class Estimate(NamedTuple):
    entered: int
    qualified: int
    trios: int
    scheduled: int
    to_play: int
    seconds: float
    disk: int


def estimate_league(
    league: League,
    entrants: Sequence[Entrant],
    folder: Path,
    workers: Workers,
    watcher: Watcher,
    *,
    fresh: bool,
) -> Estimate:
    """Try the bots and play for a few seconds, storing nothing."""
    with ExitStack() as stack:
        run = stack.enter_context(open_run(folder)) if holds_run(folder) and not fresh else None
        if run and resume_checks.must_start_over(league, run):
            run = None
        # A secret of its own: a rehearsal must not show the bots the deals that will count.
        season = prepare_season(league.settings, secrets.token_bytes(16), entrants, run, workers, watcher)
        settings, entries = league.settings, season.qualified
        waves = history.waves(run, season.versions, settings.schedule) if run else []
        waves += filter(None, [plans.opening_wave(settings, entries, waves)])
        plan = plans.league_plan(settings, entries, waves)
        played = history.played(run, season.versions, plan, "league") if run else {}
    tell_of_absentees(season, watcher)
    require_a_table(season)
    planner = season.planner(workers, plan, played)
    to_play = planner.unassigned
    decisions = expected_decisions(league.settings.rules)
    usages = [season.usage[name] for name in season.programs]
    seconds = 0.0
    if to_play:
        thinking = to_play * 3 * decisions * fmean(map(thinking_seconds, usages))
        starting = len(SEATINGS) * sum(map(starting_seconds, usages))
        rest = to_play * 3 * decisions * _other_seconds(season, planner, workers)
        seconds = (thinking + starting + rest) / min(to_play, max(1, workers.size()))
    copies = {each.program.folder for each in entrants if each.program}
    disk = sum(path.lstat().st_size for copy in copies for path in copy.rglob("*"))
    disk += int(planner.scheduled * (_ROW_BYTES + ROUND_BYTES * decisions / HAND_SIZE))
    return Estimate(len(entrants), len(season.programs), len(plan), planner.scheduled, to_play, seconds, disk)


def _other_seconds(season: Season, planner: Planner, workers: Workers) -> float:
    """What a decision takes besides the thinking that trials can measure."""
    seconds = 0.0
    total = Usage()
    began = time.monotonic()
    for report in play_schedule(planner, workers):
        seconds += report.seconds
        for name, usage in report.usage.items():
            total.add(usage)
            seconds -= usage.start_seconds + usage.decisions * thinking_seconds(season.usage[name])
        if time.monotonic() - began - total.start_seconds / max(1, workers.size()) > _SAMPLE_SECONDS:
            break
    return max(0.0, seconds) / max(1, total.decisions)
