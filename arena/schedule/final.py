"""The final: the best of the league stage play a round robin."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from arena.manni.chance import derive
from arena.model.entry import Entry
from arena.model.group import Plan
from arena.model.settings import Final
from arena.schedule.teams import sides


def final_plan(final: Final, entries: Sequence[Entry], ranks: Mapping[str, int], secret: bytes) -> Plan:
    """Only a team's best goes through, and no baseline. A shared rank is decided by lot."""
    side = sides(entries)
    best: dict[tuple[bool, str], str] = {}
    ranked = [entry.name for entry in entries if entry.name in ranks and not entry.baseline]
    for name in sorted(ranked, key=lambda name: (ranks[name], derive(secret, f"lot {name}"))):
        best.setdefault(side[name], name)
    return dict.fromkeys(combinations(sorted(list(best.values())[: final.top]), 3), final.repeats)
