"""A bot that looks at the trick in front of it, and no further."""

from arena.sdk import Bot, Card, View, serve


class Greedy(Bot):
    """Takes every trick that it can, as cheaply as it can. It remembers nothing."""

    def exchange(self, view: View) -> bool:
        trumps = [card for card in view.hand if card.suit == view.trump]
        return len(trumps) < 3  # an average hand has three

    def play(self, view: View) -> Card:
        if not view.trick:
            return view.legal[-1]  # lead the highest card

        # The sort keeps the order of ranks and moves the trumps to the end.
        trump = view.trump
        cheapest_first = sorted(view.legal, key=lambda card: card.suit == trump)
        for card in cheapest_first:
            if view.would_win(card):
                return card
        return cheapest_first[0]


if __name__ == "__main__":
    serve(Greedy)
