"""What a seat knows when it must decide."""

from collections.abc import Mapping
from random import Random
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from arena.manni.cards import CARDS, DECK, SUITS, Card, Suit, spelt
from arena.manni.rules import SEATS, Rules, winning_position
from arena.protocol import bot_pb2 as pb


class Play(NamedTuple):
    seat: int
    card: Card


class RoundSummary(NamedTuple):
    """What every seat saw of a finished round."""

    dealer: int
    trump: Suit
    exchanged_by: int | None
    plays: tuple[Play, ...]
    tricks: tuple[int, ...]


PLAYS = [{int(card): Play(seat, card) for card in DECK} for seat in SEATS]
_card = CARDS.__getitem__
ALL_CARDS = bytes(DECK)

ParamValues: TypeAlias = Mapping[str, Any]
NO_PARAMS: ParamValues = MappingProxyType({})


class View:
    """One seat's view at one decision. It never changes, so it is safe to keep.

    Fields are unpacked from the referee's message when first read: a bot pays only for what it uses.
    """

    __slots__ = ("_decision", "_hand", "_legal", "_params", "_plays", "_rng", "_rules")

    def __init__(self, decision: pb.Decision, rules: Rules, params: ParamValues = NO_PARAMS) -> None:
        self._decision = decision
        self._rules = rules
        self._params = params
        self._hand: tuple[Card, ...] | None = None
        self._legal: tuple[Card, ...] | None = None
        self._plays: tuple[Play, ...] | None = None
        self._rng: Random | None = None

    def __repr__(self) -> str:
        trick = " ".join(str(card) for _, card in self.trick) or "none"
        asked = "exchange" if self.in_exchange else f"ply {len(self.plays)}, trick {trick}"
        cards = f"trump {self.trump}, hand {spelt(self.hand)}"
        return f"<View seat {self.seat}, round {self.round}, {asked}, {cards}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, View):
            return False
        return (self._decision, self._rules, self._params) == (other._decision, other._rules, other._params)

    def __hash__(self) -> int:
        return hash((self.seed, self.hand))

    def __reduce__(self) -> tuple[object, ...]:
        # The generated messages can't be pickled, as their module doesn't go by its name in the .proto.
        return _unpickled, (self._decision.SerializeToString(), self._rules, dict(self._params))

    @property
    def seat(self) -> int:
        """This bot's seat: 0, 1 or 2. Play passes from seat `s` to seat `(s + 1) % 3`."""
        return self._decision.seat

    @property
    def in_exchange(self) -> bool:
        """Whether the question is to keep or swap, rather than which card to play."""
        return self._decision.phase == pb.PHASE_EXCHANGE

    @property
    def hand(self) -> tuple[Card, ...]:
        """The cards held, lowest first."""
        if self._hand is None:
            self._hand = tuple(map(_card, self._decision.hand[:]))
        return self._hand

    @property
    def legal(self) -> tuple[Card, ...]:
        """The cards that may be played now, lowest first. Empty in the exchange."""
        if self._legal is None:
            self._legal = tuple(map(_card, self._decision.legal[:]))
        return self._legal

    @property
    def trump(self) -> Suit:
        return SUITS[self._decision.trump - pb.SUIT_CLUBS]

    @property
    def plays(self) -> tuple[Play, ...]:
        """This round's `(seat, card)` pairs so far, in order."""
        if self._plays is None:
            self._plays = _unpacked(self._decision.plays[:])
        return self._plays

    @property
    def trick(self) -> tuple[Play, ...]:
        """The `(seat, card)` pairs of the open trick. Empty when this seat leads."""
        plays = self._decision.plays
        return _unpacked(plays[len(plays) // 3 * 3 :])

    @property
    def tricks(self) -> tuple[int, ...]:
        """The tricks won so far this round, by seat."""
        return tuple(self._decision.tricks[:])

    @property
    def scores(self) -> tuple[int, ...]:
        """The scores before this round, by seat."""
        return tuple(self._decision.scores[:])

    @property
    def round(self) -> int:
        """The round's number in the match, from 0."""
        return self._decision.round

    @property
    def dealer(self) -> int:
        return self._decision.dealer

    @property
    def exchanged_by(self) -> int | None:
        """The seat that took the manni, if one has."""
        return _taker(self._decision)

    @property
    def discards(self) -> tuple[Card, ...]:
        """The hand that this seat gave up, if it took the manni."""
        return tuple(map(_card, self._decision.discards[:]))

    @property
    def previous_round(self) -> RoundSummary | None:
        """The round before, in this seat's first decision of a round. Otherwise `None`."""
        if not self._decision.HasField("previous_round"):
            return None
        last = self._decision.previous_round
        trump = SUITS[last.trump - pb.SUIT_CLUBS]
        return RoundSummary(last.dealer, trump, _taker(last), _unpacked(last.plays[:]), tuple(last.tricks))

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def params(self) -> ParamValues:
        """This entry's settings, read-only. Often empty, so give a default: `view.params.get("depth", 2)`."""
        return self._params

    @property
    def match_key(self) -> str:
        """The same in all of this seat's decisions in a match. It has no other meaning."""
        return self._decision.match_key

    @property
    def seed(self) -> int:
        """A random number for this decision, for generators other than `rng`."""
        return self._decision.seed

    @property
    def rng(self) -> Random:
        """Random numbers seeded for this decision. A bot that uses no others can be reproduced."""
        if self._rng is None:
            self._rng = Random(self._decision.seed)
        return self._rng

    @property
    def winning(self) -> Play | None:
        """The play that is winning the open trick. `None` when this seat leads."""
        trick = self.trick
        return trick[winning_position(_numbers(trick), self.trump)] if trick else None

    def would_win(self, card: Card) -> bool:
        """Whether `card` beats all of the open trick. A seat that plays later may still beat it."""
        cards = _numbers(self.trick) + bytes([card])
        return winning_position(cards, self.trump) == len(cards) - 1

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that this seat has neither held nor seen played, lowest first.

        The opponents hold all but twelve of them, or all of them if this seat took the manni.
        """
        decision = self._decision
        seen = bytes(decision.hand[:] + decision.discards[:]) + _numbers(self.plays)
        return tuple(map(_card, ALL_CARDS.translate(None, seen)))

    @property
    def voids(self) -> tuple[tuple[Suit, ...], ...]:
        """By seat, the suits that it has failed to follow this round, and so can't hold."""
        # Not sets: their order changes from process to process, and a bot's play could change with it.
        voids: list[tuple[Suit, ...]] = [(), (), ()]
        plays = self.plays
        for ply, (seat, card) in enumerate(plays):
            led = plays[ply - ply % 3].card.suit
            if card.suit is not led and led not in voids[seat]:
                voids[seat] += (led,)
        return tuple(voids)


def _unpickled(decision: bytes, rules: Rules, params: ParamValues = NO_PARAMS) -> View:
    return View(pb.Decision.FromString(decision), rules, MappingProxyType(params))


def under_params(view: View, params: ParamValues) -> View:
    """The same position, for a bot with other settings."""
    return View(view._decision, view._rules, params)


def _numbers(plays: tuple[Play, ...]) -> bytes:
    return bytes([card for _, card in plays])


def _unpacked(plays: list[pb.Play]) -> tuple[Play, ...]:
    return tuple([PLAYS[play.seat][play.card] for play in plays])


def _taker(message: pb.Decision | pb.RoundSummary) -> int | None:
    return message.exchanged_by if message.HasField("exchanged_by") else None
