"""Finding a bot, and copying it to a folder named by its content. None of its code is run."""

import errno
import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from arena.config.bot_file import own_file
from arena.errors import ArenaError, InputError
from arena.intake import run_copies
from arena.intake.candidates import Ambiguous
from arena.intake.contents import MAX_BYTES, copy_bot, digest_of, is_intact
from arena.intake.entry_point import SCRIPT, build_of, command_of
from arena.intake.mistakes import foreseen
from arena.intake.repairs import repair
from arena.intake.scripts import startable
from arena.intake.unwrapping import Unwrapper
from arena.model.program import Program
from arena.typed.spelling import shown

HOSTS_FAULTS = (
    errno.ENOSPC,
    errno.EDQUOT,
    errno.EFBIG,
    errno.EROFS,
    errno.EMFILE,
    errno.ENFILE,
    errno.ENOMEM,
)


class UnusableBot(InputError):
    def __init__(self, source: Path, reason: str, *, is_ambiguous: bool = False) -> None:
        super().__init__(f"{shown(source)}: {reason}")
        self.reason = reason
        """Holds no path outside the bot."""
        self.is_ambiguous = is_ambiguous


class CannotStart(UnusableBot):
    """It is well formed, but its command is sure to fail. That stops no league, even for a listed bot."""

    exit_status = 1


class _Copy(NamedTuple):
    folder: Path
    command: tuple[str, ...]
    digest: str
    files: int
    has_respelt: bool


def snapshot(source: Path, into: Path, run: Path | None = None, *, max_bytes: int = MAX_BYTES) -> Program:
    """Copy a bot to `into/<digest>`, which appears whole or not at all.

    If the folder `run` has a copy of a large upload that has not changed, that copy is given instead.
    An archive may unpack to `max_bytes`.
    """
    upload = run and run_copies.fingerprint(source)
    if run and upload and (known := run_copies.recall(run, upload)):
        return known
    try:
        into.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".copying-", dir=into) as scratch:
            copy = _as_the_run_knows_it(source, Path(scratch).resolve(), run, max_bytes)
            program = Program(
                copy.digest, into.absolute() / copy.digest, copy.command, build=build_of(copy.folder)
            )
            if program.folder.exists() and not is_intact(program.folder):
                program.folder.rename(Path(scratch, "damaged"))
            try:
                copy.folder.rename(program.folder)
            except OSError as error:
                if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                    raise
        if upload:
            run_copies.remember(upload, program, copy.files)
    except OSError as error:
        raise ArenaError(f"{shown(source)} can't be copied to {shown(into)}: {error.strerror}.") from error
    return program


def _as_the_run_knows_it(source: Path, scratch: Path, run: Path | None, max_bytes: int) -> _Copy:
    """A run may have taken a zip in without reading its Unicode Path fields. That bot keeps its matches."""
    copy = _prepare(source, scratch, max_bytes, old_names=False)
    if run and copy.has_respelt:
        with suppress(UnusableBot):
            old = _prepare(source, scratch, max_bytes, old_names=True)
            if run_copies.kept_copy(run, old.digest).exists():
                return old
    return copy


def _prepare(source: Path, scratch: Path, max_bytes: int, *, old_names: bool) -> _Copy:
    work = scratch / ("old" if old_names else "new")
    work.mkdir()
    folder, unwrapper = (
        work / "bot",
        Unwrapper(work, scratch.parent, old_names=old_names, max_bytes=max_bytes),
    )
    try:
        found = unwrapper.unwrapped(Path(os.path.realpath(source, strict=True)))
        files = copy_bot(found, folder, lone_name=SCRIPT, without=[scratch.parent])
        command = command_of(folder)
        if "/" in command[0] and (program := own_file(command[0], folder)):
            program.chmod(0o755)  # a zip made on Windows has lost the bit
        repair(folder)
        mistake = not build_of(folder) and foreseen(command, folder)  # a build may replace any file
        copy = _Copy(folder, startable(command, folder), digest_of(folder), files, unwrapper.has_respelt)
    except InputError as error:
        raise UnusableBot(source, str(error), is_ambiguous=isinstance(error, Ambiguous)) from None
    except OSError as error:
        if error.errno in HOSTS_FAULTS:
            raise
        name = shown(Path(os.fsdecode(error.filename or source)).name)
        raise UnusableBot(source, f"{name} can't be read: {error.strerror}.") from None
    if mistake:
        raise CannotStart(source, mistake)
    return copy
