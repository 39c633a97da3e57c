"""Plays its highest card, whatever was led."""

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        return view.hand[-1]


serve(Bad)
