"""Measuring candidates on shared deals, each in the place of the bot's defaults."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import yaml

from arena.errors import ArenaError
from arena.kit.compare import NEW, OLD, Question, explained
from arena.league.season import Season
from arena.manni.chance import SEATINGS, derive
from arena.manni.record import MatchRecord
from arena.manni.rules import HAND_SIZE
from arena.model.program import Params
from arena.model.watcher import Watcher
from arena.referee.jobs import Fixture, Shift
from arena.text import printable
from arena.workers.dispatch import dispatch
from arena.workers.pool import Workers

FAULTY = -3.0 * HAND_SIZE
"""The gain of a candidate that faults far more than the defaults do: below any that play can give."""
_LONGEST_SHIFT = 1000
_ROUNDS_A_POINT = 1.5
"""Of the target score. Later rounds are seldom reached by both of a pair, and are played in small batches."""


class Bench:
    """One set of deals. The defaults play it first, and a candidate's gain is its lead over that.

    Each deal is played in one seating only: all candidates meet the same cards, so luck favours none.
    """

    def __init__(
        self, name: str, matches: int, question: Question, season: Season, workers: Workers, watcher: Watcher
    ) -> None:
        self.played = 0
        self.any_differed = False
        """Whether some candidate played a card or an exchange otherwise than the defaults."""
        self.faulty = 0
        self._question, self._season, self._workers, self._watcher = question, season, workers, watcher
        rules, fields = season.settings.rules, question.fields
        self._rules = rules._replace(
            max_rounds=min(rules.max_rounds, ceil(_ROUNDS_A_POINT * rules.target_score))
        )
        self._fixtures = [
            Fixture(
                derive(season.secret, f"tune {name} {number}"),
                (fields[number // len(SEATINGS) % len(fields)], NEW, OLD),
                number,
                number % len(SEATINGS),
            )
            for number in range(matches)
        ]
        (self._defaults,) = self._play([season.programs[OLD].params])

    def gains(self, candidates: Sequence[Params]) -> list[float]:
        """In points a round, over the defaults at the same table: what the last stage reports."""
        return [self._gain(*each) for each in zip(candidates, self._play(candidates), strict=True)]

    def _gain(self, params: Params, records: list[MatchRecord]) -> float:
        if _faults(records) > 2 * _faults(self._defaults):
            self.faulty += 1
            if self.faulty == 1:
                self._tell_of_fault(params, records)
            return FAULTY
        points, gains = self._rules.points, []
        for ours, theirs in zip(records, self._defaults, strict=True):
            new, old = ours.seats.index(NEW), ours.seats.index(OLD)
            self.any_differed |= ours.packed_rounds != theirs.packed_rounds
            # Only the rounds that both reached: each is then the same deal, and the luck cancels.
            for pair in zip(ours.rounds, theirs.rounds, strict=False):
                lead, luck = (points(each.tricks[new]) - points(each.tricks[old]) for each in pair)
                gains.append(lead - luck)
        return sum(gains) / len(gains)

    def _tell_of_fault(self, params: Params, records: list[MatchRecord]) -> None:
        record, fault = next((r, f) for r in records for f in r.faults if r.seats[f.seat] == NEW)
        words = explained(self._question, record, fault, self._fixtures[record.repeat].key)
        self._watcher.say(f"With {printable(written(params))}, {words}\nCandidates that fault are left out.")

    def _play(self, candidates: Sequence[Params]) -> list[list[MatchRecord]]:
        """For each, its matches in order. No process meets a deal twice."""
        season, settings = self._season, self._season.settings
        parts = max(
            ceil(len(self._fixtures) / _LONGEST_SHIFT), self._workers.size() // max(1, len(candidates))
        )
        size = max(ceil(len(self._fixtures) / parts), min(len(self._fixtures), 50))
        waiting: deque[tuple[int, Sequence[Fixture]]] = deque(
            (number, self._fixtures[start : start + size])
            for number in range(len(candidates))
            for start in range(0, len(self._fixtures), size)
        )
        going: dict[int, int] = {}
        played: list[list[MatchRecord]] = [[] for _ in candidates]

        def next_shift() -> Shift | None:
            if not waiting:
                return None
            number, fixtures = waiting.popleft()
            programs = {name: season.programs[name] for fixture in fixtures for name in fixture.trio}
            programs[NEW] = replace(programs[NEW], params=candidates[number])
            shift = Shift(self._rules, settings.limits, programs, fixtures)
            going[id(shift)] = number
            return shift

        for job, report in dispatch(self._workers, next_shift):
            for name, reason in report.unavailable.items():
                raise ArenaError(printable(f"{self._question.labels[name]} {reason}"))
            played[going[id(job)]] += report.records
            self.played += len(report.records)
            self._watcher.advance(len(report.records))
            if report.unplayed:
                waiting.append((going[id(job)], report.unplayed))
        return [sorted(records, key=lambda record: record.repeat) for records in played]


def written(params: Params) -> str:
    """As a league file takes them."""
    return yaml.safe_dump(dict(params), default_flow_style=True, allow_unicode=True, width=1 << 30).strip()


def _faults(records: Sequence[MatchRecord]) -> int:
    return sum(record.seats[fault.seat] == NEW for record in records for fault in record.faults)
