"""How a bot's folder says what to run: by its bot.yaml, or by having a bot.py."""

import os
from collections.abc import Iterable
from pathlib import Path

from arena.config.bot_file import read_bot_file
from arena.errors import InputError
from arena.intake.python_source import imports, only_defines, serves, text_of

SCRIPT = "bot.py"
_STARTERS = ("bot.yaml", "bot.yml", SCRIPT)


def starter(names: Iterable[str]) -> str | None:
    """Which of a folder's files says how the bot starts. Windows users can't tell Bot.py from bot.py."""
    ordered = sorted(names, reverse=True)  # small letters first
    return next((name for wanted in _STARTERS for name in ordered if name.lower() == wanted), None)


def command_of(folder: Path) -> tuple[str, ...]:
    """The command, to be run from `folder`."""
    name = starter(os.listdir(folder))
    if name is None or not (folder / name).is_file():
        raise InputError("its bot.py or bot.yaml is not a file. Put the file itself there.")
    if name.lower() == SCRIPT:
        return ("python", _serving(folder, name))
    return read_bot_file(folder, name).command


def build_of(folder: Path) -> tuple[str, ...]:
    """Empty unless its bot.yaml has a `build`."""
    name = starter(os.listdir(folder))
    return read_bot_file(folder, name).build if name and name.lower() != SCRIPT else ()


def _serving(folder: Path, name: str) -> str:
    """A bot.py may hold only the class, and leave it to one other file to serve it."""
    if not only_defines(text_of((folder / name).resolve())):
        return name
    scripts = (path for path in folder.glob("[!-]*.py") if path.is_file() and not path.is_symlink())
    users = [path.name for path in scripts if serves(text := text_of(path)) and name[:-3] in imports(text)]
    return users[0] if len(users) == 1 else name
