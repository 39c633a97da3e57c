"""A bot that counts cards. It keeps no notes: the view tells it all that has happened in the round."""

from arena.sdk import Bot, Card, View, serve

# About how many tricks a card takes, by rank.
TRUMP_WORTH = {14: 1.1, 13: 1.0, 12: 0.9, 11: 0.8}
SMALL_TRUMP_WORTH = 0.6
SIDE_WORTH = {14: 0.8, 13: 0.5, 12: 0.3, 11: 0.15}
WORTH_KEEPING = 3.6


def worth(card: Card, view: View) -> float:
    if card.suit == view.trump:
        return TRUMP_WORTH.get(card.rank, SMALL_TRUMP_WORTH)
    return SIDE_WORTH.get(card.rank, 0.0)


class Counter(Bot):
    """Wins with the cheapest card that the count says will hold, and swaps a hand worth few tricks."""

    def exchange(self, view: View) -> bool:
        return sum(worth(card, view) for card in view.hand) < WORTH_KEEPING

    def play(self, view: View) -> Card:
        if len(view.legal) == 1:
            return view.legal[0]
        trump, trick, unseen, voids = view.trump, view.trick, view.unseen, view.voids
        still_to_play = [(view.seat + step) % 3 for step in range(1, 3 - len(trick))]
        highest_unseen = {card.suit: card.rank for card in unseen}  # the last of each suit stays
        suits_held = [card.suit for card in view.hand]

        def holds(card: Card) -> bool:
            """Whether the card should stay on top. A seat is taken to follow suit until it shows a void."""
            led = trick[0].card.suit if trick else card.suit
            for seat in still_to_play:
                may_hold = [suit for suit in highest_unseen if suit not in voids[seat]]
                reply = led if led in may_hold else trump
                if reply not in may_hold:
                    continue  # it can neither follow nor trump
                if reply == card.suit and highest_unseen[reply] > card.rank:
                    return False
                if reply == trump and card.suit != trump:
                    return False
            return True

        def cost(card: Card) -> tuple[bool, float, int]:
            """Keep trumps and high cards. Of the rest, empty a short suit, so as to trump it later."""
            return card.suit == trump, worth(card, view), suits_held.count(card.suit)

        cheapest_first = sorted(view.legal, key=cost)
        winners = [card for card in cheapest_first if view.would_win(card)]
        for card in winners:
            if holds(card):
                return card
        return winners[0] if winners else cheapest_first[0]


if __name__ == "__main__":
    serve(Counter)
