"""What a bot may be called."""

import unicodedata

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
