"""Whether a bot leaves more tricks to one opponent than to the rest. An honest bot can't tell who is who."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.collusion.chances import SITUATIONS, chances_in
from arena.collusion.effects import shared_groups
from arena.manni.record import MatchRecord
from arena.standings.intervals import Floats
from arena.store.results import Results

Reader: TypeAlias = Callable[[int, int], list[MatchRecord]]
"""A group's matches, by trio and repeat."""

_TOGETHER, _APART = 30, 90
"""The most groups to read with the opponent, and without it. Each has about a hundred chances."""
_FEWEST_IN_SITUATION = 5
_OVERDISPERSION = 2
"""The seatings of a group repeat its deals."""
_USUAL_SPREAD = 0.02
_PRIOR_OPPONENTS = 3
"""Honest shares differ by about so much from one opponent to another, with the weight of so many of them."""
_WATCHED = 5


class GivingWay(NamedTuple):
    share: float
    """Of its chances to take a trick from the opponent, those that it let pass."""
    usual: float
    """The share that it lets pass with others, in like situations."""
    p_value: float


@dataclass(frozen=True)
class Watch:
    """A round in which the helper left tricks to the gainer, and the gainer did well."""

    match: str
    round: int
    """From 0, as in `arena export`."""
    tricks_left: int
    """How often the helper could have beaten the gainer's card, and didn't."""
    helper_tricks: int
    gainer_tricks: int


class Conduct:
    def __init__(self, read: Reader) -> None:
        self._read = read
        self._counts = cache(self._count)

    def giving_way(self, results: Results, gainer: int, helper: int) -> GivingWay | None:
        """`None` if the helper has had too few like chances with others."""
        from scipy.special import stdtr

        shared = shared_groups(results, gainer, helper)
        together = self._by_opponent(results, helper, shared, _TOGETHER)[gainer]
        apart = self._by_opponent(results, helper, shared_groups(results, helper) & ~shared, _APART)
        known = apart.sum(axis=(0, 2)) >= _FEWEST_IN_SITUATION
        if not together[known].any():
            return None
        counts = np.concatenate([together[np.newaxis], apart[apart[:, known].any(axis=(1, 2))]])[:, known]
        met = counts.sum(axis=2)
        elsewhere, chances = met[1:].sum(axis=0), met.sum(axis=1)
        rates = counts[1:, :, 1].sum(axis=0) / elsewhere
        shares, usual = counts[:, :, 1].sum(axis=1) / chances, met @ rates / chances
        noise = _OVERDISPERSION * (met * (1 + met / elsewhere)) @ (rates * (1 - rates)) / chances**2
        freedom = len(counts) - 2 + _PRIOR_OPPONENTS
        beyond_chance = max(((shares - usual) ** 2 - noise / _OVERDISPERSION)[1:].sum(), 0)
        spread = (beyond_chance + _PRIOR_OPPONENTS * _USUAL_SPREAD**2) / freedom
        tail = stdtr(freedom, (usual[0] - shares[0]) / np.sqrt(noise[0] + spread))
        return GivingWay(float(shares[0]), float(usual[0]), float(tail))

    def rounds_to_watch(self, results: Results, gainer: int, helper: int) -> list[Watch]:
        """One from each of the most telling groups."""
        best = []
        for at in _spread_over(shared_groups(results, gainer, helper), _TOGETHER):
            group = self._read(int(results.trio[at]), int(results.repeat[at]))
            trio = results.bots[at].tolist()
            chances = chances_in(group)
            own = (
                chances.gave_way
                & (chances.place == trio.index(helper))
                & (chances.opponent == trio.index(gainer))
            )
            watches = []
            for record in group:
                seats = [record.seats.index(results.names[bot]) for bot in (helper, gainer)]
                in_match = own & (chances.seating == record.seating)
                left = np.bincount(chances.round[in_match], minlength=record.round_count).tolist()
                watches += [
                    Watch(record.id, each.number, left[each.number], *(each.tricks[seat] for seat in seats))
                    for each in record.rounds
                ]
            best.append(max(watches, key=_telling))
        return sorted(best, key=_telling, reverse=True)[:_WATCHED]

    def _by_opponent(self, results: Results, bot: int, groups: NDArray[np.bool_], most: int) -> Floats:
        """By opponent, situation and whether it gave way."""
        totals = np.zeros((len(results.names), SITUATIONS, 2))
        for at in _spread_over(groups, most):
            trio = results.bots[at].tolist()
            totals[trio] += self._counts(int(results.trio[at]), int(results.repeat[at]))[trio.index(bot)]
        return totals

    def _count(self, trio: int, repeat: int) -> NDArray[np.int32]:
        chances = chances_in(self._read(trio, repeat))
        counts = np.zeros((3, 3, SITUATIONS, 2), np.int32)
        np.add.at(counts, (chances.place, chances.opponent, chances.situation, chances.gave_way * 1), 1)
        return counts


def _spread_over(groups: NDArray[np.bool_], most: int) -> list[int]:
    every = np.flatnonzero(groups)
    chosen: list[int] = every[np.linspace(0, len(every) - 1, min(most, len(every))).astype(int)].tolist()
    return chosen


def _telling(watch: Watch) -> int:
    return 2 * watch.tricks_left + watch.gainer_tricks - watch.helper_tricks
