"""Guessing the hidden cards: deals that agree with all that a seat knows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice, repeat
from math import comb
from random import Random

from arena.manni.cards import Hand, hand_of
from arena.manni.chance import Deal
from arena.manni.round import Round
from arena.manni.rules import HAND_SIZE, LEFT_OF, SEATS
from arena.sdk.table import Table, copy_of
from arena.sdk.view import ALL_CARDS, Play, View


def sample_deals(view: View, count: int | None = None, *, rng: Random | None = None) -> Iterator[Table]:
    """Tables at the view's position, each with a guess at the hidden cards: `count`, or else no end.

    Every deal that agrees with the seat's hand and discards, the cards played and the known voids is
    equally likely. The guesses are drawn from `view.rng`, unless `rng` is given.
    """
    if count is not None and count < 0:
        raise ValueError(f"count must be 0 or more, not {count}")
    return map(Table, islice(sampled_rounds(view, rng or view.rng), count), repeat(view))


def sampled_rounds(view: View, rng: Random) -> Iterator[Round]:
    """An endless supply of states that would give this view."""
    left = LEFT_OF[view.seat]
    right = LEFT_OF[left]
    hands = [hand_of(view.hand)] * 3
    not_held = ALL_CARDS.translate(None, bytes(view.hand + tuple(card for _, card in view.plays)))
    asked = view.seat if view.in_exchange else None
    position = None
    for hidden in _hidden_hands(view, left, right, rng):
        hands[left], hands[right] = hidden
        # The play so far is the same on every deal, so it goes through the engine only once.
        position = position or replayed(view.round, hands, view.exchanged_by, view.plays, asked)
        state = copy_of(position)
        state.hands[:] = hands
        state.out_of_play = not_held.translate(None, b"".join(hidden))
        yield state


def replayed(
    number: int,
    hands: Iterable[Hand],
    exchanged_by: int | None,
    plays: Sequence[Play],
    asked: int | None = None,
) -> Round:
    """The round after these plays, which leave these hands. With `asked`, at that seat's exchange."""
    dealt = [
        hand_of([*hand, *(card for player, card in plays if player == seat)])
        for seat, hand in zip(SEATS, hands, strict=True)
    ]
    manni = ALL_CARDS.translate(None, b"".join(dealt))
    if exchanged_by is not None:
        dealt[exchanged_by], manni = manni, dealt[exchanged_by]
    state = Round(number, Deal((dealt[0], dealt[1], dealt[2]), manni))
    while state.asking and state.turn != asked:
        state.exchange(state.turn == exchanged_by)
    for _, card in plays:
        Table(state).play(card)
    return state


def _hidden_hands(view: View, left: int, right: int, rng: Random) -> Iterator[tuple[Hand, Hand]]:
    """The two opponents' hands, drawn uniformly and without rejection.

    The voids split the unseen cards into those that only the left may hold, only the right, or either.
    First choose how many of its own kind each gets, weighted by the number of deals with those counts.
    """
    voids, players = view.voids, [seat for seat, _ in view.plays]
    pools: dict[tuple[bool, bool], list[int]] = {(a, b): [] for a in (True, False) for b in (True, False)}
    for card in view.unseen:
        pools[card.suit not in voids[left], card.suit not in voids[right]].append(card)
    only_left, only_right, either = pools[True, False], pools[False, True], pools[True, True]
    left_size, right_size = HAND_SIZE - players.count(left), HAND_SIZE - players.count(right)

    splits = [
        (own_left, own_right, left_size - own_left, right_size - own_right)
        for own_left in range(min(left_size, len(only_left)) + 1)
        for own_right in range(min(right_size, len(only_right)) + 1)
        if left_size - own_left + right_size - own_right <= len(either)
    ]
    if not splits:
        raise ValueError("No deal fits: the unseen cards can't fill hands with the voids that were shown.")
    deals = list(
        accumulate(
            comb(len(only_left), a) * comb(len(only_right), b) * comb(len(either), c + d) * comb(c + d, c)
            for a, b, c, d in splits
        )
    )
    while True:
        own_left, own_right, more_left, more_right = rng.choices(splits, cum_weights=deals)[0]
        shared = rng.sample(either, more_left + more_right)
        yield (
            hand_of(shared[:more_left] + rng.sample(only_left, own_left)),
            hand_of(shared[more_left:] + rng.sample(only_right, own_right)),
        )
