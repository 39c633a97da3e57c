"""Prints a megabyte a move, with escape codes."""

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        print("\x1b[2J" + "x" * (1 << 20))
        return view.legal[0]


serve(Bad)
