"""What a seat is told, in the compact form. Tests hold it to what `briefing` tells."""

from arena.manni import chance
from arena.manni.chance import EXCHANGE_PLY, SEED_BYTES
from arena.manni.match import Match
from arena.manni.round import Round
from arena.manni.rules import SEATS, BySeat
from arena.protocol import bot_pb2 as pb
from arena.protocol.compact import BETWEEN, HEAD, NOBODY, SUIT_NUMBERS

_SEEDS = [slice(SEED_BYTES * ply, SEED_BYTES * (ply + 1)) for ply in range(EXCHANGE_PLY + 1)]


def decision_at(now: Round, seat: int, scores: BySeat, seed: int = 0, match_key: str = "") -> bytes:
    """What any seat knows of a round that is not the referee's, and so has no round before it."""
    legal = now.legal if seat == now.turn else b""
    fixed = _head(now, seat, scores) + bytes(now.tricks) + seed.to_bytes(SEED_BYTES, "little")
    tail = _tail(now, seat, b"", match_key.encode())
    return BETWEEN.join((fixed + legal, now.hands[seat], now.plays, now.players, tail))


class CompactBriefing:
    """Writes the decisions of one match."""

    __slots__ = ("_keys", "_match", "_round", "_seeds", "_steady")

    def __init__(self, match: Match, seating: int) -> None:
        self._match = match
        self._keys = [chance.match_key(match.key, seating, seat).encode() for seat in SEATS]
        self._round: Round | None = None
        self._seeds: list[bytes] = []
        self._steady: list[tuple[bytes, bytes]] = []

    def decision(self) -> bytes:
        """The one that is due."""
        now = self._match.round
        seat, plays = now.turn, now.plays
        ply = len(plays)
        if ply > 2 and now is self._round and self._steady:
            head, tail = self._steady[seat]
        else:
            head, tail = self._opening(now, seat)
            ply = EXCHANGE_PLY if now.asking else ply
        fixed = head + bytes(now.tricks) + self._seeds[seat][_SEEDS[ply]]
        return BETWEEN.join((fixed + now.legal, now.hands[seat], plays, now.players, tail))

    def _opening(self, now: Round, seat: int) -> tuple[bytes, bytes]:
        """The head and the tail until the first trick is over, which hold for the rest of the round."""
        match = self._match
        if now is not self._round:
            self._round, self._steady = now, []
            self._seeds = [chance.seeds(match.key, now.number, each) for each in SEATS]
        if not self._steady and not now.asking:
            self._steady = [
                (_head(now, each, match.scores), _tail(now, each, b"", self._keys[each])) for each in SEATS
            ]
        if now.is_first_decision():
            previous = _summary(match.finished[-1]) if match.finished else b""
            return _head(now, seat, match.scores), _tail(now, seat, previous, self._keys[seat])
        return self._steady[seat]


def _head(now: Round, seat: int, scores: BySeat) -> bytes:
    phase = pb.PHASE_EXCHANGE if now.asking else pb.PHASE_PLAY
    return HEAD.pack(phase, seat, now.dealer, SUIT_NUMBERS[now.trump], _taker(now), now.number, *scores)


def _tail(now: Round, seat: int, previous: bytes, match_key: bytes) -> bytes:
    return BETWEEN.join((now.out_of_play if now.exchanged_by == seat else b"", previous, match_key))


def _summary(played: Round) -> bytes:
    figures = bytes((played.dealer, SUIT_NUMBERS[played.trump], _taker(played), *played.tricks))
    return figures + played.plays + played.players


def _taker(played: Round) -> int:
    return NOBODY if played.exchanged_by is None else played.exchanged_by
