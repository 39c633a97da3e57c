"""Which files make up a bot, and their hash."""

import hashlib
import os
import stat
from collections.abc import Collection
from io import BufferedReader
from pathlib import Path
from typing import Literal, NamedTuple

from arena.errors import InputError
from arena.limits import MB, size
from arena.typed.spelling import shown

MAX_BYTES = 1024 * MB
MAX_FILES = 50_000
MAX_DEPTH = 64

_LITTER = frozenset(
    {".git", ".hg", ".svn", ".idea", ".vscode"}
    | {"__pycache__", ".hypothesis", ".ipynb_checkpoints", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
    | {"__macosx", ".ds_store", "thumbs.db", "desktop.ini"}
)
FOREIGN_MARKS = frozenset({"pyvenv.cfg", "conda-meta", "run.sqlite"})
"""A folder with one of these is a virtual environment, or a run with its secret and others' bots."""


class Item(NamedTuple):
    path: str
    """From the bot's folder, with slashes."""
    kind: Literal["file", "program", "link"]
    target: str = ""
    """Where a link points, from the folder that it is in."""


class SizeQuota:
    """Counts a bot's files and bytes, and refuses it as soon as it passes a limit."""

    def __init__(self) -> None:
        self._files = 0
        self._bytes = 0

    def spend(self, path: str, length: int) -> None:
        self._files += 1
        self._bytes += length
        mend = "Leave out what the bot doesn't need to play."
        if self._files > MAX_FILES:
            raise InputError(f"it holds more than the limit of {MAX_FILES:,} files and folders. {mend}")
        if self._bytes > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {size(MAX_BYTES)} unpacked. {mend}")
        if path.count("/") >= MAX_DEPTH:
            raise InputError(f"its folders are nested deeper than the limit of {MAX_DEPTH}. {mend}")


def is_litter(name: str) -> bool:
    return name.lower() in _LITTER or name.startswith("._")


def entries_of(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds that can be part of a bot, in order."""
    with os.scandir(folder) as entries:
        return sorted((entry for entry in entries if not _is_left_out(entry)), key=lambda entry: entry.name)


def items_of(folder: Path, without: Collection[Path] = ()) -> list[Item]:
    """A bot's files and links, in the order of their paths' bytes. Empty folders don't count."""
    root = folder.resolve()
    budget, items, waiting = SizeQuota(), [], [root]
    while waiting:
        for entry in entries_of(waiting.pop()):
            path = entry.path[len(os.path.join(root, "")) :]
            status = entry.stat(follow_symlinks=False)
            budget.spend(path, status.st_size if stat.S_ISREG(status.st_mode) else 0)
            if stat.S_ISDIR(status.st_mode):
                if Path(entry) not in without:
                    waiting.append(Path(entry))
            elif stat.S_ISLNK(status.st_mode):
                items.append(_link(root, path))
            elif stat.S_ISREG(status.st_mode):
                items.append(Item(path, "program" if status.st_mode & stat.S_IXUSR else "file"))
            else:
                raise not_a_file(path)
    return sorted(items, key=lambda item: os.fsencode(item.path))


def digest_of(folder: Path) -> str:
    """The first 128 bits of a SHA-256 over each item's kind, path and content, in hex.

    Deals follow from it, so it must never change between releases.
    """
    whole = hashlib.sha256()
    for item in items_of(folder):
        if item.kind == "link":
            content = hashlib.sha256(os.fsencode(item.target))
        else:
            with open_file(folder / item.path) as file:
                content = hashlib.file_digest(file, "sha256")
        whole.update(b"%b %b\0%b" % (item.kind.encode(), os.fsencode(item.path), content.digest()))
    return whole.hexdigest()[:32]


def open_file(path: Path) -> BufferedReader:
    """Open an ordinary file. Its owner may have swapped it for a pipe or a link since it was listed."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise not_a_file(path.name)
    return open(descriptor, "rb")


def not_a_file(path: str) -> InputError:
    return InputError(f"{shown(path)} is a pipe, a socket or a device. Remove it.")


def link_outside(path: str) -> InputError:
    return InputError(f"{shown(path)} is a link that points outside the bot. Put the file itself there.")


def _is_left_out(entry: os.DirEntry[str]) -> bool:
    return is_litter(entry.name) or any(os.path.lexists(f"{entry.path}/{mark}") for mark in FOREIGN_MARKS)


def _link(root: Path, path: str) -> Item:
    """The link is rewritten to climb real folders and then only descend, all within the bot.

    If every link does so, no chain of them can leave the copy, and none has to be followed to know it.
    """
    link = root / path
    end = Path(os.path.normpath(link.parent / os.readlink(link)))
    misleads = os.path.exists(link) and not (os.path.exists(end) and link.samefile(end))
    if misleads or not end.is_relative_to(root):
        raise link_outside(path)
    return Item(path, "link", os.path.relpath(end, link.parent))
