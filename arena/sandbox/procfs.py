"""What /proc says about a bot's processes. Any of them may end while it is being read."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

_FIELDS = re.compile(rb"^(VmHWM|VmRSS|VmPTE|VmSwap|Threads):\s*(\d+)", re.MULTILINE)


class Status(NamedTuple):
    task: str
    """The /proc folder of a thread that is alive."""
    memory: int
    """The most bytes that it has held, with its page tables."""
    threads: int


def _read(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 8192)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, ProcessLookupError):
        return b""


def _tasks(pid: int) -> list[str]:
    try:
        return [f"/proc/{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]
    except (FileNotFoundError, ProcessLookupError):
        return []


def _stat(task: str) -> list[bytes]:
    """The state, the parent and so on: the fields after the name, which the bot chooses."""
    return _read(f"{task}/stat").rpartition(b")")[2].split(None, 2)


def _status_of(task: str) -> Status | None:
    found = {name: int(value) for name, value in _FIELDS.findall(_read(f"{task}/status"))}
    if b"VmHWM" not in found:
        return None
    held = max(found[b"VmHWM"], found[b"VmRSS"] + found.get(b"VmSwap", 0)) + found[b"VmPTE"]
    return Status(task, held << 10, found[b"Threads"])


def status(pid: int) -> Status | None:
    """`None` once it has ended. A process can outlive its first thread, which then shows no memory."""
    return _status_of(f"/proc/{pid}") or next(filter(None, map(_status_of, _tasks(pid))), None)


def own_share(task: str) -> int:
    """The bytes that it holds now, with shared pages divided among their holders. Slow to read."""
    return sum(map(int, re.findall(rb"\n(?:Swap)?Pss:\s*(\d+)", _read(f"{task}/smaps_rollup")))) << 10


def wants_to_run(pid: int) -> bool:
    """Whether a thread is runnable, or waits for the disk."""
    return any(_stat(task)[:1] in ([b"R"], [b"D"]) for task in _tasks(pid))


def members(group: int) -> list[int]:
    """The processes of a group, less the dead ones that an outside parent has yet to collect."""
    found = []
    for name in os.listdir("/proc"):
        with suppress(OSError):
            if name.isdecimal() and os.getpgid(int(name)) == group:
                found.append(int(name))
    parents = {b"%d" % pid for pid in found}
    return [pid for pid in found if parents.intersection(_stat(f"/proc/{pid}")[1:2]) or status(pid)]
