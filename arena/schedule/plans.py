"""What the loop asks of a schedule, whichever the league has.

`entries` are the bots that qualified, and `waves` are the stored ones among them.
"""

from collections.abc import Callable, Sequence

from arena.model.entry import Entry
from arena.model.group import Plan, Wave
from arena.model.settings import Settings
from arena.schedule import adaptive
from arena.schedule.close_calls import close_calls
from arena.schedule.gauntlet import gauntlet_plan
from arena.schedule.teams import kept_apart, may_meet, sides
from arena.schedule.trios import schedule_trios
from arena.store.results import Results


def league_plan(settings: Settings, entries: Sequence[Entry], waves: Sequence[Wave]) -> Plan:
    """The groups that count in the league stage, as far as they are known."""
    if settings.schedule == "gauntlet":
        return gauntlet_plan(settings, entries, waves)
    if settings.schedule == "adaptive":
        return adaptive.plan(settings, entries, _allowed(entries, waves))
    side = sides(entries)
    trios = schedule_trios(list(side), settings)
    if len(set(side.values())) < len(side):
        trios = kept_apart(trios, side)
    return dict.fromkeys(trios, settings.repeats)


def opening_wave(settings: Settings, entries: Sequence[Entry], waves: Sequence[Wave]) -> Wave | None:
    """What newcomers play first. It needs no results, so it can be asked for while others play."""
    if settings.schedule == "adaptive":
        return adaptive.opening(settings, entries, _allowed(entries, waves))
    return None


def plays_in_waves(settings: Settings) -> bool:
    """Whether `next_wave` can ever give one."""
    return settings.schedule == "adaptive" or bool(settings.grading)


def next_wave(
    settings: Settings, entries: Sequence[Entry], waves: Sequence[Wave], results: Callable[[], Results]
) -> Wave | None:
    """What follows once all of `league_plan` is played. `None` ends the league stage."""
    if settings.schedule == "adaptive":
        return adaptive.following(settings, entries, _allowed(entries, waves), results())
    return close_calls(settings, entries, results()) if settings.grading else None


def _allowed(entries: Sequence[Entry], waves: Sequence[Wave]) -> list[Wave]:
    """Bots that met may have joined one team since."""
    side = sides(entries)
    return [Wave(kind, tuple(ask for ask in asks if may_meet(ask[0], side))) for kind, asks in waves]
