"""Raises on one decision in a thousand."""

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        if view.seed % 1000 == 0:
            raise ValueError("one in a thousand")
        return view.legal[0]


serve(Bad)
