"""Writes a new bot from one of the templates."""

import os
from pathlib import Path

from arena.errors import InputError
from arena.shipped import PROTO
from arena.text import printable

_TEMPLATES = Path(__file__).with_name("templates")
_MARKS_OF_A_BOT = ("bot.py", "bot.yaml")

BUILD_STEPS = {"python": "", "node": "npm install", "cpp": "make"}
"""By language: the command that builds a new bot, from its folder."""


def write_bot(folder: Path, language: str) -> list[str]:
    """Write a working bot, and return the names of its files. Nothing that exists is replaced."""
    sources = sorted(path for path in (_TEMPLATES / language).iterdir() if path.is_file())
    if language != "python":
        sources.append(PROTO)
    names = [source.name for source in sources]
    _refuse_clashes(folder, names)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Can't make the folder {printable(str(folder))}: {error.strerror}.") from None
    for source in sources:
        with (folder / source.name).open("xb") as file:
            file.write(source.read_bytes())
    return names


def _refuse_clashes(folder: Path, names: list[str]) -> None:
    shown = printable(str(folder))
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{shown} exists and is not a folder. Choose another name for the bot.")
    # Beside a bot in another language no file need clash, but only one of the two would ever run.
    taken = sorted(name for name in {*names, *_MARKS_OF_A_BOT} if os.path.lexists(folder / name))
    if taken:
        raise InputError(
            f"{shown} already holds {', '.join(taken)}. Nothing was written: choose a new folder."
        )
