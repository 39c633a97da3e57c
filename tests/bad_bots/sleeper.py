"""Never wakes up."""

import time

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        time.sleep(600)


serve(Bad)
