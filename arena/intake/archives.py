"""Unpacking a zip that nobody has vouched for."""

import errno
import io
import re
import shutil
import stat
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath

from arena.errors import InputError
from arena.intake.contents import (
    FOREIGN_MARKS,
    MAX_DEPTH,
    MAX_FILES,
    SizeQuota,
    is_litter,
    not_a_file,
    open_file,
)
from arena.limits import MB
from arena.typed.spelling import shown

_ENCRYPTED, _UTF8 = 0x1, 0x800
_MAX_INDEX = 16 * MB
_MAX_LINK = 4096
_AGAIN = "Zip the bot's folder again"
_DAMAGED = f"it is damaged, or not a zip file. {_AGAIN}."


def unpack(archive: Path, folder: Path) -> None:
    """Unpack into a new `folder`. Links are made as they are, so whoever reads it must check them."""
    try:
        with open_file(archive) as file, zipfile.ZipFile(_Bounded(file.fileno(), closefd=False)) as packed:
            members = _members(packed)
            folder.mkdir()
            # With every folder made first, nothing can be written through a link.
            for path, _ in members:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
            for path, member in members:
                _extract(packed, member, folder / path)
    except (FileExistsError, NotADirectoryError) as error:
        name = Path(error.filename2 or error.filename).name
        raise InputError(f"the zip holds two entries called {shown(name)}. {_AGAIN}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError):
        raise InputError(_DAMAGED) from None
    except OSError as error:
        if error.errno == errno.EINVAL:  # a damaged index can place an entry before the file's start
            raise InputError(_DAMAGED) from None
        raise


class _Bounded(io.FileIO):
    """zipfile reads the whole index in one call, and parses all of it before we can count the entries."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MAX_INDEX:
            raise InputError(f"the zip lists far more than the limit of {MAX_FILES:,} files. Leave some out.")
        return super().read(size)


def _members(packed: zipfile.ZipFile) -> list[tuple[PurePosixPath, zipfile.ZipInfo]]:
    """The files to unpack, all checked. zipfile never yields more than an entry's stated size."""
    listed = [(_path(member), member) for member in packed.infolist()]
    foreign = {path.parts[:-1] for path, _ in listed if path.name in FOREIGN_MARKS}
    members, folders, budget = [], set[PurePosixPath](), SizeQuota()
    for path, member in listed:
        if member.filename.endswith(("/", "\\")) or stat.S_ISDIR(_mode(member)):
            continue
        parts = path.parts[:MAX_DEPTH]
        if any(is_litter(part) or parts[:depth] in foreign for depth, part in enumerate(parts, 1)):
            continue
        budget.spend(str(path), member.file_size)
        for parent in path.parents[:-1]:
            if parent in folders:
                break
            folders.add(parent)
            budget.spend(str(parent), 0)
        if stat.S_IFMT(_mode(member)) not in (0, stat.S_IFREG, stat.S_IFLNK):
            raise not_a_file(str(path))
        if member.flag_bits & _ENCRYPTED:
            raise InputError(f"the zip has a password. {_AGAIN} without one.")
        # For the other methods zipfile expands a whole block in memory, however large it grows.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"the zip has an unusual compression. {_AGAIN} with the usual one, Deflate.")
        members.append((path, member))
    return members


def _path(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF8:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    path = PurePosixPath(name.replace("\\", "/"))  # as PowerShell writes them
    if (path.is_absolute() and path.name) or ".." in path.parts or re.match(r"[A-Za-z]:/", str(path)):
        raise InputError(f"the zip entry {shown(name)} points outside the bot. {_AGAIN}.")
    if not path.name and not name.endswith(("/", "\\")):
        raise zipfile.BadZipFile
    return path


def _mode(member: zipfile.ZipInfo) -> int:
    return member.external_attr >> 16


def _extract(packed: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> None:
    with packed.open(member) as content:
        if stat.S_ISLNK(_mode(member)):
            path.symlink_to(content.read(_MAX_LINK).decode())
            return
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
    path.chmod(0o755 if _mode(member) & stat.S_IXUSR else 0o644)
