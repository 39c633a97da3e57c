"""A bot that leaves everything to chance, and still plays the same match twice."""

from arena.sdk import Bot, Card, View, serve


class Random(Bot):
    """Tosses a coin for the exchange, and plays any legal card.

    It draws from `view.rng`, which the referee seeds for each decision. Python's own `random` would
    work too, but then no match could be reproduced.
    """

    def exchange(self, view: View) -> bool:
        return view.rng.random() < 0.5

    def play(self, view: View) -> Card:
        return view.rng.choice(view.legal)


if __name__ == "__main__":
    serve(Random)
