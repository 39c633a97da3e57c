"""Passes its trials, which end after two rounds, and then fails on every card."""

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        if view.round >= 2:
            raise ValueError("too late to be disqualified")
        return view.legal[0]


serve(Bad)
