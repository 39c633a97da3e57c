"""A search, a play-off between its best, and then the winner against the defaults.

Each stage has deals of its own. The best of many looks better than it is on the deals that chose it, so only
the last stage is reported.
"""

from dataclasses import dataclass, replace
from math import sqrt

from arena.errors import ArenaError
from arena.kit.compare import DEFAULT_MARGIN, NEW, OLD, Comparison, Question, play_wave, qualified
from arena.kit.tune.candidates import FAULTY, Bench, written
from arena.kit.tune.optimiser import best_first, search
from arena.kit.tune.space import Space, count_of
from arena.manni.chance import SEATINGS
from arena.model.program import Params
from arena.model.watcher import Watcher
from arena.standings.intervals import Interval
from arena.standings.sequential import Verdict, verdict_of
from arena.text import counted, printable
from arena.workers.pool import Workers

_SEARCH, _PLAY_OFF = 0.5, 0.25  # shares of the matches; the rest measure the winner
_FINALISTS = 5
_MOST_CANDIDATES = 500
_MATCHES = "match", "matches"


@dataclass(frozen=True)
class Tuned:
    params: Params
    comparison: Comparison
    candidates: int
    matches: int
    """In all three stages."""
    any_differed: bool
    """Whether any candidate played otherwise than the defaults."""

    @property
    def interval(self) -> Interval:
        return self.comparison.duel.points.single_look

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.interval, DEFAULT_MARGIN)


def tune(question: Question, space: Space, matches: int, workers: Workers, watcher: Watcher) -> Tuned:
    """`question` has the bot as both new and old. It plays at most `matches`."""
    bot = question.labels[NEW].removesuffix(f" ({NEW})")
    question = replace(question, labels={**question.labels, NEW: bot, OLD: f"{bot} (defaults)"})
    with qualified(question, workers, watcher) as season:
        # More matches buy both more candidates and a better look at each.
        budget = int(_SEARCH * matches)
        count = int(min(count_of(space), max(2, sqrt(budget)), _MOST_CANDIDATES))
        each = budget // (count + 1)
        watcher.begin(f"Trying {counted(count, 'candidate')} in", _MATCHES, 0, each * (count + 1))
        first = Bench("search", each, question, season, workers, watcher)
        found = search(space, count, first.gains, question.seed)
        best = [params for gain, params in found[:_FINALISTS] if gain > FAULTY]
        played = first.played

        if len(best) > 1 and first.any_differed:
            again = int(_PLAY_OFF * matches) // (len(best) + 1)
            watcher.begin(f"Playing off the best {len(best)} in", _MATCHES, 0, again * (len(best) + 1))
            second = Bench("play-off", again, question, season, workers, watcher)
            gains = zip(second.gains(best), found, strict=False)
            pooled = [
                FAULTY if now == FAULTY else (now * again + then * each) / (again + each)
                for now, (then, _) in gains
            ]
            best = [params for gain, params in best_first(pooled, best) if gain > FAULTY]
            played += second.played
        if not best:
            raise ArenaError(
                "The candidates all faulted. Check each --param's name, and the kind of its values."
            )

        watcher.say(f"The best so far: {printable(written(best[0]))}")
        season.programs[NEW] = replace(season.programs[NEW], params=best[0])
        season.entries[NEW] = replace(season.entries[NEW], version=season.programs[NEW].version)
        groups = min(matches - played, matches // 2) // len(SEATINGS)
        watcher.begin("Measuring the best on fresh deals in", _MATCHES, 0, groups * len(SEATINGS))
        comparison = Comparison()
        play_wave(comparison, question, season, range(groups), workers, watcher)
        return Tuned(best[0], comparison, len(found), played + groups * len(SEATINGS), first.any_differed)
