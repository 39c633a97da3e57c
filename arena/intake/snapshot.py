"""Finding a bot, and copying it to a folder named by its content. None of its code is run."""

import errno
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.config.bot_file import own_file
from arena.config.bot_paths import PLAIN_SUFFIXES as SUFFIXES
from arena.errors import ArenaError, InputError
from arena.intake.archives import unpack
from arena.intake.contents import Item, SizeQuota, digest_of, entries_of, items_of, link_outside, open_file
from arena.intake.entry_point import SCRIPT, command_of, starter
from arena.model.program import Program
from arena.typed.spelling import shown

_PAPERWORK = re.compile(r"readme(\.txt)?|.*\.(md|pdf|docx?|odt|rtf|html?)", re.IGNORECASE)
_MAX_WRAPPINGS = 8
_MAX_ZIPS = 2
_OUR_FAULT = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class UnusableBot(InputError):
    def __init__(self, source: Path, reason: str) -> None:
        super().__init__(f"{shown(source)}: {reason}")
        self.reason = reason
        """Holds no path outside the bot, so it may be published."""


class CannotStart(UnusableBot):
    """It is well formed, but its command is sure to fail. That stops no league, even for a listed bot."""


def snapshot(source: Path, into: Path, run: Path | None = None) -> Program:
    """Copy a bot to `into/<digest>`, which appears whole or not at all."""
    try:
        into.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".copying-", dir=into) as scratch:
            copy = Path(scratch).resolve() / "bot"
            command, digest = _prepare(source, copy)
            folder = into.absolute() / digest
            if folder.exists() and not is_intact(folder):
                folder.rename(copy.with_name("damaged"))
            try:
                copy.rename(folder)
            except OSError as error:
                if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                    raise
    except OSError as error:
        raise ArenaError(f"{shown(source)} can't be copied to {shown(into)}: {error.strerror}.") from error
    return Program(digest, folder, command)


def is_intact(folder: Path) -> bool:
    try:
        return digest_of(folder) == folder.name
    except (InputError, OSError):
        return False


def _prepare(source: Path, copy: Path) -> tuple[tuple[str, ...], str]:
    """Make the copy, and give its command and digest."""
    try:
        _copy(_unwrapped(Path(os.path.realpath(source, strict=True)), copy.parent), copy)
        command = command_of(copy)
        if "/" in command[0] and (program := own_file(command[0], copy)):
            program.chmod(0o755)  # a zip made on Windows has lost the bit
        return command, digest_of(copy)
    except InputError as error:
        raise UnusableBot(source, str(error)) from None
    except OSError as error:
        if error.errno in _OUR_FAULT:
            raise
        name = shown(Path(os.fsdecode(error.filename or source)).name)
        raise UnusableBot(source, f"{name} can't be read: {error.strerror}.") from None


def _unwrapped(path: Path, scratch: Path) -> Path:
    """The bot's own folder or script. Zip tools and course sites each wrap it in one more folder."""
    zips = 0
    for _ in range(_MAX_WRAPPINGS):
        if not path.is_dir():
            if path.suffix.lower() == ".py":
                return path
            if path.suffix.lower() != ".zip":
                raise InputError(
                    f"{shown(path.name)} is not a bot. Give a .py file, a folder with bot.py or bot.yaml, "
                    "or a zip of such a folder."
                )
            zips += 1
            if zips > _MAX_ZIPS:
                break
            archive, path = path, scratch / f"zip{zips}"
            unpack(archive, path)
        entries = [entry for entry in entries_of(path) if not entry.name.startswith(".")]
        if starter(entry.name for entry in entries):
            return path
        inner = [entry for entry in entries if not _PAPERWORK.fullmatch(entry.name)]
        if len(inner) != 1 or (inner[0].is_file() and not inner[0].name.lower().endswith(SUFFIXES)):
            raise _no_starter([entry.name for entry in entries])
        if inner[0].is_symlink():
            raise link_outside(inner[0].name)
        path = Path(inner[0])
    raise InputError("it is wrapped in too many folders or zips. Put bot.py or bot.yaml at the top.")


def _no_starter(names: list[str]) -> InputError:
    held = (
        f"only {shown(', '.join(names[:5]))}{', ...' * (len(names) > 5)}" if names else "nor any other file"
    )
    return InputError(
        f"it holds no bot.py or bot.yaml, {held}. Call the main file bot.py, or give the command in bot.yaml."
    )


def _copy(source: Path, copy: Path) -> None:
    """Modes are set, not copied, so that neither a umask nor a setuid bit reaches the copy."""
    items = items_of(source, without=[copy.parent.parent]) if source.is_dir() else None
    copy.mkdir()
    budget = SizeQuota()
    for item in [Item(SCRIPT, "file")] if items is None else items:
        path = copy / item.path
        path.parent.mkdir(parents=True, exist_ok=True)
        if item.kind == "link":
            path.symlink_to(item.target)
            continue
        with open_file(source if items is None else source / item.path) as original:
            budget.spend(item.path, os.fstat(original.fileno()).st_size)
            with path.open("xb") as file:
                shutil.copyfileobj(original, file)
        path.chmod(0o755 if item.kind == "program" else 0o644)
    for folder, _, _ in os.walk(copy):
        os.chmod(folder, 0o755)


def adopt_copy(folder: Path, program: Program) -> Program:
    """Move a bot's temporary copy into the run, unless the run has it already."""
    kept = folder.absolute() / "bots" / program.digest
    if not is_intact(kept):
        unfinished = kept.with_name("unfinished")
        for stale in (kept, unfinished):
            shutil.rmtree(stale, ignore_errors=True)
        shutil.copytree(program.folder, unfinished, symlinks=True)
        unfinished.rename(kept)
    shutil.rmtree(program.folder, ignore_errors=True)
    return replace(program, folder=kept)
