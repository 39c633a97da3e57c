"""One running bot, which computes only during the turns that it is given."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from arena.sandbox.output import Output
from arena.sandbox.process_group import ProcessGroup
from arena.sandbox.watchdog import Watchdog

_UNSAMPLED = 0.1  # seconds of a turn that pass before anyone asks why it takes so long
_PATIENCE = 30  # times a budget: a turn ends then, however busy the machine seems


class TimeAllowance(NamedTuple):
    """The seconds that a turn may take. Time spent waiting for a busy machine counts as neither kind."""

    cpu: float
    with_sleep: float
    """CPU time and the time spent asleep or blocked, together."""


class Breach(NamedTuple):
    """Why the watchdog ended a process."""

    limit: Literal["cpu", "sleep", "resources"]
    words: str = ""


class Process:
    def __init__(
        self, group: ProcessGroup, socket_path: str, pipe: int, output: Output, watchdog: Watchdog
    ) -> None:
        self.group = group
        self.breach: Breach | None = None
        self.on_breach: Callable[[], None] | None = None
        """Called from the watchdog's thread, to interrupt whoever waits for this process."""
        self._socket_path = socket_path
        self._pipe = pipe
        self._output = output
        self._watchdog = watchdog
        self._lock = watchdog.lock
        self._budget: TimeAllowance | None = None
        self._charged = self._cpu = self._elapsed = self._slept = 0.0
        watchdog.add_reader(pipe, self._read_output)
        with self._lock:
            watchdog.tickers.append(self._tick)

    def release(self) -> None:
        self.group.release()
        if (listener := self.group.listener) is not None:
            from arena.sandbox import gate

            self._watchdog.add_reader(listener, lambda: gate.answer(listener, self.group.allows))

    def begin_turn(self, budget: TimeAllowance) -> None:
        with self._lock:
            if not self.group.is_frozen_between_turns:
                self._charged = self._cpu = self.group.cpu_seconds()
            self.group.refused_a_process = False
            self._budget, self._elapsed, self._slept = budget, 0.0, 0.0
        self.group.thaw()

    def end_turn(self) -> float:
        """Freeze it, and return the CPU seconds since the last turn ended: no moment goes uncharged."""
        self.group.freeze()
        with self._lock:
            self._cpu = self.group.cpu_seconds()
            self._judge()
            used, self._charged, self._budget = self._cpu - self._charged, self._cpu, None
        return used

    def peak_memory(self) -> int:
        """Measured now. Zero without the sandbox."""
        with self._lock:
            self.group.measure_memory()
            return self.group.peak_memory

    def wait_until_listening(self) -> str | None:
        """During a turn: the path at which its socket takes connections, or `None` if it ends first."""
        while self.group.leader.poll() is None:
            with suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
                path = self.group.pin(self._socket_path)
                probe.setblocking(False)
                probe.connect(path)
                return path
            time.sleep(0.003)
        return None

    def exit_status(self, patience: float) -> int | None:
        """Negative for a signal, and `None` if it is still there after `patience` seconds."""
        with suppress(subprocess.TimeoutExpired):
            return self.group.leader.wait(patience)
        return None

    def close(self) -> None:
        with self._lock:
            self._watchdog.tickers.remove(self._tick)
            for descriptor in (self._pipe, self.group.listener):
                if descriptor is not None:
                    self._watchdog.remove_reader(descriptor)
        self.group.close()
        self._read_output()
        for descriptor in (self._pipe, self.group.listener):
            if descriptor is not None:
                os.close(descriptor)

    def _read_output(self) -> None:
        with suppress(BlockingIOError):
            if chunk := os.read(self._pipe, 1 << 20):
                self._output.write(chunk)
            else:
                self._watchdog.remove_reader(self._pipe)

    def _tick(self, seconds: float) -> None:
        if self._budget is None or self.breach:
            return
        before, self._cpu = self._cpu, self.group.cpu_seconds()
        self._elapsed += seconds
        unused = seconds - (self._cpu - before)
        if self._elapsed > _UNSAMPLED and unused > seconds / 4 and not self.group.is_kept_waiting():
            self._slept += unused
        self._judge()
        if self.breach and self.on_breach:
            self.on_breach()

    def _judge(self) -> None:
        if self._budget is None or self.breach:
            return
        used, (cpu, with_sleep) = self._cpu - self._charged, self._budget
        if words := self.group.excess(self._cpu):
            self.breach = Breach("resources", words)
        elif used > cpu:
            self.breach = Breach("cpu")
        elif used + self._slept > with_sleep or self._elapsed > _PATIENCE * with_sleep:
            self.breach = Breach("sleep")
        if self.breach:
            self.group.signal(signal.SIGKILL)
