"""Playing a few shifts that count for nothing, to learn what a league's own would take."""

import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice, repeat

from arena.league.season import Season
from arena.manni.rules import HAND_SIZE
from arena.model.group import Trio
from arena.model.usage import Usage
from arena.referee.jobs import Fixture, Shift, expected_decisions
from arena.workers.circles import circles, evenly
from arena.workers.dispatch import dispatch
from arena.workers.pool import Workers
from arena.workers.shift_planner import MOST_BOTS, starting_seconds, thinking_seconds

_SECONDS = 8.0
_SIZES = (1, 8, 64, 256)
_FEW_BOTS = 6
_CALLS_GROWTH = 0.3
"""A shift's calls follow its longest match, and so grow about as this power of its size."""


@dataclass
class _Sample:
    """Shifts of one size."""

    size: int
    shifts: int = 0
    matches: int = 0
    rounds: int = 0
    seconds: float = 0.0
    printed: Counter[str] = field(default_factory=Counter)
    usage: dict[str, Usage] = field(default_factory=lambda: defaultdict(Usage))

    @property
    def calls(self) -> int:
        return sum(each.calls for each in self.usage.values())


class Rehearsal:
    """Every shift is played to its end, since the matches that end first are the short ones."""

    def __init__(self, season: Season, trios: Sequence[Trio], workers: Workers) -> None:
        self._season = season
        self._trios = cycle(evenly(next(circles(trios, MOST_BOTS))))
        samples = []
        began = time.monotonic()
        for size in _SIZES:
            samples.append(last := self._play(size, workers, lambda: self._trios))
            thinking = self._thinking(last) / last.shifts
            if time.monotonic() - began + 4 * thinking > _SECONDS:
                break
        self.matches = sum(each.matches for each in samples)
        self.rounds_a_match = sum(each.rounds for each in samples) / max(1, self.matches)
        self.printed = sum((each.printed for each in samples), Counter[str]())
        """Bytes, by bot."""
        self._last, alone = last, samples[0]
        fullest = (len(last.usage) > _FEW_BOTS and self._with_full_calls(workers)) or last
        least = self._overhead(alone) / max(1, alone.calls)
        self._a_round = max(0.0, self._overhead(fullest) - least * fullest.calls) / max(1, fullest.rounds)
        # Among many bots a call costs more, since each finds the processor's caches cold.
        self._a_call = max(least, (self._overhead(last) - self._a_round * last.rounds) / max(1, last.calls))

    def seconds_for(self, shift: Shift) -> float:
        usage, last, matches = self._season.usage, self._last, len(shift.fixtures)
        thinking = sum(thinking_seconds(usage[name]) for each in shift.fixtures for name in each.trio)
        growth = matches / last.size
        calls: float = last.calls / last.shifts * growth**_CALLS_GROWTH
        play = self.rounds_a_match * (HAND_SIZE * thinking + matches * self._a_round)
        return sum(starting_seconds(usage[name]) for name in shift.programs) + play + calls * self._a_call

    def _with_full_calls(self, workers: Workers) -> _Sample | None:
        """A short shift among many bots is nearly all calls. One quick trio shows what a round costs."""
        size, usage = _SIZES[-1], self._season.usage
        decisions = size * expected_decisions(self._season.settings.rules)
        quick = [
            trio
            for trio in islice(self._trios, MOST_BOTS)
            if decisions * sum(thinking_seconds(usage[name]) for name in trio) < _SECONDS
        ]
        turns = cycle(quick)
        return self._play(size, workers, lambda: repeat(next(turns))) if quick else None

    def _play(self, size: int, workers: Workers, trios_of_a_shift: Callable[[], Iterable[Trio]]) -> _Sample:
        sample = _Sample(size, shifts=max(1, workers.size()))
        shifts = (self._shift(islice(trios_of_a_shift(), size)) for _ in range(sample.shifts))
        for _, report in dispatch(workers, lambda: next(shifts, None)):
            sample.seconds += report.seconds
            sample.matches += len(report.records)
            sample.rounds += sum(record.round_count for record in report.records)
            sample.printed.update({name: len(output) for name, output in report.output.items()})
            for name, usage in report.usage.items():
                sample.usage[name].add(usage)
                self._season.usage[name].add(usage)
        return sample

    def _shift(self, trios: Iterable[Trio]) -> Shift:
        settings = self._season.settings
        fixtures = [Fixture(secrets.token_bytes(32), trio, 0, 0) for trio in trios]
        programs = {name: self._season.programs[name] for each in fixtures for name in each.trio}
        return Shift(settings.rules, settings.limits, programs, fixtures)

    def _thinking(self, sample: _Sample) -> float:
        usage = self._season.usage
        return sum(used.decisions * thinking_seconds(usage[name]) for name, used in sample.usage.items())

    def _overhead(self, sample: _Sample) -> float:
        starting = sum(each.start_seconds for each in sample.usage.values())
        return max(0.0, sample.seconds - starting - self._thinking(sample))
