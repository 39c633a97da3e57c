"""Unpacking a zip or tar that nobody has vouched for."""

import errno
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath

from arena.config.bot_paths import TAR_SUFFIXES
from arena.errors import InputError
from arena.intake.archive_formats import AGAIN, Member, tar_members, zip_members
from arena.intake.contents import FOREIGN_MARKS, MAX_DEPTH, SizeQuota, is_litter, not_a_file, open_file
from arena.typed.spelling import shown

_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, BadGzipFile),
    *(EOFError, ValueError, OverflowError, NotImplementedError, RecursionError, IndexError),
)


def is_archive(name: str) -> bool:
    return name.lower().endswith((".zip", *TAR_SUFFIXES))


def unpack(archive: Path, folder: Path, *, quota: SizeQuota | None = None, old_names: bool = False) -> bool:
    """Unpack into a new `folder`. Links are made as they are, so whoever reads it must check them.

    `old_names` ignores a zip's Unicode Path fields. The result says whether they would change a name.
    """
    quota = quota or SizeQuota()
    kind = "zip" if archive.name.lower().endswith(".zip") else "tar"
    damaged = InputError(f"it is damaged, or not a {kind} file. {AGAIN}.")
    try:
        with open_file(archive) as file:
            # People rename the one to the other, to get past an upload form.
            is_zip = file.peek().startswith(b"PK\3\4") or (kind == "zip" and zipfile.is_zipfile(file))
            file.seek(0)
            with zip_members(file, quota, old_names) if is_zip else tar_members(file, quota) as listed:
                _write(list(_wanted(listed, quota)), folder)
                return any(member.is_respelt for member in listed)
    except (FileExistsError, NotADirectoryError) as error:
        name = Path(error.filename2 or error.filename).name
        raise InputError(f"the {kind} holds two entries called {shown(name)}. {AGAIN}.") from None
    except _DAMAGE:
        raise damaged from None
    except OSError as error:
        # A damaged index can place an entry before the file's start, and bz2's errors have no number.
        if error.errno in (errno.EINVAL, None):
            raise damaged from None
        raise


def _wanted(listed: list[Member], quota: SizeQuota) -> Iterator[Member]:
    """The files to unpack, all checked. None yields more than its stated size."""
    foreign = {member.path.parts[:-1] for member in listed if member.path.name in FOREIGN_MARKS}
    folders = set[PurePosixPath]()
    for member in listed:
        parts = member.path.parts[:MAX_DEPTH]
        if member.kind == "folder" or any(
            is_litter(part) or (depth > quota.own_depth and parts[:depth] in foreign)
            for depth, part in enumerate(parts, 1)
        ):
            continue
        quota.spend(str(member.path), member.size)
        for parent in member.path.parents[:-1]:
            if parent in folders:
                break
            folders.add(parent)
            quota.spend(str(parent), 0)
        if member.kind == "special":
            raise not_a_file(str(member.path))
        yield member


def _write(members: list[Member], folder: Path) -> None:
    folder.mkdir()
    # With every folder made first, nothing can be written through a link.
    for parent in dict.fromkeys(member.path.parent for member in members):
        (folder / parent).mkdir(parents=True, exist_ok=True)
    written = set()
    for member in members:
        path = folder / member.path
        if member.kind == "link":
            path.symlink_to(member.target())
            continue
        twin = member.same_as
        if twin and twin not in written:
            raise InputError(f"{shown(member.path)} is a hard link to a file that is left out. {AGAIN}.")
        with open_file(folder / twin) if twin else member.open() as content, path.open("xb") as file:
            shutil.copyfileobj(content, file)
        written.add(member.path)
        path.chmod(0o755 if member.kind == "program" else 0o644)
