"""Why a bot is using no CPU time just now. Linux only."""

import os
import threading
from collections.abc import Collection

from arena.sandbox import procfs
from arena.sandbox.clock import Doing


def doing(pids: Collection[int], forks: Collection[int] = ()) -> Doing:
    """`forks` are the system calls that make a process: a wait in one looks like a wait for the disk."""
    tasks = procfs.tasks(pids)
    if (found := _doing(tasks, forks)) is not Doing.SLEEPING:
        return found
    if _is_referee_busy():
        return Doing.REFEREE
    return _doing(tasks, forks)  # the referee may have woken it just before it went to sleep itself


def _doing(tasks: list[str], forks: Collection[int]) -> Doing:
    found = Doing.SLEEPING
    for task in tasks:
        state = procfs.state(task)
        if state == b"R":
            return Doing.RUNNING
        if state == b"D" and procfs.current_call(task) not in forks:
            found = Doing.DISK
    return found


def _is_referee_busy() -> bool:
    asking = f"/{threading.get_native_id()}"
    others = (task for task in procfs.tasks([os.getpid()]) if not task.endswith(asking))
    return any(procfs.state(task) in (b"R", b"D") for task in others)
