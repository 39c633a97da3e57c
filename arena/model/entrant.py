"""A bot that has been entered in a league."""

from dataclasses import dataclass
from pathlib import Path

from arena.model.program import Program


@dataclass(frozen=True)
class Entrant:
    name: str
    source: Path
    program: Program | None
    """None for a submission that could not be copied."""
    problem: str = ""
    """Why there is no program, on one line. It may be published."""
    team: str = ""
    baseline: str = ""
    """For both copies of a gauntlet's baseline: its name."""
    no_start: tuple[str, str] | None = None
    """Why its program could not be made ready, to follow "The bot ...", and what was printed."""
