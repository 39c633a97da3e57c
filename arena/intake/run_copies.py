"""The copies that a run keeps, and the notes that save copying a large upload again."""

import hashlib
import json
import os
import shutil
import stat
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arena import __version__
from arena.errors import InputError
from arena.intake.contents import MAX_FILES, entries_of, is_intact, open_file
from arena.intake.entry_point import build_of
from arena.intake.repairs import repair
from arena.model.program import Program

_WORTH_A_NOTE = 500
"""Files. A smaller bot is copied in a moment."""
_SETTLED_NS = 2 * 10**9
"""A file that changed more lately could change again and keep its times."""


def kept_copy(run: Path, digest: str) -> Path:
    return run.absolute() / "bots" / digest


def adopt_copy(run: Path, program: Program) -> Program:
    """Move a bot's temporary copy into the run, unless the run has it already."""
    kept = kept_copy(run, program.digest)
    if program.folder == kept:
        return program
    if is_intact(kept):
        repair(kept)
    else:
        unfinished = kept.with_name("unfinished")
        for stale in (kept, unfinished):
            shutil.rmtree(stale, ignore_errors=True)
        kept.parent.mkdir(exist_ok=True)
        shutil.move(program.folder, unfinished)
        unfinished.rename(kept)
    shutil.rmtree(program.folder, ignore_errors=True)
    for waiting in program.folder.parent.glob(f".{program.digest}.*"):
        note = {"digest": program.digest, "command": program.command, "copy": _listing(kept)[0]}
        _note(run, waiting.suffix[1:]).parent.mkdir(exist_ok=True)
        _note(run, waiting.suffix[1:]).write_text(json.dumps(note))
        waiting.unlink()
    return replace(program, folder=kept)


def fingerprint(source: Path) -> str | None:
    """It changes whenever an upload does, and costs little. None if there is no telling."""
    try:
        source = source.resolve()
        if source.is_dir():
            seen, newest = _listing(source)
            if time.time_ns() - newest < _SETTLED_NS:
                return None
        elif source.stat().st_size < 1 << 31:
            with open_file(source) as file:
                seen = hashlib.file_digest(file, "sha256").hexdigest()
        else:
            return None
    except (InputError, OSError, RuntimeError):
        return None
    return hashlib.sha256(os.fsencode(f"{__version__} {source.name} {seen}")).hexdigest()[:32]


def remember(upload: str, program: Program, files: int) -> None:
    """Leave word beside a temporary copy, for `adopt_copy`, of the fingerprint that it was made from."""
    if files >= _WORTH_A_NOTE:
        program.folder.with_name(f".{program.digest}.{upload}").touch()


def recall(run: Path, upload: str) -> Program | None:
    """The run's copy of the upload with this fingerprint, if nothing has touched it."""
    with suppress(InputError, OSError, ValueError, KeyError, TypeError):
        note = json.loads(_note(run, upload).read_text())
        kept = kept_copy(run, note["digest"])
        if _listing(kept)[0] == note["copy"]:
            return Program(note["digest"], kept, tuple(note["command"]), build=build_of(kept))
    return None


def _note(run: Path, upload: str) -> Path:
    return run / "uploads" / f"{upload}.json"


def _listing(folder: Path) -> tuple[str, int]:
    """A hash of all that a folder's listing says about its files, and when the last one changed."""
    whole, newest, waiting, seen = hashlib.sha256(), 0, [folder], 0
    while waiting:
        for entry in entries_of(waiting.pop()):
            status, seen = entry.stat(follow_symlinks=False), seen + 1
            if seen > 2 * MAX_FILES:
                raise InputError("too many files")
            facts = entry.path, status.st_mode, status.st_size, status.st_ino, status.st_ctime_ns
            whole.update(ascii(facts).encode())
            newest = max(newest, status.st_ctime_ns)
            if stat.S_ISDIR(status.st_mode):
                waiting.append(Path(entry))
    return whole.hexdigest(), newest
