"""Measuring a scratch folder."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress

from arena.limits import MB
from arena.sandbox.shortage import SHORTAGES

SCRATCH_BYTES = 64 * MB
SCRATCH_ENTRIES = 2000
_DELETED_MAPPINGS = 4  # their size can't be read, so their number is limited


def is_overfull(folder: str, tasks: Iterable[str]) -> bool:
    """`tasks` are the /proc folders of its users: a deleted file takes room while they hold it."""
    sizes: dict[int, int] = {}
    try:
        _add_listed(folder, sizes)
    except OSError as error:
        if error.errno in SHORTAGES:
            raise
        return True  # too deep or closed to its owner, and so a place to hide any amount
    mapped: set[bytes] = set()
    for task in tasks:
        with suppress(FileNotFoundError, ProcessLookupError, PermissionError):  # it is ending
            _add_deleted(task, sizes)
            with open(f"{task}/maps", "rb") as maps:
                lines = maps.read()
            if (own := os.fsencode(folder)) in lines:
                mapped |= {
                    line.split()[4] for line in lines.split(b"\n") if own in line and b"(deleted)" in line
                }
    unmeasured = sum(int(inode) not in sizes for inode in mapped)
    return (
        len(sizes) > SCRATCH_ENTRIES or sum(sizes.values()) > SCRATCH_BYTES or unmeasured > _DELETED_MAPPINGS
    )


def _add_listed(folder: str, sizes: dict[int, int]) -> None:
    pending = [folder]
    while pending and len(sizes) <= SCRATCH_ENTRIES:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    status = entry.stat(follow_symlinks=False)
                    sizes[status.st_ino] = status.st_blocks * 512
                    if stat.S_ISDIR(status.st_mode):
                        pending.append(entry.path)


def _add_deleted(task: str, sizes: dict[int, int]) -> None:
    for descriptor in os.listdir(f"{task}/fd"):
        with suppress(FileNotFoundError):
            status = os.stat(f"{task}/fd/{descriptor}")
            if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                sizes[status.st_ino] = status.st_blocks * 512
