"""The class that a bot extends."""

from arena.manni.cards import Card
from arena.sdk.view import View


class Bot:
    """A player of one match. Each match gets a new instance, so state on `self` belongs to that match.

    A restart after a crash or a timeout loses that state. The view alone is always enough to play.
    """

    def exchange(self, view: View) -> bool:
        """Return `True` to swap the whole hand, unseen, for the manni. By default the hand is kept."""
        return False

    def play(self, view: View) -> Card:
        """Return one of `view.legal`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method play(self, view)")


def checked_card(answer: object) -> Card:
    if type(answer) is not Card:
        raise TypeError(f"play() returned {_described(answer)}, but must return a Card from view.legal")
    return answer


def checked_swap(answer: object) -> bool:
    if answer not in (True, False, None):  # "no" would count as true
        raise TypeError(f"exchange() returned {_described(answer)}, but must return True or False")
    return bool(answer)


def _described(answer: object) -> str:
    return "None" if answer is None else f"a value of type {type(answer).__name__}"
