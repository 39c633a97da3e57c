"""The league that `arena init` writes."""

import os
from pathlib import Path

from arena.errors import InputError
from arena.typed.spelling import shown


def write_starter(folder: Path, *, course: bool = False) -> Path:
    """Write a league file and an empty submissions folder, and give the file's path."""
    path, submissions = folder / "league.yaml", folder / "submissions"
    if os.path.lexists(path):
        raise InputError(f"{shown(path)} already exists, and was left as it is. Choose another folder.")
    try:
        if not submissions.is_dir():
            submissions.mkdir(parents=True)
            (submissions / ".gitkeep").touch()  # git would drop an empty folder, and the league needs it
        with path.open("xb") as file:
            file.write(Path(__file__).with_name("course.yaml" if course else "starter.yaml").read_bytes())
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(
            f"{shown(error.filename)} can't be made: {error.strerror}. Choose another folder."
        ) from None
    return path
