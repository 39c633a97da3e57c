"""Asks for a gigabyte at once, which it never touches."""

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        bytes(1 << 30)
        return view.legal[0]


serve(Bad)
