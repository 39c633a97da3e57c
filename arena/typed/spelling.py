"""Words and paths, however they are spelt."""

import os
import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

from arena.text import folded, printable

_MOST_SHOWN = 200


def bare(word: str) -> str:
    """The form in which `move_time`, `Move-Time` and `moveTime` are one word."""
    return re.sub(r"[\s_\-\u2010-\u2015]", "", _loosely(word)).removesuffix(".")


def closest(word: str, known: Collection[str]) -> str | None:
    by_form = {bare(each): each for each in known}
    found = get_close_matches(bare(word[:_MOST_SHOWN]), by_form, n=1, cutoff=0.7)
    return by_form[found[0]] if found else None


def suggestion(word: str, known: Collection[str]) -> str:
    """A sentence that mends a word which is not one of `known`."""
    meant = closest(word, known)
    return f"Did you mean {meant}?" if meant else f"Use {alternatives(known)}."


def alternatives(words: Collection[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last


def shown(text: object) -> str:
    """Typed text or a path, fit for a message: on one line, and without its middle if it is long."""
    whole, half = str(text), _MOST_SHOWN // 2
    return printable(whole if len(whole) <= _MOST_SHOWN else f"{whole[:half]}...{whole[-half:]}")


def typed_path(text: str, base: Path) -> Path:
    """The absolute path that `text` means from `base`. It need not exist."""
    base = base.absolute()
    if os.path.lexists(base / text):  # a name may really hold a backslash, or start with ~
        return base / text
    path = base / os.path.expanduser(text.replace("\\", "/").replace("\0", "/0"))
    return _as_stored(path) or path


def missing(path: Path) -> str:
    """A sentence that says that there is no `path`, and one that mends it."""
    near = closest(path.name, [name for name in _names_in(path.parent) if name != path.name])
    return f"{shown(path)} does not exist. " + (f"Did you mean {shown(near)}?" if near else "Check the path.")


def _loosely(text: str) -> str:
    return folded(unicodedata.normalize("NFKC", text))


def _as_stored(path: Path) -> Path | None:
    """macOS and Windows ignore letter case, and macOS may store an accent apart from its letter."""
    found = Path(path.anchor)
    for part in path.parts[1:]:
        if not os.path.lexists(found / part):
            alike = [name for name in _names_in(found) if _loosely(name) == _loosely(part)]
            if len(alike) != 1:
                return None
            part = alike[0]
        found /= part
    return found


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []
