"""The thread that watches processes while the referee waits for them."""

import os
import random
import select
import threading
import time
from collections.abc import Callable

TICK = 0.01
_LONGEST_TICK = 0.05
"""A longer gap means that the referee was suspended or starved, and that is no bot's time."""


class Watchdog:
    """Its callbacks run with `lock` held, and never after they were removed under it."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.tickers: list[Callable[[float], None]] = []
        """Each is called about every `TICK`, with the seconds that count since the last."""
        self._readers: dict[int, Callable[[], object]] = {}
        self._stopping = False
        self._thread = threading.Thread(target=self._watch, name="watchdog", daemon=True)
        self._thread.start()

    def add_reader(self, descriptor: int, on_readable: Callable[[], object]) -> None:
        with self.lock:
            self._readers = self._readers | {descriptor: on_readable}

    def remove_reader(self, descriptor: int) -> None:
        with self.lock:
            self._readers = {other: read for other, read in self._readers.items() if other != descriptor}

    def stop(self) -> None:
        self._stopping = True
        self._thread.join()

    def _watch(self) -> None:
        try:
            self._loop()
        except BaseException:  # no bot may run unwatched: this ends them all, through the janitor
            import traceback

            traceback.print_exc()
            os._exit(1)

    def _loop(self) -> None:
        polled = None
        last_tick = due = time.monotonic()
        chance = random.Random()
        while not self._stopping:
            if polled is not self._readers:
                polled, poll = self._readers, select.poll()
                for descriptor in polled:
                    poll.register(descriptor, select.POLLIN)
            ready = poll.poll(max(0, due - time.monotonic()) * 1000)
            with self.lock:
                for descriptor, events in ready if polled is self._readers else ():
                    if events & select.POLLIN:
                        polled[descriptor]()
                    else:
                        self.remove_reader(descriptor)
                now = time.monotonic()
                if now >= due:
                    for tick in self.tickers:
                        tick(min(now - last_tick, _LONGEST_TICK))
                    # At a steady pace, a bot could be awake for each tick and asleep between them.
                    last_tick, due = now, time.monotonic() + TICK * chance.uniform(0.5, 1.5)
