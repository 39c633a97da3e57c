"""Dividing a large field's trios so that one shift needs only a few of its bots."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from statistics import median

from arena.model.group import Trio

_CHOICES = 96
_HUB = 4
"""A bot with so many times the usual number of trios, such as a baseline, is in every circle."""


def evenly(trios: Sequence[Trio]) -> list[Trio]:
    """In an order in which, at any point, the bots have all played about the same share of their trios."""
    totals = Counter(bot for trio in trios for bot in trio)
    done = dict.fromkeys(totals, 0.0)
    left = Random(0).sample(trios, len(trios))
    ordered = []
    while left:
        choices = [done[a] + done[b] + done[c] for a, b, c in left[-_CHOICES:]]
        ordered.append(left.pop(choices.index(min(choices)) - len(choices)))
        for bot in ordered[-1]:
            done[bot] += 1 / totals[bot]
    return ordered


def circles(trios: Sequence[Trio], most_bots: int) -> Iterator[Sequence[Trio]]:
    """Each trio once, in lists that involve at most `most_bots` bots and as many trios as come easily."""
    if len({bot for trio in trios for bot in trio}) <= most_bots:
        yield trios
        return
    left: dict[str, dict[Trio, None]] = {}
    for trio in trios:
        for bot in trio:
            left.setdefault(bot, {})[trio] = None
    while any(left.values()):
        circle = _grow(left, most_bots)
        for trio in circle:
            for bot in trio:
                del left[bot][trio]
        yield sorted(circle)


def _grow(left: dict[str, dict[Trio, None]], most_bots: int) -> list[Trio]:
    """Keep adding the bot that completes the most trios."""
    circle: list[Trio] = []
    chosen: set[str] = set()
    completes: Counter[str] = Counter()
    neediest = sorted((bot for bot in left if left[bot]), key=lambda bot: -len(left[bot]))
    usual = median(len(left[bot]) for bot in neediest)
    hubs = [bot for bot in neediest if len(left[bot]) > _HUB * usual]
    while len(chosen) < most_bots:
        if not chosen and 0 < len(hubs) <= most_bots // 2 - 1:
            joining = hubs
        elif completes:
            joining = [completes.most_common(1)[0][0]]
        else:
            outside = (trio for bot in neediest if bot not in chosen for trio in left[bot])
            joining = [bot for bot in next(outside, ()) if bot not in chosen]
        if not joining or len(chosen) + len(joining) > most_bots:
            break
        for bot in joining:
            chosen.add(bot)
            completes.pop(bot, None)
            for trio in left[bot]:
                missing = [other for other in trio if other not in chosen]
                if not missing:
                    circle.append(trio)
                elif len(missing) == 1:
                    completes[missing[0]] += 1
    return circle
