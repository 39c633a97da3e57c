"""Putting an attempt's files in one folder, under the names that their author gave them."""

import os
import re
import shutil
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote_plus

from arena.course.sites import Attempt
from arena.intake.archives import is_archive
from arena.intake.contents import SizeQuota, copy_bot, open_file
from arena.intake.python_source import text_of
from arena.typed.spelling import shown

_COUNTER = re.compile(
    r"(?:-(\d{1,3})| ?\((\d{1,3})\)|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$|$)"
)
"""What Canvas adds to a name that the student has used before, and what a browser adds."""
_CODE = (".py", ".ipynb", ".yaml", ".yml", ".js", ".mjs", ".sh", ".java", ".go", ".rs", ".cc", ".cpp", ".h")
_KNOWN = ("requirements.txt", "package.json", "go.mod", "Cargo.toml", "Makefile")


def lay_out(attempt: Attempt, folder: Path) -> list[str]:
    """Make `folder`, and tell of each file that was renamed or left out."""
    if attempt.folder:
        copy_bot(attempt.folder, folder)
    folder.mkdir(exist_ok=True)
    notes, ranks, quota = [], dict[str, int](), SizeQuota()
    for source, name, rank in sorted(attempt.files, key=lambda file: -file.rank):
        name = name if name.strip(".") and "\0" not in name else "unnamed"
        if os.path.lexists(folder / name):
            notes.append(f"left out an earlier {shown(name)}")
            continue
        with open_file(source) as original, (folder / name).open("xb") as file:
            quota.spend(name, os.fstat(original.fileno()).st_size)
            shutil.copyfileobj(original, file)
        ranks[name] = rank
    return notes + _restore_names(folder, ranks)


def _restore_names(folder: Path, ranks: dict[str, int]) -> list[str]:
    names = sorted(entry.name for entry in os.scandir(folder) if entry.is_file(follow_symlinks=False))
    meant = {name: _as_given(name) for name in names}
    changed = {name for name in names if meant[name] != name}
    mentioned = set()
    for text in (text_of(folder / name) for name in names if changed and meant[name].endswith(_CODE)):
        mentioned |= {each for name in changed for each in (name, meant[name]) if each in text}
    rivals = defaultdict(list)
    for name in names:
        # Data may really be called layer-1.npy, so only the code can tell.
        is_sure = meant[name].endswith(_CODE) or is_archive(meant[name]) or meant[name] in _KNOWN
        is_wanted = meant[name] in mentioned or (is_sure and name not in mentioned)
        rivals[meant[name] if is_wanted else name].append(name)
    notes = []
    for proper, held in rivals.items():
        *earlier, latest = sorted(held, key=lambda name: (ranks.get(name, 0), _count(name), name == proper))
        for name in earlier:
            (folder / name).unlink()
            notes.append(f"left out {shown(name)}, since {shown(latest)} is a later upload of it")
        if latest != proper and not os.path.lexists(folder / proper):
            (folder / latest).rename(folder / proper)
            notes.append(f"renamed {shown(latest)} to {shown(proper)}")
    return notes


def _as_given(name: str) -> str:
    given = name
    while (shorter := _COUNTER.sub("", given)) != given or (shorter := _without_txt(given)) != given:
        given = shorter
    given = unquote_plus(given)
    return given if given and given[0] != "." and not re.search("[/\0]", given) else name


def _without_txt(name: str) -> str:
    stem, suffix = os.path.splitext(name)
    return stem if suffix.lower() == ".txt" and _COUNTER.sub("", stem).lower().endswith(_CODE) else name


def _count(name: str) -> list[int]:
    return [int(dashed or bracketed or 1000) for dashed, bracketed in _COUNTER.findall(name)]
