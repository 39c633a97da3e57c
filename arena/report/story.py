"""What a record implies but does not spell out. The engine decides it, so no page repeats a rule."""

from collections.abc import Sequence
from functools import cache

from arena.manni.chance import Deal
from arena.manni.record import Fault, MatchRecord, RoundRecord
from arena.manni.round import Round
from arena.manni.rules import SEATS, Rules, winning_position
from arena.text import printable


@cache
def asked(round_number: int, taker: int | None) -> tuple[int, ...]:
    """The seats that were offered the manni, in order."""
    current, seats = Round(round_number, Deal((b"", b"", b""), b"")), []
    while current.asking:
        seats.append(current.turn)
        current.exchange(current.turn == taker)
    return tuple(seats)


def trick_winners(played: RoundRecord) -> list[int]:
    """Each trick's winner led the next; the last has no next."""
    last = played.players[winning_position(played.plays[-3:], played.trump) - 3]
    return [*played.players[3::3], last]


def running_scores(rounds: Sequence[RoundRecord], rules: Rules) -> list[list[int]]:
    """The scores by seat after each round."""
    scores, after = [0, 0, 0], []
    for played in rounds:
        scores = [scores[seat] + rules.points(played.tricks[seat]) for seat in SEATS]
        after.append(scores)
    return after


def margin(scores: Sequence[int], seat: int | None = None) -> int:
    """A seat's score, or else the highest, less the better of the other two."""
    if seat is None:
        seat = scores.index(max(scores))
    return scores[seat] - max(scores[other] for other in SEATS if other != seat)


def moment(fault: Fault) -> str:
    """Where in a match a fault happened, counted from 1."""
    return f"round {fault.round + 1}, " + ("exchange" if fault.ply is None else f"trick {fault.ply // 3 + 1}")


def forfeiting(record: MatchRecord) -> list[Fault]:
    """The fault with which each seat that forfeited did so."""
    last = {fault.seat: fault for fault in record.faults}
    return [fault for seat, fault in last.items() if seat in record.forfeits]


def words(fault: Fault) -> str:
    """What the referee said, to go between the bot's name and a full stop."""
    return printable(fault.detail).removesuffix(".")


def outcome(record: MatchRecord) -> str:
    """Who won and who forfeited."""
    winners, forfeits = (
        " and ".join(record.seats[seat] for seat in seats) for seats in (record.winners, record.forfeits)
    )
    won = f"{winners} {'shared the win' if len(record.winners) > 1 else 'won'}." if winners else "Nobody won."
    return f"{won} {forfeits} forfeited." if forfeits else won
