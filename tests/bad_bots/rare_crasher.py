"""Exits on one decision in a thousand."""

import os

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        if view.seed % 1000 == 0:
            os._exit(9)
        return view.legal[0]


serve(Bad)
