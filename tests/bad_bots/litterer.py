"""Fills its scratch folder with files that it has deleted but holds open."""

import tempfile
import time

from arena.sdk import Bot, serve

HELD = []


class Bad(Bot):
    def play(self, view):
        for _ in range(3):
            HELD.append(tempfile.TemporaryFile())  # noqa: SIM115
            HELD[-1].writelines([bytes(1 << 20)] * 30)
        started = time.process_time()
        while time.process_time() < started + 0.3:
            pass
        return view.legal[0]


serve(Bad)
