"""What `arena run` would play, and what that would take."""

import secrets
import time
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import islice
from math import comb
from pathlib import Path
from typing import NamedTuple

from arena.config.league_file import League
from arena.league import resume_checks
from arena.league.rehearsal import Rehearsal
from arena.league.season import Season, prepare_season, require_a_table, tell_of_absentees
from arena.manni.chance import SEATINGS
from arena.manni.record import ROUND_BYTES
from arena.model.entrant import Entrant
from arena.model.group import Plan
from arena.model.watcher import Watcher
from arena.schedule import plans
from arena.schedule.adaptive import budget_in_groups
from arena.schedule.teams import sides
from arena.store import history
from arena.store.folder import LOG_BYTES, holds_run
from arena.store.run import open_run
from arena.workers.pool import Workers
from arena.workers.shift_planner import Planner

_EMPTY_BYTES = 200_000
_ROW_BYTES = 140  # of a stored match, besides its rounds
_SHIFTS_AHEAD = 60
_OWN_SECONDS = 0.7  # for Arena to start, and to work out the standings


class Estimate(NamedTuple):
    entered: int
    qualified: int
    trios: int
    scheduled: int
    to_play: int
    later: int
    """The most matches that further waves and the final may add. Time and disk include them."""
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
    began = time.monotonic()
    with ExitStack() as stack:
        run = stack.enter_context(open_run(folder)) if holds_run(folder) and not fresh else None
        if run and resume_checks.must_start_over(league, run):
            run = None
        settings = resume_checks.with_its_clock(league.settings, run) if run else league.settings
        # A secret of its own: a rehearsal must not show the bots the deals that will count.
        season = prepare_season(settings, secrets.token_bytes(16), entrants, run, workers, watcher)
        waves = history.waves(run, season.versions, settings.schedule) if run else []
        waves += filter(None, [plans.opening_wave(settings, season.qualified, waves)])
        plan = plans.league_plan(settings, season.qualified, waves)
        played = history.played(run, season.versions, plan, "league") if run else {}
        final = run.progress_of("final").played if run else 0
        is_over = run is not None and run.settings == settings and not run.open_ended
    seconds = time.monotonic() - began + _OWN_SECONDS
    tell_of_absentees(season, watcher)
    require_a_table(season)
    planner = season.planner(workers, plan, played)
    scheduled, to_play = planner.scheduled, planner.unassigned
    later = _later(season, plan) if to_play else 0 if is_over else max(0, _later(season, plan) - final)
    copies = {each.program.folder for each in entrants if each.program}
    disk = _EMPTY_BYTES + sum(path.lstat().st_size for copy in copies for path in copy.rglob("*"))
    if plan:
        rehearsal = Rehearsal(season, list(plan), workers)
        pace = _seconds_a_match(season.planner(workers, plan, played if to_play else {}), rehearsal)
        seconds += (to_play + later) * pace / min(max(1, to_play + later), max(1, workers.size()))
        matches = scheduled + later
        disk += int(matches * (_ROW_BYTES + ROUND_BYTES * rehearsal.rounds_a_match))
        disk += sum(
            min(LOG_BYTES, size * matches // rehearsal.matches) for size in rehearsal.printed.values()
        )
    return Estimate(len(entrants), len(season.programs), len(plan), scheduled, to_play, later, seconds, disk)


def _later(season: Season, plan: Plan) -> int:
    settings, groups = season.settings, 0
    if settings.schedule == "adaptive":
        groups += max(0, budget_in_groups(settings, season.qualified) - sum(plan.values()))
    if settings.final:
        teams = set(sides(each for each in season.qualified if not each.baseline).values())
        groups += comb(min(settings.final.top, len(teams)), 3) * settings.final.repeats
    return groups * len(SEATINGS)


def _seconds_a_match(planner: Planner, rehearsal: Rehearsal) -> float:
    """For one worker. The last of the shifts that are looked at stand for those after them."""
    matches = planner.unassigned
    shifts = [
        (len(shift.fixtures), rehearsal.seconds_for(shift))
        for shift in islice(iter(planner.next_shift, None), _SHIFTS_AHEAD)
    ]
    counts, seconds = zip(*shifts[-_SHIFTS_AHEAD // 2 :], strict=True)
    rest: float = planner.unassigned * sum(seconds) / sum(counts)
    return (sum(each for _, each in shifts) + rest) / matches
