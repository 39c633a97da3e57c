"""Finding a bot, and copying it to a folder named by its content. None of its code is run."""

import errno
import os
import re
import shutil
import unicodedata
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.bots.archives import unpack
from arena.bots.contents import Budget, Item, digest_of, entries_of, items_of, link_outside, open_file
from arena.bots.manifest import SCRIPT, command_of, own_file, starter
from arena.bots.program import Program
from arena.errors import ArenaError, InputError
from arena.shipped import SAMPLE_BOTS
from arena.typed.spelling import missing, shown, suggestion, typed_path

__all__ = [
    "SUFFIXES",
    "UnusableBot",
    "default_name",
    "digest_of",
    "is_intact",
    "locate",
    "name_of",
    "snapshot",
]

SUFFIXES = (".py", ".zip")
"""A bot is a file with one of these, or a folder."""

_SAMPLE = re.compile(r"\s*sample\s*:(.*)", re.IGNORECASE | re.DOTALL)
_PAPERWORK = re.compile(r"readme(\.txt)?|.*\.(md|pdf|docx?|odt|rtf|html?)", re.IGNORECASE)
_MAX_WRAPPINGS = 8
_MAX_ZIPS = 2
_OUR_FAULT = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class UnusableBot(InputError):
    def __init__(self, source: Path, reason: str) -> None:
        super().__init__(f"{shown(source)}: {reason}")
        self.reason = reason
        """Holds no path outside the bot, so it may be published."""


def locate(spec: str, base: Path) -> Path:
    """Where a bot is: `spec` is `sample:NAME`, or a path from `base`."""
    samples = sorted(path.stem for path in SAMPLE_BOTS.glob("[!_]*.py"))
    if _SAMPLE.match(spec):
        name = default_name(spec)
        if name not in samples:
            mend = suggestion(name, samples)
            raise InputError(f"sample:{shown(name)} is not one of the sample bots. {mend}")
        return SAMPLE_BOTS / f"{name}.py"
    if not spec.strip():
        raise InputError("a bot's path is empty. Give a .py file, a folder, a zip or sample:NAME.")
    path = typed_path(spec, base)
    if os.path.exists(path):
        return path
    if spec.lower() in samples:
        raise InputError(f"{shown(path)} does not exist. Did you mean sample:{spec.lower()}?")
    if spec.startswith("-"):
        raise InputError(f"{shown(path)} does not exist. In a list, put a space after each dash.")
    raise InputError(missing(path))


def default_name(spec: str) -> str:
    """What a bot is called if nobody names it: after its sample, file or folder."""
    if sample := _SAMPLE.match(spec):
        return sample[1].strip().lower().removesuffix(".py")
    path = Path(os.path.abspath(os.path.expanduser(spec.replace("\\", "/").replace("\0", "/0"))))
    return name_of(path.name)


def name_of(file_name: str) -> str:
    """The name of the bot in a file or folder. It is the same on every system, since deals follow from it."""
    stored = file_name.encode(errors="surrogateescape")
    try:
        file_name = stored.decode()
    except UnicodeDecodeError:  # unpacked from an old Windows zip
        file_name = stored.decode("cp1252", "replace")
    stem, suffix = os.path.splitext(file_name)
    name = stem if suffix.lower() in SUFFIXES else file_name
    return unicodedata.normalize("NFC", name.strip() or file_name)


def snapshot(source: Path, into: Path) -> Program:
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
    budget = Budget()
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
