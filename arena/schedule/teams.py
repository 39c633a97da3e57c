"""Keeping the bots of one team away from each other's tables."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import TypeAlias

from arena.model.entry import Entry
from arena.model.group import Trio, trio_of
from arena.text import folded

Sides: TypeAlias = Mapping[str, tuple[bool, str]]
"""By name, a value that only teammates share."""


def sides(entries: Iterable[Entry]) -> Sides:
    return {
        entry.name: (True, folded(entry.team)) if entry.team else (False, entry.name) for entry in entries
    }


def may_meet(names: Sequence[str], side: Sides) -> bool:
    return len({side[name] for name in names}) == len(names)


def kept_apart(trios: Sequence[Trio], side: Sides) -> list[Trio]:
    """Drop the trios that seat teammates, and give the other pairs in them another table where one is left.

    A stored run resumes by these trios, so they must never change.
    """
    kept = {trio for trio in trios if may_meet(trio, side)}
    names = sorted(side)
    if len(trios) * 6 == len(names) * (len(names) - 1) * (len(names) - 2):  # every trio: none is left
        return sorted(kept)
    owed = Counter(pair for trio in trios if trio not in kept for pair in combinations(trio, 2))
    tables = Counter(name for trio in kept for name in trio)

    def need(trio: Trio) -> tuple[int, int]:
        return sum(owed[pair] for pair in combinations(trio, 2)), -sum(tables[name] for name in trio)

    for pair in sorted(owed):
        while owed[pair] > 0 and may_meet(pair, side):
            every = (trio_of(*pair, third) for third in names)
            best = max(
                (each for each in every if each not in kept and may_meet(each, side)), key=need, default=None
            )
            if best is None:
                break
            kept.add(best)
            tables.update(best)
            owed.subtract(combinations(best, 2))
    return sorted(kept)
