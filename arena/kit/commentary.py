"""Telling a person what their seat may know of a match, as it goes."""

from collections.abc import Iterable, Sequence

from arena.kit.person import held
from arena.manni.cards import CARDS
from arena.manni.round import Round
from arena.manni.rules import winning_position
from arena.referee.referee_table import RefereeTable
from arena.text import counted


class Commentary:
    """One action can move a match on by many cards, so this follows the state and not the actions."""

    def __init__(self, table: RefereeTable, seat: int) -> None:
        self._table = table
        self._names = table.seats
        self._seat = seat
        self._round = 0
        self._tricks: int | None = None
        """How many of the round have been told; `None` until its exchange has been."""
        self._faults = 0

    def begin(self) -> None:
        target = counted(self._table.match.rules.target_score, "point")
        print(f"Manni, to {target}. A round scores your tricks less four.")
        print(f"Play goes round in this order: {', '.join(self._names)}.")
        print("Type a card (qh, QH, 10h) or its number in the list, or quit to leave.")
        self._open(self._table.match.round)

    def catch_up(self) -> None:
        """Tell all that has happened since the last call."""
        match = self._table.match
        self._tell_faults()
        for finished in match.finished[self._round :]:
            self._tell_play(finished)
            self._round, self._tricks = self._round + 1, None
            print(f"\nEnd of round {self._round}. Tricks: {self._by_seat(finished.tricks)}.")
            if not match.is_over:
                self._open(match.round)
        if not match.is_over:
            self._tell_play(match.round)

    def position(self) -> None:
        """What the person needs for the decision that is due."""
        match = self._table.match
        now = match.round
        print(f"\n  Trump:   {now.trump.name.lower()}")
        print(f"  Scores:  {self._by_seat(match.scores)}")
        if not now.asking:
            print(f"  Tricks:  {self._by_seat(now.tricks)}")
            print(f"  RefereeTable:   {self._plays(now, len(now.plays) // 3) or 'your lead'}")
        print(f"  Hand:    {held(now.hands[self._seat])}")

    def end(self) -> None:
        record = self._table.record()
        winners = " and ".join(self._names[seat] for seat in record.winners)
        print(f"\nFinal score: {self._by_seat(record.scores)}.")
        print(f"{winners} {'shared the win' if len(record.winners) > 1 else 'won'}.")

    def _open(self, now: Round) -> None:
        trump, dealer = now.trump.name.lower(), self._names[now.dealer]
        print(f"\n=== Round {now.number + 1}: {trump} are trump. {dealer} dealt. ===")

    def _tell_play(self, now: Round) -> None:
        if now.asking:
            return
        if self._tricks is None:
            print(
                f"{'Nobody' if now.exchanged_by is None else self._names[now.exchanged_by]} took the manni."
            )
        finished = len(now.plays) // 3
        for trick in range(self._tricks or 0, finished):
            start = 3 * trick
            winner = now.players[start + winning_position(now.plays[start : start + 3], now.trump)]
            print(f"Trick {trick + 1}: {self._plays(now, trick)}. {self._names[winner]} took it.")
        self._tricks = finished

    def _tell_faults(self) -> None:
        for fault in self._table.faults[self._faults :]:
            name = self._names[fault.seat]
            acted = "kept its hand" if fault.ply is None else "played its lowest legal card"
            print(f"Fault: {name} {fault.detail}. The referee {acted}.")
            if fault.seat in self._table.forfeits:
                print(f"{name} forfeits: it can't win, and the referee plays out its seat.")
        self._faults = len(self._table.faults)

    def _plays(self, now: Round, trick: int) -> str:
        plies = slice(3 * trick, 3 * trick + 3)
        return self._named(zip(now.players[plies], map(CARDS.get, now.plays[plies]), strict=True))

    def _by_seat(self, figures: Sequence[int]) -> str:
        return self._named(enumerate(figures))

    def _named(self, pairs: Iterable[tuple[int, object]]) -> str:
        return ", ".join(f"{self._names[seat]} {what}" for seat, what in pairs)
