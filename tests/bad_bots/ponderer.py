"""Computes between its turns, and prints how long it has computed."""

import threading
import time

from arena.sdk import Bot, serve


def ponder():
    while True:
        pass


threading.Thread(target=ponder, daemon=True).start()


class Bad(Bot):
    def play(self, view):
        print(time.process_time())
        return view.legal[0]


serve(Bad)
