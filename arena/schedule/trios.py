"""The trios of a round robin and of a balanced schedule."""

from collections.abc import Sequence
from itertools import combinations
from math import comb

from arena.errors import InputError
from arena.manni.chance import SEATINGS
from arena.model.group import Trio
from arena.model.settings import MAX_MATCHES, Settings
from arena.schedule.triple_systems import triple_count, triple_system
from arena.text import counted


def schedule_trios(names: Sequence[str], settings: Settings) -> list[Trio]:
    """The trios, in order. They depend on the names, but not on the order in which those come."""
    ordered = sorted(names)
    if not match_count(len(ordered), settings):
        return []
    if settings.schedule == "round-robin":
        return list(combinations(ordered, 3))
    return [(ordered[a], ordered[b], ordered[c]) for a, b, c in triple_system(len(ordered))]


def match_count(bots: int, settings: Settings, baselines: int = 0) -> int:
    """How many matches so many bots are sure to be asked for. Past the limit, it is an InputError."""
    if settings.schedule == "gauntlet":
        trios = balanced = bots * baselines
    elif bots < 3 or settings.schedule == "adaptive":
        return 0
    else:
        balanced = triple_count(bots)
        trios = comb(bots, 3) if settings.schedule == "round-robin" else balanced
    matches = trios * settings.repeats * len(SEATINGS)
    if matches > MAX_MATCHES:
        most_repeats = MAX_MATCHES // (trios * len(SEATINGS))
        mends = [f"repeats: {most_repeats} or fewer"] * (most_repeats > 0)
        mends += ["schedule: balanced"] * (balanced < trios)
        raise InputError(
            f"{counted(bots, 'bot')} with {counted(settings.repeats, 'repeat')} make {matches:,} matches, "
            f"and the limit is {MAX_MATCHES:,}. Use {', or '.join(mends) or 'fewer bots'}."
        )
    return matches
