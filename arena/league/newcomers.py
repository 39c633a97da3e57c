"""What a bot that enters during play is given ahead of the queue: enough for a first rating, and soon."""

from heapq import nsmallest

from arena.league.season import Season
from arena.model.group import Plan, Trio, trio_of
from arena.referee.jobs import expected_decisions
from arena.schedule.teams import may_meet, sides
from arena.workers.shift_planner import thinking_seconds

FIRST_REPEATS = 2
_FIRST_TRIOS = 3
_QUICK_SECONDS = 0.5
"""Of thinking, in one match."""


def is_quick(season: Season, trio: Trio) -> bool:
    return _seconds(season, trio) <= _QUICK_SECONDS


def first_groups(season: Season, plan: Plan, name: str) -> Plan:
    """Its quickest tables."""
    own = nsmallest(
        _FIRST_TRIOS, (trio for trio in plan if name in trio), lambda trio: _seconds(season, trio)
    )
    return {trio: min(plan[trio], FIRST_REPEATS) for trio in own}


def quickest_table(season: Season, name: str) -> Trio | None:
    """With any two bots that it may meet, whether or not the schedule has asked for them."""
    table, side = [name], sides(season.qualified)
    for other in sorted(side, key=lambda other: thinking_seconds(season.usage[other])):
        if len(table) < 3 and may_meet([*table, other], side):
            table.append(other)
    return trio_of(*table) if len(table) == 3 else None


def _seconds(season: Season, trio: Trio) -> float:
    thinking = sum(thinking_seconds(season.usage[name]) for name in trio)
    return thinking * expected_decisions(season.settings.rules)
