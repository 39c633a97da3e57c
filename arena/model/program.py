"""A bot that is ready to start."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Program:
    digest: str
    """A hash of the content, in hex. It is also the name of `folder`."""
    folder: Path
    """The copy that the bot runs from."""
    command: tuple[str, ...]
    """Run from `folder`, without a shell. `python` and `python3` mean arena's own Python."""
