"""A gauntlet: each entrant plays two copies of each baseline, and never another entrant."""

from collections import defaultdict
from collections.abc import Sequence

from arena.model.entry import Entry
from arena.model.group import Plan, Wave, trio_of
from arena.model.settings import Settings


def gauntlet_plan(settings: Settings, entries: Sequence[Entry], waves: Sequence[Wave]) -> Plan:
    """Every trio plays `repeats` groups, or as many as a wave has asked of it."""
    copies: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        copies[entry.baseline].append(entry.name)
    entrants = sorted(copies.pop("", []))
    pairs = [pair for pair in copies.values() if len(pair) == 2]
    plan = {trio_of(name, *pair): settings.repeats for name in entrants for pair in pairs}
    for wave in waves:
        for trio, repeats in wave.asks:
            if trio in plan:
                plan[trio] = max(plan[trio], repeats)
    return plan
