"""Plays one shift: many matches at once, so that each call to a bot carries many decisions."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress

from arena.manni.chance import SEATINGS, match_id
from arena.manni.record import MatchRecord
from arena.manni.rules import LEFT_OF
from arena.model.usage import Usage
from arena.protocol.tags import with_match_names
from arena.referee.blame import HostFault
from arena.referee.client import BotClient
from arena.referee.jobs import Fixture, JobReport, Shift, expected_decisions
from arena.referee.player import MAX_BATCH, Player
from arena.referee.referee_table import RefereeTable
from arena.sandbox.supervisor import Supervisor

_MOST_OPEN = 4 * MAX_BATCH  # among thirty bots, that still makes calls of only a hundred decisions
_OPEN_SECONDS = 20.0  # the work that the open matches may take in all: a kill loses what is done of it
_VISIT_SECONDS = 1.0
_FIRST_SWEEPS = 16  # about a round, played alone to learn how fast the bots are


class _Desk:
    """A bot's share of a shift."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.waiting: list[_SeatedTable] = []
        self.capacity = player.capacity
        self.put_off: deque[Fixture] = deque()
        """Matches that wait because the bot can have no more of them open."""


class _SeatedTable(RefereeTable):
    __slots__ = ("desks", "serial")
    desks: list[_Desk]
    serial: int


def play_shift(shift: Shift, supervisor: Supervisor) -> Iterator[JobReport]:
    """Yield reports as matches finish. The bots are gone before the last one.

    It ends at once if the host can't run one of them, and hands back every match that is not finished.
    """
    with ExitStack() as stack, suppress(HostFault):
        clients = {
            name: stack.enter_context(
                BotClient(supervisor, program, shift.rules, shift.limits, passed_trials=True)
            )
            for name, program in shift.programs.items()
        }
        floor = _Floor(shift, clients)
        since = time.monotonic()
        while floor.open_matches():
            floor.sweep()
            if (now := time.monotonic()) > since + shift.report_seconds:
                yield report_of(clients, floor.finished, floor.match_names, now - since)
                floor.finished, since = [], now
    last = report_of(clients, floor.finished, floor.match_names, time.monotonic() - since)
    last.is_last, last.unplayed = True, floor.unplayed()
    yield last


def report_of(
    clients: Mapping[str, BotClient],
    records: list[MatchRecord],
    match_names: Mapping[str, str],
    seconds: float = 0.0,
) -> JobReport:
    """Take what the bots have used and printed since the last report."""
    report = JobReport(records, seconds=seconds)
    for name, client in clients.items():
        if client.usage != Usage():
            report.usage[name], client.usage = client.usage, Usage()
        if client.host_fault:
            report.unavailable[name] = client.host_fault.reason
        if output := client.output.take():
            report.output[name] = with_match_names(output, match_names)
    return report


class _Floor:
    """The open matches of a shift, each waiting at the desk of the bot whose turn it is."""

    def __init__(self, shift: Shift, clients: Mapping[str, BotClient]) -> None:
        self.finished: list[MatchRecord] = []
        self.match_names: dict[str, str] = {}
        """By match key, for the tags in what the bots print."""
        self._shift = shift
        self._pending = deque(shift.fixtures)
        self._unfinished = dict.fromkeys(shift.fixtures)
        self._closes = time.monotonic() + shift.seconds
        self._decisions = expected_decisions(shift.rules)
        self._open = self._opened = self._sweeps = 0
        # Visited in the direction of play, the bots move a match on by a whole trick in one sweep.
        first, second, _ = SEATINGS[shift.fixtures[0].seating if shift.fixtures else 0]
        names = sorted(clients, reverse=LEFT_OF[first] != second)
        self._desks = {name: _Desk(Player(clients[name], shift.limits)) for name in names}

    def unplayed(self) -> list[Fixture]:
        return list(self._unfinished)

    def open_matches(self) -> int:
        """Open as many as the bots' speed allows, and say how many are open."""
        for desk in self._desks.values():
            if desk.put_off and not desk.capacity.is_full():
                self._pending.extendleft(reversed(desk.put_off))
                desk.put_off.clear()
        if self._pending and (not self._opened or time.monotonic() < self._closes):
            most = self._room()
            while self._pending and self._open < most:
                self._try_to_open(self._pending.popleft())
        return self._open

    def sweep(self) -> None:
        """Give each bot its turn."""
        self._sweeps += 1
        for desk in self._desks.values():
            if desk.waiting:
                self._visit(desk)

    def _room(self) -> int:
        if self._sweeps < _FIRST_SWEEPS or not self._open:
            return 1
        work = self._decisions * sum(
            len(desk.capacity.open) * desk.player.seconds_a_decision for desk in self._desks.values()
        )
        affordable = int(self._open * _OPEN_SECONDS / work) if work else MAX_BATCH
        return min(2 * self._open, affordable, len(self._desks) * MAX_BATCH // 3, _MOST_OPEN)

    def _try_to_open(self, fixture: Fixture) -> None:
        for name in fixture.trio:
            desk = self._desks[name]
            desk.player.prepare()  # for its wishes; a failure counts when it is asked
            if desk.capacity.is_full():
                return desk.put_off.append(fixture)
        table = _SeatedTable(fixture, self._shift.rules, self._shift.limits.max_faults)
        table.desks = [self._desks[name] for name in table.seats]
        self.match_names |= dict.fromkeys(
            table.briefing.match_keys, f"match {match_id(fixture.key, fixture.seating)}"
        )
        table.serial = self._opened
        self._opened += 1
        self._open += 1
        for desk in table.desks:
            desk.capacity.open[table.serial] = None
        return table.desks[table.match.round.turn].waiting.append(table)

    def _visit(self, desk: _Desk) -> None:
        player, tables = desk.player, desk.waiting
        desk.waiting = []
        newest = desk.capacity.newest_to_ask()
        if len(tables) > player.batch or newest < self._opened:
            # A bot that has turned slow works on its oldest matches, so that they still finish steadily.
            tables.sort(key=lambda table: table.serial)
            most = max(1, int(_OPEN_SECONDS / (self._decisions * player.seconds_a_decision or 1)))
            most = min(most, sum(table.serial <= newest for table in tables))
            tables, desk.waiting = tables[:most], tables[most:]
        asked, ends = 0, time.monotonic() + _VISIT_SECONDS
        while asked < len(tables):
            batch = tables[asked : asked + player.batch]
            player.ask(batch)
            asked += len(batch)
            if not player.client.is_running or time.monotonic() > ends:
                break  # what was known of its speed and memory no longer holds
        for table in tables:
            match = table.match
            if match.is_over:
                self._close(table)
            else:
                table.desks[match.round.turn].waiting.append(table)

    def _close(self, table: _SeatedTable) -> None:
        self.finished.append(table.record())
        del self._unfinished[table.fixture]
        self._open -= 1
        for seat, desk in enumerate(table.desks):
            desk.player.forget(table, seat)
            del desk.capacity.open[table.serial]
