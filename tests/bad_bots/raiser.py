"""Raises an exception."""

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        return view.legal[99]


serve(Bad)
