"""A match as text."""

from collections.abc import Iterable, Sequence

from tabulate import tabulate

from arena.manni.cards import CARDS, spelt
from arena.manni.record import Fault, MatchRecord, RoundRecord
from arena.manni.rules import HAND_SIZE, SEATS, Rules
from arena.report import story
from arena.report.short_names import shortened
from arena.text import counted, printable

KEY = "> marks the card led, and ! a card that the referee played after a fault."


class Transcript:
    """The parts of one match's story, each a block of lines."""

    def __init__(self, record: MatchRecord, rules: Rules) -> None:
        self._record = record
        self._names = list(shortened(record.seats).values())
        self._rounds = record.rounds
        self._scores = story.running_scores(self._rounds, rules)

    def heading(self) -> str:
        seats = ", ".join(f"{printable(name)} (seat {seat})" for seat, name in enumerate(self._record.seats))
        return f"Match {self._record.id}, {counted(len(self._rounds), 'round')}\n{seats}"

    def round(self, number: int) -> str:
        """The deal, the exchange, every trick and the score."""
        played, names = self._rounds[number], self._names
        faults = [fault for fault in self._record.faults if fault.round == number]
        hands, manni = played.deal
        dealt = [*((names[seat], spelt(hands[seat])) for seat in SEATS), ("(manni)", spelt(manni))]
        exchange = " ".join(
            f"{names[seat]} {'takes the manni' if seat == played.exchanged_by else 'keeps'}."
            for seat in story.asked(number, played.exchanged_by)
        )
        totals = [["Tricks", *played.tricks, ""], ["Score", *self._scores[number], ""]]
        blocks = [
            f"Round {number + 1}: {played.trump.name.lower()} are trump, {names[played.dealer]} deals",
            tabulate(dealt, tablefmt="plain", disable_numparse=True),
            exchange,
            _table([*self._tricks(played, faults), *totals], ["Trick", *names, "Won by"], "rrrrl"),
        ]
        return "\n\n".join([*blocks, self._faults(faults)] if faults else blocks)

    def score_sheet(self) -> str:
        """A line for each round, the faults, and who won."""
        rows = [
            [
                played.number + 1,
                played.trump,
                *(
                    f"{'*' * (seat == played.exchanged_by)}{played.tricks[seat]} {scores[seat]:+4}"
                    for seat in SEATS
                ),
            ]
            for played, scores in zip(self._rounds, self._scores, strict=True)
        ]
        final = ", ".join(f"{self._names[seat]} {self._record.scores[seat]}" for seat in SEATS)
        blocks = [
            "Score sheet: each bot's tricks, then its score. * took the manni.",
            _table(rows, ["Round", "Trump", *self._names], "rlrrr"),
            self._faults(self._record.faults),
            f"Final score: {final}. {printable(story.outcome(self._record))}",
        ]
        return "\n\n".join(filter(None, blocks))

    def _tricks(self, played: RoundRecord, faults: Sequence[Fault]) -> list[list[object]]:
        winners, faulted = story.trick_winners(played), {fault.ply for fault in faults}
        rows: list[list[object]] = [
            [trick + 1, "", "", "", self._names[winners[trick]]] for trick in range(HAND_SIZE)
        ]
        for ply, (seat, card) in enumerate(zip(played.players, played.plays, strict=True)):
            rows[ply // 3][1 + seat] = f"{'!' * (ply in faulted)}{'>' * (ply % 3 == 0)}{CARDS[card]}"
        return rows

    def _faults(self, faults: Iterable[Fault]) -> str:
        return "\n".join(
            f"! Fault in {story.moment(fault)} ({fault.kind}): "
            f"{self._names[fault.seat]} {story.words(fault)}."
            for fault in faults
        )


def _table(rows: Sequence[Sequence[object]], headers: Sequence[str], sides: str) -> str:
    align = ["right" if side == "r" else "left" for side in sides]
    return tabulate(rows, headers, disable_numparse=True, colalign=align)
