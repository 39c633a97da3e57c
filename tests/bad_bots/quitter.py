"""Exits in the middle of a call."""

import sys

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        print("giving up")
        sys.exit(3)


serve(Bad)
