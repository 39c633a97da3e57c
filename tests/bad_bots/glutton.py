"""Asks for more memory at once than any machine has."""

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        bytes(1 << 50)
        return view.legal[0]


serve(Bad)
