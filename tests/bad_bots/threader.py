"""Starts 150 threads."""

import threading
import time

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        threading.stack_size(1 << 16)
        for _ in range(150):
            threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
        started = time.process_time()
        while time.process_time() < started + 0.02:
            pass
        return view.legal[0]


serve(Bad)
