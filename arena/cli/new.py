from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Language(StrEnum):
    PYTHON = "python"
    NODE = "node"
    CPP = "cpp"
    GO = "go"
    JAVA = "java"
    RUST = "rust"


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The bot's folder. It names the bot.")],
    language: Annotated[
        Language, typer.Option(case_sensitive=False, help="What to write the bot in.")
    ] = Language.PYTHON,
) -> None:
    """Write a working bot to start from."""
    import shlex

    from arena.kit.scaffold import BUILD_STEPS, BUILT_BY_HAND, write_bot
    from arena.text import printable

    names = write_bot(folder, language)
    typed = printable(shlex.quote(str(folder)))
    print(f"Wrote {', '.join(names)} in {typed}. Next:\n")
    if language in BUILT_BY_HAND:
        print(f"    (cd {typed} && {BUILD_STEPS[language]})")
    print(f"    arena check {typed}")
