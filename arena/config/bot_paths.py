"""Where a bot is, as a user types it, and what it is called if nobody names it."""

import os
import re
import unicodedata
from pathlib import Path

from arena.errors import InputError
from arena.shipped import SAMPLE_BOTS
from arena.typed.spelling import missing, shown, suggestion, typed_path

PLAIN_SUFFIXES = (".py", ".zip")
"""These are cut from a folder's name too, and come before the other forms when two share a name."""
TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
SUFFIXES = (*PLAIN_SUFFIXES, *TAR_SUFFIXES, ".ipynb", ".py.txt")
"""A bot is a file with one of these, or a folder."""

_SAMPLE = re.compile(r"\s*sample\s*:(.*)", re.IGNORECASE | re.DOTALL)


def locate(spec: str, base: Path) -> Path:
    """Where a bot is: `spec` is `sample:NAME`, or a path from `base`."""
    samples = sorted(path.stem for path in SAMPLE_BOTS.glob("[!_]*.py"))
    if _SAMPLE.match(spec):
        name = default_name(spec)
        if not samples:  # a checkout's folder is not granted to bots, since a host may keep others there
            raise InputError(
                f"sample:{shown(name)} can't be read from a sandbox. Copy its file into the bot's own folder."
            )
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
    return name_at(path)


def name_at(path: Path) -> str:
    """The name of the bot that is at `path`."""
    suffix = next((suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix)), None)
    if suffix and len(path.name) > len(suffix) and not os.path.isdir(path):
        return name_of(path.name[: -len(suffix)] + (suffix if suffix in PLAIN_SUFFIXES else ".zip"))
    return name_of(path.name)


def name_of(file_name: str) -> str:
    """The name of the bot in a file or folder. It is the same on every system, since deals follow from it."""
    file_name = decoded_name(file_name)
    stem, suffix = os.path.splitext(file_name)
    name = stem if suffix.lower() in PLAIN_SUFFIXES else file_name
    return unicodedata.normalize("NFC", name.strip() or file_name)


def decoded_name(file_name: str) -> str:
    """A file's name as text. The rule is fixed, and no guess, since names and hashes follow from it."""
    stored = file_name.encode(errors="surrogateescape")
    try:
        return stored.decode()
    except UnicodeDecodeError:  # unpacked from an old Windows zip
        return stored.decode("cp1252", "replace")
