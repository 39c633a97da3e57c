"""Holds 200 MB."""

from arena.sdk import Bot, serve

HELD = []


class Bad(Bot):
    def play(self, view):
        if not HELD:
            HELD.append(b"x" * (200 << 20))
        return view.legal[0]


serve(Bad)
