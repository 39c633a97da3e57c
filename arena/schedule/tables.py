"""Seating the tables of an adaptive league's waves. Teammates never share one."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from itertools import permutations
from math import inf
from random import Random

from arena.model.group import Plan, Trio
from arena.schedule.teams import Sides

_JITTER = 0.2
"""Bots whose claims to a seat are this close take it by lot, so that the same three don't always meet."""


def groups_by_bot(asked: Plan) -> Counter[str]:
    groups: Counter[str] = Counter()
    for trio, repeats in asked.items():
        groups.update(dict.fromkeys(trio, repeats))
    return groups


def tables_for_minimum(minimum: Mapping[str, int], asked: Plan, side: Sides) -> list[Trio]:
    """Until each bot has its minimum, and a chain of tables links them all. The bots take turns."""
    if len(set(side.values())) < 3:
        return []
    names, groups = sorted(side), groups_by_bot(asked)
    rng, met = Random(sum(asked.values())), Counter[tuple[str, ...]]()
    linked = {name: {name} for name in names}

    def meet(trio: Trio) -> None:
        met.update(permutations(trio, 2))
        if any(linked[name] is not linked[trio[0]] for name in trio):
            part = set[str]().union(*(linked[name] for name in trio))
            linked.update(dict.fromkeys(part, part))

    def claim(name: str, table: list[str]) -> tuple[float, ...]:
        so_far = groups[name] if groups[name] < minimum[name] else inf
        strangers = sum(linked[name] is not linked[other] for other in table)
        return -so_far, strangers, -sum(met[name, other] for other in table), rng.random()

    for trio in asked:
        meet(trio)
    tables = []
    while any(groups[name] < minimum[name] for name in names) or len(linked[names[0]]) < len(names):
        tables.append(trio := _seated(names, names, side, claim))
        groups.update(trio)
        meet(trio)
    return tables


def tables_in_doubt(
    count: int, doubt: Mapping[str, float], asked: Plan, side: Sides, hosts: Collection[str]
) -> list[Trio]:
    """Each seat goes where one more group takes away the most doubt. Each table has one of `hosts`."""
    names, hosts, groups = sorted(doubt), sorted(hosts), groups_by_bot(asked)
    rng = Random(sum(asked.values()))

    def claim(name: str, table: list[str]) -> tuple[float, ...]:
        # A rating's variance goes as 1 / groups, so one more group lowers it by 1 / groups**2.
        return doubt[name] / groups[name] ** 2 * (1 + _JITTER * rng.random()), -groups[name]

    tables = []
    for _ in range(count):
        tables.append(trio := _seated(hosts, names, side, claim))
        groups.update(trio)
    return tables


def _seated(
    hosts: Collection[str],
    names: list[str],
    side: Sides,
    claim: Callable[[str, list[str]], tuple[float, ...]],
) -> Trio:
    table: list[str] = []
    for candidates in (hosts, names, names):
        taken = {side[name] for name in table}
        free = (name for name in candidates if side[name] not in taken)
        table.append(max(free, key=lambda name: claim(name, table)))
    first, second, third = sorted(table)
    return first, second, third
