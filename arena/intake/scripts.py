"""Starting a script that the kernel would refuse. Its file stays as it is, and so does the bot's hash."""

import codecs
import os
import re
from pathlib import Path

from arena.config.bot_file import own_file
from arena.intake.contents import open_file

_SHELLS = ("sh", "bash", "dash", "zsh")
_BY_SUFFIX = {".js": "node", ".mjs": "node", ".cjs": "node", ".rb": "ruby", ".pl": "perl", ".bash": "bash"}
_MAX_ARGUMENT = 100_000


def startable(command: tuple[str, ...], folder: Path) -> tuple[str, ...]:
    """The command, with an interpreter for a script that has Windows line ends or no usable #! line."""
    if "/" in command[0] and (script := own_file(command[0], folder)):
        command = (*_interpreter(script), *command)
    if os.path.basename(command[0]) in _SHELLS:
        at = next((at for at, word in enumerate(command) if at and not word.startswith("-")), 0)
        if at and "-c" not in command[:at] and (script := own_file(command[at], folder)):
            data = _start_of(script)
            plain = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
            if plain != data and len(data) < _MAX_ARGUMENT and b"\0" not in data:
                return (*command[:at], "-c", os.fsdecode(plain), *command[at:])
    return command


def _start_of(script: Path) -> bytes:
    with open_file(script.resolve()) as file:
        return file.read(_MAX_ARGUMENT)


def _interpreter(script: Path) -> tuple[str, ...]:
    """Empty if the kernel can start it, or nothing can."""
    data = _start_of(script)
    first = data.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")[0]
    if b"\0" in first or data.startswith((b"\x7fELF", b"MZ")):
        return ()
    words = os.fsdecode(first[2:]).split() if first.startswith(b"#!") else []
    if not words:
        if script.suffix.lower() in _BY_SUFFIX:
            return (_BY_SUFFIX[script.suffix.lower()],)
        if re.search(rb"^(from [\w.]+ )?import \w", data, re.MULTILINE) and script.suffix != ".sh":
            return ("python",)
        return ("bash" if os.path.exists("/bin/bash") else "sh",)  # what its author's shell did
    if data.startswith(b"#!") and not first.endswith(b"\r") and os.path.exists(words[0]):
        return ()
    if os.path.basename(words[0]) == "env" and words[1:]:
        words = [word for word in words[1:] if word != "-S"] or words
    name = re.split(r"[/\\]", words[0])[-1]
    return ("python" if name.startswith("python") else name, *words[1:])
