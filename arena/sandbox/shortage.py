"""What the host can run out of. None of it is a bot's fault."""

import errno
import os
from contextlib import ExitStack
from pathlib import Path

from arena.limits import MB

_DESCRIPTORS = "the host is out of file descriptors. Raise `ulimit -n`"
_DISK = "the disk of {folder} is full. Free some space, or set TMPDIR"
SHORTAGES = {
    errno.EMFILE: _DESCRIPTORS,
    errno.ENFILE: "the host is out of file descriptors. Raise fs.file-max, or close other programs",
    errno.ENOSPC: _DISK,
    errno.EDQUOT: _DISK,
    errno.ENOMEM: "the host is out of memory. Use fewer --workers, or close other programs",
}


def in_words(error: OSError, folder: Path) -> str:
    """`folder` is where the scratch folders are."""
    if isinstance(error, BlockingIOError):
        return "the host can start no more processes. Raise `ulimit -u`, or use fewer --workers"
    return SHORTAGES.get(error.errno or 0, "").format(folder=folder) or f"the host failed ({error})"


def require_room(folder: Path, descriptors: int) -> None:
    """Raises `OSError` unless the disk has room and so many more files can be open."""
    disk = os.statvfs(folder)
    if disk.f_bavail * disk.f_frsize < MB or (disk.f_files and disk.f_favail < 4):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    with ExitStack() as stack:
        for _ in range(descriptors):
            stack.callback(os.close, os.open(os.devnull, os.O_RDONLY))
