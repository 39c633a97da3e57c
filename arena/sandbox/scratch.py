"""Measuring a scratch folder."""

import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress

from arena.sandbox.profiles import Profile
from arena.sandbox.shortage import SHORTAGES

_DELETED_MAPPINGS = 4  # their size can't be read, so their number is limited


def is_overfull(folders: Sequence[str], tasks: Iterable[str], profile: Profile) -> bool:
    """`tasks` are the /proc folders of its users: a deleted file takes room while they hold it."""
    sizes: dict[int, int] = {}
    try:
        _add_listed(folders, sizes, profile.scratch_entries)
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
            for own in filter(lines.__contains__, map(os.fsencode, folders)):
                mapped |= {
                    line.split()[4] for line in lines.split(b"\n") if own in line and b"(deleted)" in line
                }
    unmeasured = sum(int(inode) not in sizes for inode in mapped)
    return (
        len(sizes) > profile.scratch_entries
        or sum(sizes.values()) > profile.scratch_bytes
        or unmeasured > _DELETED_MAPPINGS
    )


def _add_listed(folders: Sequence[str], sizes: dict[int, int], most: int) -> None:
    pending = list(folders)
    while pending and len(sizes) <= most:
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
