"""Playing a few shifts that count for nothing, to learn what a league's own would take."""

import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice

from arena.league.season import Season
from arena.manni.rules import HAND_SIZE
from arena.model.group import Trio
from arena.model.usage import Usage
from arena.referee.jobs import Fixture, Shift
from arena.workers.circles import circles, evenly
from arena.workers.dispatch import dispatch
from arena.workers.pool import Workers
from arena.workers.shift_planner import MOST_BOTS, starting_seconds, thinking_seconds

_SECONDS = 8.0
_SIZES = (1, 8, 64, 256)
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
    usage: dict[str, Usage] = field(default_factory=lambda: defaultdict(Usage))

    @property
    def calls(self) -> int:
        return sum(each.calls for each in self.usage.values())


class Rehearsal:
    """Every shift is played to its end, since the matches that end first are the short ones."""

    def __init__(self, season: Season, trios: Sequence[Trio], workers: Workers) -> None:
        self._season = season
        self._trios = cycle(evenly(next(circles(trios, MOST_BOTS))))
        self.printed: Counter[str] = Counter()
        """Bytes, by bot."""
        samples = []
        began = time.monotonic()
        for size in _SIZES:
            samples.append(last := self._play(size, workers))
            thinking = self._thinking(last) / last.shifts
            if time.monotonic() - began + 4 * thinking > _SECONDS:
                break
        self.matches = sum(each.matches for each in samples)
        self.rounds_a_match = sum(each.rounds for each in samples) / max(1, self.matches)
        self._last = last
        self._a_call = self._overhead(samples[0]) / max(1, samples[0].calls)
        self._a_round = max(0.0, self._overhead(last) - self._a_call * last.calls) / max(1, last.rounds)

    def seconds_for(self, shift: Shift) -> float:
        usage, last, matches = self._season.usage, self._last, len(shift.fixtures)
        thinking = sum(thinking_seconds(usage[name]) for each in shift.fixtures for name in each.trio)
        growth = matches / last.size
        calls: float = last.calls / last.shifts * growth**_CALLS_GROWTH
        play = self.rounds_a_match * (HAND_SIZE * thinking + matches * self._a_round)
        return sum(starting_seconds(usage[name]) for name in shift.programs) + play + calls * self._a_call

    def _play(self, size: int, workers: Workers) -> _Sample:
        sample = _Sample(size, shifts=max(1, workers.size()))
        shifts = (self._shift(size) for _ in range(sample.shifts))
        for _, report in dispatch(workers, lambda: next(shifts, None)):
            sample.seconds += report.seconds
            sample.matches += len(report.records)
            sample.rounds += sum(record.round_count for record in report.records)
            self.printed.update({name: len(output) for name, output in report.output.items()})
            for name, usage in report.usage.items():
                sample.usage[name].add(usage)
                self._season.usage[name].add(usage)
        return sample

    def _shift(self, size: int) -> Shift:
        settings = self._season.settings
        fixtures = [Fixture(secrets.token_bytes(32), trio, 0, 0) for trio in islice(self._trios, size)]
        programs = {name: self._season.programs[name] for each in fixtures for name in each.trio}
        return Shift(settings.rules, settings.limits, programs, fixtures)

    def _thinking(self, sample: _Sample) -> float:
        usage = self._season.usage
        return sum(used.decisions * thinking_seconds(usage[name]) for name, used in sample.usage.items())

    def _overhead(self, sample: _Sample) -> float:
        starting = sum(each.start_seconds for each in sample.usage.values())
        return max(0.0, sample.seconds - starting - self._thinking(sample))
