"""Passes its trials, and then says so and thinks for a long time."""

import time

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        if view.round >= 2:
            print("thinking")
            time.sleep(60)
        return view.legal[0]


serve(Bad)
