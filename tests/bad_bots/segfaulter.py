"""Dies of a signal."""

import ctypes

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        ctypes.string_at(0)


serve(Bad)
