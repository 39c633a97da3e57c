"""Commands that are sure to fail, with the cause and the mend."""

import os
import re
from pathlib import Path, PurePosixPath

from arena.config.bot_file import own_file
from arena.intake.contents import open_file
from arena.typed.spelling import shown, typed_path

_ENVIRONMENT = re.compile(r"(?i)(.+?)[/\\]?(?:\bbin[/\\]|Scripts[/\\]?)(?:python|pypy|activate)[\w.]*")
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")
_UNIVERSAL = re.compile(rb"\xca\xfe\xba[\xbe\xbf]\0\0\0[\1-\7]")
"""A Java class starts with the same four bytes, and goes on with a larger number."""
_WINDOWS_SUFFIXES = (".exe", ".bat", ".cmd", ".ps1")


def foreseen(command: tuple[str, ...], folder: Path) -> str | None:
    program = command[0]
    is_own = "/" in program and not os.path.isabs(program)
    for word in command[:2]:
        venv = _ENVIRONMENT.fullmatch(word)
        if venv and not os.path.exists(folder / word) and ("env" in word or not os.path.isabs(word)):
            return (
                f"its command needs {shown(venv[1])}, but a virtual environment is not copied with a bot. "
                "Write command: python bot.py, which uses arena's own Python and its packages."
            )
    for word in [program] * is_own + [word for word in command[1:2] if PurePosixPath(word).suffix]:
        if meant := _in_other_case(word, folder):
            return (
                f"its command names {shown(word)}, but the file is called {shown(meant)}, and letter case "
                "counts on Linux. Spell them alike."
            )
    file = is_own and (own_file(program, folder) or own_file(f"{program}.exe", folder))
    if file and (system := _other_system(file)):
        return (
            f"{shown(file.name)} was built for {system}, and bots run on Linux. "
            "Build it on Linux, or for Linux, and hand that in."
        )
    return None


def _in_other_case(word: str, folder: Path) -> str | None:
    if os.path.isabs(word) or word[0] in "-~" or ".." in word or os.path.lexists(folder / word):
        return None
    found = typed_path(word, folder)
    meant = str(found.relative_to(folder)) if os.path.isfile(found) and found.is_relative_to(folder) else ""
    return meant if meant.casefold() == os.path.normpath(word).casefold() else None


def _other_system(program: Path) -> str | None:
    with open_file(program.resolve()) as file:
        start = file.read(8)
    if start.startswith((b"\x7fELF", b"#!")):
        return None
    if start.startswith(_MACH_O) or _UNIVERSAL.match(start):
        return "macOS"
    is_windows = re.match(rb"MZ.*\0", start, re.DOTALL) or program.suffix.lower() in _WINDOWS_SUFFIXES
    return "Windows" if is_windows else None
