"""A match in progress, with its faults."""

from arena.manni import chance
from arena.manni.match import Match
from arena.manni.record import Fault, MatchRecord, pack_rounds
from arena.manni.round import IllegalAction
from arena.manni.rules import Rules, winners
from arena.protocol.briefing import Briefing
from arena.referee.failure import BotFailure
from arena.referee.jobs import Fixture


class RefereeTable:
    """After any of its methods, the match is over or waits for a seat that has not forfeited."""

    __slots__ = ("_max_faults", "briefing", "faults", "fixture", "forfeits", "match", "seats")

    def __init__(self, fixture: Fixture, rules: Rules, max_faults: int) -> None:
        self.fixture = fixture
        first, second, third = (fixture.trio[place] for place in chance.SEATINGS[fixture.seating])
        self.seats = (first, second, third)
        self.match = Match(rules, fixture.key)
        self.briefing = Briefing(self.match, fixture.seating)
        self.faults: list[Fault] = []
        self.forfeits: list[int] = []
        self._max_faults = max_faults

    def take(self, answer: int | bool | None) -> None:
        """Apply a card's number or an answer about the exchange. One against the rules is a fault."""
        if answer is None:
            return self.fault(BotFailure("protocol", "sent an action with nothing set"))
        try:
            if isinstance(answer, bool):
                self.match.round.exchange(answer)
            else:
                self.match.round.play(answer)
        except IllegalAction as objection:
            return self.fault(BotFailure("illegal", str(objection)))
        self.match.advance()
        return self._play_forfeited_seats()

    def fault(self, failure: BotFailure) -> None:
        """Record why the seat whose turn it is gave no legal answer, and act for it."""
        now = self.match.round
        seat, ply = now.turn, None if now.asking else len(now.plays)
        self.faults.append(Fault(seat, now.number, ply, failure.kind, failure.detail, failure.output))
        if sum(fault.seat == seat for fault in self.faults) >= self._max_faults:
            self.forfeits.append(seat)
        self.match.act_by_default()
        self._play_forfeited_seats()

    def record(self) -> MatchRecord:
        key, _, repeat, seating = self.fixture
        match = self.match
        return MatchRecord(
            chance.match_id(key, seating),
            chance.group_id(key),
            repeat,
            seating,
            self.seats,
            pack_rounds(match.finished),
            match.scores,
            winners(match.scores, self.forfeits),
            tuple(sorted(self.forfeits)),
            tuple(self.faults),
        )

    def _play_forfeited_seats(self) -> None:
        match = self.match
        while match.round.turn in self.forfeits and not match.is_over:
            match.act_by_default()
