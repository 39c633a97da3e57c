"""Which of a turn's seconds count against a bot.

CPU time is read exactly. The rest is sampled at the watchdog's ticks, which a bot can't foresee.
"""

import time
from collections.abc import Callable
from enum import Enum, auto
from typing import Literal, NamedTuple

from arena.sandbox.watchdog import TICK

_UNSAMPLED = TICK / 2  # nearly every turn is over by then, and so costs no look at /proc
_PATIENCE = 30  # times the backstop: a turn ends then, however busy the machine seems


class TimeAllowance(NamedTuple):
    """The seconds that a turn may take. Time spent waiting for a core counts towards neither."""

    limit: float
    """CPU time, and with `counts_sleep` the time that it waits of its own accord."""
    backstop: float
    """CPU time and all the time spent asleep, whoever it waited for."""
    counts_sleep: bool = False


class Doing(Enum):
    """What a bot is doing at one moment."""

    RUNNING = auto()
    """Or waiting for a core."""
    DISK = auto()
    REFEREE = auto()
    """Asleep, while the referee has yet to send the call or to take the answer."""
    SLEEPING = auto()
    UNKNOWN = auto()


class Clock:
    """The waits of one process."""

    def __init__(self, grace: float, *, is_exact: bool) -> None:
        """`grace` is how long, in all, the disk and the referee's own work may hold up its calls for free.

        A bot can bring about either. Unless the clock `is_exact`, some CPU time goes unseen, and so every
        wait counts towards the backstop.
        """
        self._grace = grace
        self._is_exact = is_exact
        self._referee_cpu = 0.0
        self.begin(TimeAllowance(0, 0))

    def begin(self, allowance: TimeAllowance) -> None:
        self.allowance = allowance
        self.slept = 0.0
        """In this turn, what counts towards `limit` besides CPU time."""
        self._began = time.monotonic()
        self._elapsed = self._idle = 0.0
        self._was = Doing.RUNNING

    def tick(self, seconds: float, cpu: float, look: Callable[[], Doing], *, was_served: bool) -> None:
        """`seconds` have passed, in which it used `cpu`. If it `was_served`, it waited for the watchdog."""
        self._elapsed += seconds
        unused = seconds - cpu
        is_idle = unused > seconds / 4 and time.monotonic() - self._began > _UNSAMPLED
        was, doing = self._was, look() if is_idle else Doing.RUNNING
        self._was = doing
        if is_idle and not (self._is_exact and doing in (Doing.RUNNING, Doing.DISK)):
            self._idle += unused
        if doing is Doing.RUNNING:
            return
        before, self._referee_cpu = self._referee_cpu, time.process_time()
        if was is Doing.RUNNING:  # one look can fall between two threads that hand work on
            return
        if was is doing is Doing.SLEEPING:
            self._charge(min(unused, TICK) if was_served else unused)
        elif Doing.DISK in (was, doing):
            self._excuse(unused)
        elif Doing.REFEREE in (was, doing):
            self._excuse(min(unused, self._referee_cpu - before))

    def _excuse(self, seconds: float) -> None:
        if self.allowance.counts_sleep:
            self._grace -= seconds
            if self._grace < 0:
                self._charge(seconds)

    def _charge(self, seconds: float) -> None:
        if self.allowance.counts_sleep:
            self.slept += seconds

    def passed(self, cpu: float) -> Literal["cpu", "sleep", "backstop"] | None:
        """What a turn that has used so much CPU time has gone past."""
        limit, backstop, _ = self.allowance
        if cpu + self.slept > limit:
            return "sleep" if self.slept > limit / 10 else "cpu"
        if cpu + self._idle > backstop or self._elapsed > _PATIENCE * backstop:
            return "backstop"
        return None
