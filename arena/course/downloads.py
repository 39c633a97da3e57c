"""Opening a course site's download, and finding out whose work is in it."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from arena.course.sites import READERS, Attempt, one_folder_each
from arena.errors import InputError
from arena.intake.archives import is_archive, unpack
from arena.intake.contents import SizeQuota, is_litter
from arena.intake.entry_point import starter
from arena.typed.spelling import alternatives, missing, shown

SCALE = 20
"""A download may be as large as so many of the largest bots."""
_MAX_WRAPPINGS = 5
_OF_ONE_BOT = frozenset({"src", "tests", "test", "lib"})


class Download(NamedTuple):
    site: str
    attempts: list[Attempt]
    strays: list[str]
    """Its files that are nobody's."""


def open_download(export: Path, scratch: Path, known: Collection[str]) -> Download:
    """The attempts point into `export`, or into `scratch` if it had to be unpacked."""
    if not export.exists():
        raise InputError(missing(export))
    path, strays, quota = export.resolve(), list[str](), SizeQuota(SCALE, own_depth=2)
    for step in range(_MAX_WRAPPINGS):
        if not path.is_dir():
            if not is_archive(path.name):
                break
            archive, path = path, scratch / str(step) / (path.name.partition(".")[0] or "download")
            path.parent.mkdir()
            try:
                unpack(archive, path, quota=quota)
            except InputError as error:
                cause = str(error).partition(". ")[0]
                raise InputError(f"{shown(export)}: {cause}. Download it again, or unpack it.") from None
        names = [name for name in sorted(os.listdir(path)) if not is_litter(name) and name[0] != "."]
        entries = [path / name for name in names if not (path / name).is_symlink()]
        readings = {site: read(path, entries, known) for site, read in READERS.items()}
        site, attempts = max(readings.items(), key=lambda reading: len(_used(reading[1])))
        folders = [entry for entry in entries if entry.is_dir()]
        if not attempts and len(folders) > 1 and not starter(names) and _OF_ONE_BOT.isdisjoint(names):
            site, attempts = "one folder each", one_folder_each(entries, known)
        inner = folders or [entry for entry in entries if is_archive(entry.name)]
        used = _used(attempts) or set(inner)
        strays += [name for name in names if path / name not in used]
        if attempts:
            return Download(site, attempts, strays)
        if len(inner) != 1:
            break
        path = inner[0]
    raise InputError(
        f"{shown(export)} is not a download from {alternatives(sorted(READERS))}, nor a folder with one "
        "folder for each student. Give the download as it came. To enter one bot, use arena submit."
    )


def _used(attempts: list[Attempt]) -> set[Path]:
    return {path for attempt in attempts for path in attempt.used}
