"""Cutting what is left of a schedule into shifts, sized by the bots' measured speed.

Groups are taken a block at a time, and a block makes six shifts, one for each seating. So no shift
holds a group twice, and groups become whole steadily. Shifts shrink towards the end of a run, so that
workers finish together, but not so far that starting bots would take much of them.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from statistics import fmean

from arena.manni.chance import SEATINGS, group_key
from arena.model.group import Trio
from arena.model.program import Program
from arena.model.settings import Settings
from arena.model.usage import Usage
from arena.referee.jobs import Fixture, Shift, expected_decisions
from arena.workers.circles import circles
from arena.workers.pool import Workers

MOST_BOTS = 32
_ALL_SEATINGS = (1 << len(SEATINGS)) - 1
_PLAY_FOR_EACH_START = 16  # seconds of play for a second of starting bots
_SLACK = 1.5  # a shift may be this much over its size, rather than leave a scrap
_MOST_MATCHES = 6000

# Estimates are optimistic: a shift that proves too long hands matches back, and a short one is waste.
_CALL_SECONDS = 0.0007
_DECISION_SECONDS = 10e-6


def thinking_seconds(usage: Usage) -> float:
    """For one decision, without the cost of calls."""
    return max(0.0, usage.wall_seconds - usage.calls * _CALL_SECONDS) / max(1, usage.decisions)


def starting_seconds(usage: Usage) -> float:
    return usage.start_seconds / max(1, usage.starts)


class Planner:
    def __init__(
        self,
        settings: Settings,
        secret: bytes,
        programs: Mapping[str, Program],
        usage: Mapping[str, Usage],
        trios: Sequence[Trio],
        played: Mapping[Trio, bytearray],
        workers: Workers,
    ) -> None:
        self.scheduled = len(trios) * settings.repeats * len(SEATINGS)
        self.unassigned = self.scheduled - sum(
            int.from_bytes(played[trio]).bit_count() for trio in trios if trio in played
        )
        self._settings = settings
        self._secret = secret
        self._programs = programs
        self._usage = {name: copy(usage[name]) for name in programs}
        self._played = played
        self._workers = workers
        memory = fmean(each.peak_memory for each in self._usage.values()) or 1
        self._circles = circles(trios, max(3, int(min(MOST_BOTS, workers.memory_for_bots() / memory))))
        self._groups: Iterator[tuple[Trio, int]] = iter(())
        self._next_groups: list[tuple[Trio, int]] = []
        self._lanes: deque[Sequence[Fixture]] = deque()

    def learn(self, usage: Mapping[str, Usage]) -> None:
        for name, more in usage.items():
            self._usage[name].add(more)

    def give_back(self, fixtures: Sequence[Fixture]) -> None:
        """Matches of one shift that it did not finish."""
        if fixtures:
            self._lanes.appendleft(fixtures)
            self.unassigned += len(fixtures)

    def next_shift(self) -> Shift | None:
        if not self.unassigned:
            return None
        seat = expected_decisions(self._settings.rules)
        costs = {name: seat * (_DECISION_SECONDS + thinking_seconds(u)) for name, u in self._usage.items()}
        share = self.unassigned * 3 * fmean(costs.values()) / (2 * max(1, self._workers.size()) - 1)
        while not self._lanes:
            self._add_block(costs, share)
        lane = self._lanes.popleft()
        count, seconds = self._cut((fixture.trio for fixture in lane), costs, share)
        self.unassigned -= len(lane)
        self.give_back(lane[count:])
        programs = {name: self._programs[name] for fixture in lane[:count] for name in fixture.trio}
        return Shift(self._settings.rules, self._settings.limits, programs, lane[:count], _SLACK * seconds)

    def _cut(self, trios: Iterable[Trio], costs: Mapping[str, float], share: float) -> tuple[int, float]:
        """How many of these matches make a shift, and the seconds that it is meant to take."""
        bots: set[str] = set()
        fitting = count = 0
        cost = starting = seconds = 0.0
        for count, trio in enumerate(trios, 1):
            cost += sum(costs[name] for name in trio)
            starting += sum(starting_seconds(self._usage[name]) for name in trio if name not in bots)
            bots.update(trio)
            seconds = min(max(share, _PLAY_FOR_EACH_START * starting), self._workers.longest_shift)
            if count == 1 or (cost <= seconds and count <= _MOST_MATCHES):
                fitting = count
            elif cost > _SLACK * seconds or count > _SLACK * _MOST_MATCHES:
                return fitting, seconds
        return count, seconds

    def _add_block(self, costs: Mapping[str, float], share: float) -> None:
        count, _ = self._cut(self._look_ahead(), costs, share)
        if not count:
            self._groups = self._unfinished(next(self._circles))
            return
        block, self._next_groups = self._next_groups[:count], self._next_groups[count:]
        lanes: list[list[Fixture]] = [[] for _ in SEATINGS]
        for trio, repeat in block:
            key = group_key(self._secret, [(name, self._programs[name].digest) for name in trio], repeat)
            for seating, lane in enumerate(lanes):
                if not self._stored(trio, repeat) >> seating & 1:
                    lane.append(Fixture(key, trio, repeat, seating))
        self._lanes.extend(filter(None, lanes))

    def _look_ahead(self) -> Iterator[Trio]:
        yield from [trio for trio, _ in self._next_groups]
        for group in self._groups:
            self._next_groups.append(group)
            yield group[0]

    def _unfinished(self, trios: Sequence[Trio]) -> Iterator[tuple[Trio, int]]:
        """Every trio plays a repeat before any plays the next, so that partial standings are even."""
        for repeat in range(self._settings.repeats):
            yield from ((trio, repeat) for trio in trios if self._stored(trio, repeat) != _ALL_SEATINGS)

    def _stored(self, trio: Trio, repeat: int) -> int:
        return self._played[trio][repeat] if trio in self._played else 0
