"""An adaptive league: waves of groups, until the budget is spent."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from arena.manni.chance import SEATINGS
from arena.model.entry import Entry
from arena.model.group import Plan, Wave
from arena.model.settings import Settings
from arena.schedule.teams import may_meet, sides
from arena.store.results import Results

_FAIR_GROUPS = 6


def plan(settings: Settings, entries: Sequence[Entry], waves: Sequence[Wave]) -> Plan:
    """The waves' groups in order, as far as the budget goes. A late entry's opening always counts."""
    counted: Plan = {}
    left = _budget(settings, entries)
    for wave in waves:
        for trio, repeats in wave.asks:
            more = repeats - counted.get(trio, 0)
            if (more := more if wave.kind == "late" else min(more, left)) > 0:
                counted[trio] = counted.get(trio, 0) + more
                left -= more
    return counted


def opening(settings: Settings, entries: Sequence[Entry], waves: Sequence[Wave]) -> Wave | None:
    seen = {name for wave in waves for trio, _ in wave.asks for name in trio}
    return _wave(
        "late" if seen else "opening", [e.name for e in entries if e.name not in seen], entries, waves
    )


def following(
    settings: Settings, entries: Sequence[Entry], waves: Sequence[Wave], results: Results
) -> Wave | None:
    if sum(plan(settings, entries, waves).values()) >= _budget(settings, entries):
        return None
    return _wave("more", [entry.name for entry in entries], entries, waves)


def _budget(settings: Settings, entries: Sequence[Entry]) -> int:
    """In groups."""
    return settings.budget // len(SEATINGS) if settings.budget else 50 * len(entries)


def _wave(kind: str, names: list[str], entries: Sequence[Entry], waves: Sequence[Wave]) -> Wave | None:
    side, rng = sides(entries), Random(len(waves))
    if len(set(side.values())) < 3 or not names:
        return None
    asked = Counter(dict(ask for wave in waves for ask in wave.asks))
    asks = []
    for name in sorted(names) * _FAIR_GROUPS:
        while not may_meet(table := sorted([name, *rng.sample(sorted(side), 2)]), side):
            pass
        trio = table[0], table[1], table[2]
        asked[trio] += 1
        asks.append((trio, asked[trio]))
    return Wave(kind, tuple(asks))
