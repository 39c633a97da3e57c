"""Leagues drawn from pools of groups that were really played.

A pool stands in for all the groups that its trio could play, so the truth is known: the pool's own figure.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from random import Random
from typing import NamedTuple

import numpy as np

from arena.manni.chance import SEATINGS
from arena.sdk import Bot, Card, View
from arena.standings.intervals import Measure
from arena.standings.sequential import Lead, Verdict
from arena.store.results import Results
from arena.testing import play_groups, sample_bot


def erratic(name: str, slips: float, salt: int) -> type[Bot]:
    """A sample that now and then plays at random. With different salts, two are equal but not identical."""

    class Erratic(sample_bot(name)):  # type: ignore[misc]
        def play(self, view: View) -> Card:
            rng = Random(view.seed + (salt << 32))
            card: Card = rng.choice(view.legal) if rng.random() < slips else super().play(view)
            return card

    return Erratic


def play_pools(bots: Sequence[type[Bot]], groups: int) -> Results:
    """A round robin with a pool of `groups` groups for each trio."""
    trios = list(combinations(range(len(bots)), 3))
    matches = [
        match for trio in trios for match in play_groups([bots[bot] for bot in trio], groups, seed=str(trio))
    ]
    shape = (-1, len(SEATINGS), 3)
    scores = np.array([match.scores for match in matches], np.int32).reshape(shape)
    won = np.array([[place in match.winners for place in range(3)] for match in matches]).reshape(shape)
    return Results(
        names=[str(bot) for bot in range(len(bots))],
        trio=np.arange(len(trios), dtype=np.int32).repeat(groups),
        repeat=np.tile(np.arange(groups, dtype=np.int32), len(trios)),
        bots=np.array(trios, np.int32).repeat(groups, axis=0),
        rounds=np.array([match.rounds for match in matches], np.int32).reshape(shape[:2]),
        scores=scores,
        won=won,
        faults=np.zeros_like(scores),
        forfeited=np.zeros_like(won),
        luck=np.zeros((len(won), 3)),
    )


def equalised(pool: Results, bots: int) -> Results:
    """From one trio's pool, a round robin of bots that are exactly equal: each takes every place."""
    trios = np.array(list(combinations(range(bots), 3)), np.int32)
    size = len(pool.trio) * len(SEATINGS)
    copies = pool.subset(np.tile(np.arange(len(pool.trio)), len(SEATINGS) * len(trios)))
    places = np.tile(np.repeat(SEATINGS, len(pool.trio), axis=0), (len(trios), 1))[:, np.newaxis]
    return replace(
        copies,
        names=[str(bot) for bot in range(bots)],
        trio=np.arange(len(trios), dtype=np.int32).repeat(size),
        bots=trios.repeat(size, axis=0),
        scores=np.take_along_axis(copies.scores, places, axis=2),
        won=np.take_along_axis(copies.won, places, axis=2),
    )


def draw_league(pools: Results, repeats: int, rng: np.random.Generator) -> Results:
    trios = int(pools.trio[-1]) + 1
    size = len(pools.trio) // trios
    return pools.subset(np.arange(trios).repeat(repeats) * size + rng.integers(size, size=trios * repeats))


def coverage(
    pools: Results, measure: Callable[[Results], Measure], repeats: int, leagues: int
) -> list[float]:
    """For each bot, the share of leagues in which its interval holds the truth."""
    rng = np.random.default_rng(1)
    truths = measure(pools).values
    hits = [
        [
            interval is not None and truth is not None and interval[0] <= truth <= interval[1]
            for truth, interval in zip(
                truths, measure(draw_league(pools, repeats, rng)).intervals, strict=True
            )
        ]
        for _ in range(leagues)
    ]
    shares: list[float] = np.mean(hits, axis=0).tolist()
    return shares


def told_apart(pools: Results, measure: Callable[[Results], Measure], repeats: int, leagues: int) -> float:
    """The share of leagues that tell the first two bots apart."""
    rng = np.random.default_rng(2)
    return sum(measure(draw_league(pools, repeats, rng)).tells_apart(0, 1) for _ in range(leagues)) / leagues


class Ending(NamedTuple):
    verdict: Verdict
    matches: int
    missed: bool
    """Whether any interval on the way excluded the truth."""


def comparisons(pool: Results, margin: float, max_matches: int, count: int) -> list[Ending]:
    """Compare the first two bots of one trio's pool, `count` times over."""
    points = (pool.scores[:, :, 0] - pool.scores[:, :, 1]).sum(axis=1)
    groups = list(zip(points.tolist(), pool.rounds.sum(axis=1).tolist(), strict=True))
    truth = float(points.sum() / pool.rounds.sum())
    rng = Random(3)
    endings = []
    for _ in range(count):
        lead, missed = Lead(), False
        while lead.verdict(margin) == "undecided" and lead.matches < max_matches:
            lead.add(*rng.choice(groups))
            low, high = lead.interval
            missed |= not low <= truth <= high
        endings.append(Ending(lead.verdict(margin), lead.matches, missed))
    return endings
