"""Deciding which pairs to flag."""

from dataclasses import dataclass, field, replace
from math import isnan
from typing import TypeAlias

import numpy as np

from arena.collusion.conduct import Conduct, Watch
from arena.collusion.effects import Effects, shared_groups
from arena.manni.chance import SEATINGS
from arena.standings.intervals import Floats, Interval
from arena.store.results import Results

Key: TypeAlias = tuple[int, int]
"""The gainer and the helper."""

_BY_RESULTS, _BY_CONDUCT = 0.002, 0.02
"""The error rates, over all pairs, of the two ways to be flagged. Clashes of style have heavy tails."""
_CANDIDATES = 8
"""So many of the likeliest pairs, and so many of the clearest effects, are looked into at each step."""
_LEAST_SHARE = 0.15
"""The gain and the loss must each be this much of the effect."""


@dataclass(frozen=True)
class Pair:
    """The fields of the JSON. Effects are in points a round, and `None` where they can't be told."""

    helper: str
    gainer: str
    flagged: bool
    matches: int
    effect: float | None = None
    ci: Interval | None = None
    gain: float | None = None
    loss: float | None = None
    gave_way: float | None = None
    usually_gives_way: float | None = None
    rounds: list[Watch] = field(default_factory=list)


def judge_pairs(results: Results, conduct: Conduct) -> list[Pair]:
    """Every ordered pair of entrants that met: those flagged first, then the likelier before the others.

    A pact bends the strengths, and enriches whoever sits by. So pairs are flagged one at a time, and each
    one's groups are left out before the rest are judged.
    """
    effects = Effects(results)
    entrants = np.array([not name for name in results.baselines] or [True] * len(results.names), bool)
    met = effects.groups * np.outer(entrants, entrants) * ~np.eye(len(entrants), dtype=bool)
    flagged: dict[Key, Pair] = {}
    while key := _next_flag(results, conduct, effects, met):
        way = conduct.giving_way(results, *key)
        flagged[key] = replace(
            _pair(results.names, effects, met, key),
            flagged=True,
            gave_way=way.share if way else None,
            usually_gives_way=way.usual if way else None,
            rounds=conduct.rounds_to_watch(results, *key),
        )
        results = results.subset(~shared_groups(results, *key))
        effects = Effects(results)
    keys = np.argwhere(met)[np.argsort(effects.p_values(effects)[met > 0], kind="stable")].tolist()
    return [
        *flagged.values(),
        *(_pair(results.names, effects, met, (g, h)) for g, h in keys if (g, h) not in flagged),
    ]


def _next_flag(results: Results, conduct: Conduct, effects: Effects, met: Floats) -> Key | None:
    """Of the pairs that chance and style don't explain, the one with the largest effect."""
    mutual = np.minimum(effects.gain, effects.effect - effects.gain) > _LEAST_SHARE * effects.effect
    clear = (met > 0) & mutual & (effects.effect > effects.reach)
    keys, tests = np.argwhere(clear).tolist(), np.count_nonzero(met)
    scores = effects.p_values(effects), -effects.effect / effects.reach
    candidates = {
        (keys[at][0], keys[at][1]) for score in scores for at in np.argsort(score[clear])[:_CANDIDATES]
    }
    for key in sorted(candidates, key=lambda key: -effects.effect[key]):
        way = conduct.giving_way(results, *key)
        if way and way.p_value * tests < _BY_CONDUCT:
            return key
        others = Effects(results.subset(~shared_groups(results, *key)))
        if effects.p_values(others)[key] * tests < _BY_RESULTS:
            return key
    return None


def _pair(names: list[str], effects: Effects, met: Floats, key: Key) -> Pair:
    gainer, helper = names[key[0]], names[key[1]]
    matches, effect = int(met[key]) * len(SEATINGS), float(effects.effect[key])
    if isnan(effect):
        return Pair(helper, gainer, False, matches)
    reach, gain = float(effects.reach[key]), float(effects.gain[key])
    return Pair(helper, gainer, False, matches, effect, (effect - reach, effect + reach), gain, effect - gain)
