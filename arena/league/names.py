"""What a bot may be called."""

import unicodedata

from arena.bots.contents import is_litter
from arena.bots.snapshot import name_of
from arena.errors import InputError
from arena.typed.spelling import shown

MAX_NAME = 255
"""The longest that a file's name can be, so every submission's name fits."""


def checked_name(typed: str) -> str:
    """A bot's name as a run stores it. Any sign may be in it: each output makes it safe for itself."""
    name = unicodedata.normalize("NFC", typed.strip())
    if not name:
        raise InputError("a bot's name is empty. Give it one.")
    if len(name) > MAX_NAME:
        raise InputError(f"the name {shown(name)} is longer than {MAX_NAME} characters. Shorten it.")
    if any(char == "\0" or unicodedata.category(char) == "Cs" for char in name):
        raise InputError(f"the name {shown(name)} holds bytes that are not text. Remove them.")
    return name


def checked_entry_name(typed: str) -> str:
    """A name that can also be that of a file or folder in `submissions`, and be read back from it."""
    name = checked_name(typed)
    if "/" in name or "\\" in name or name.startswith(".") or is_litter(name) or name_of(name) != name:
        raise InputError(
            f"{shown(name)} can't be the name of a submission. Choose one that has no slash, "
            "does not start with a dot or two underscores, and does not end in .py or .zip."
        )
    if len(f"{name}.zip".encode()) > MAX_NAME:
        raise InputError(f"the name {shown(name)} is too long for a file. Shorten it.")
    return name
