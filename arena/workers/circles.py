"""Dividing a large field's trios so that one shift needs only a few of its bots."""

from collections import Counter
from collections.abc import Iterator, Sequence

from arena.model.group import Trio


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
    while len(chosen) < most_bots:
        if completes:
            joining = [completes.most_common(1)[0][0]]
        else:
            outside = (trio for bot in left if bot not in chosen for trio in left[bot])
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
