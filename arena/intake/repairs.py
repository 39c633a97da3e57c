"""Giving a bot's copy back what an archive took. Repairs follow from the content, and are not hashed."""

import unicodedata
from pathlib import Path

from arena.intake.contents import REPAIRED_MODE, items_of, open_file
from arena.intake.python_source import text_of

_CODE = (".py", ".js", ".mjs", ".cjs", ".sh", ".json", ".yaml", ".yml", ".toml")


def repair(copy: Path) -> None:
    items = items_of(copy)
    files = [item.path for item in items if item.kind != "link"]
    for item in items:
        if item.kind == "file" and _is_program(copy / item.path):
            (copy / item.path).chmod(REPAIRED_MODE)
    _link_other_spellings(copy, files)


def _is_program(path: Path) -> bool:
    with open_file(path) as file:
        return path.suffix == ".sh" or file.read(4).startswith((b"\x7fELF", b"#!"))


def _link_other_spellings(copy: Path, files: list[str]) -> None:
    """macOS stores an accent apart from its letter, and finds the file by either spelling."""
    accented = {each for path in files if not path.isascii() for each in (Path(path), *Path(path).parents)}
    others = [
        (path, name)
        for path in sorted(accented)
        for form in ("NFC", "NFD")
        if (name := unicodedata.normalize(form, path.name)) != path.name
    ][:1000]
    for code in (path for path in files if path.endswith(_CODE)) if others else ():
        text = text_of(copy / code)
        for path, name in () if text.isascii() else others:
            link = copy / path.with_name(name)
            # Only a name that the code spells out gets one, so that no bot lists a file twice for nothing.
            if name.removesuffix(".py") in text and not (link.is_symlink() or link.exists()):
                link.symlink_to(path.name)
