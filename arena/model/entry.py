"""A version of a bot, as a run keeps it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from arena.manni.record import MatchRecord
from arena.model.program import Params

Status: TypeAlias = Literal["ok", "did-not-start", "disqualified"]
WAITING = "waits for the host: it "
"""How `detail` begins for a bot that the host could not start."""


@dataclass(frozen=True)
class Entry:
    """One version of a bot, and how its trials went."""

    name: str
    version: str
    """`Program.version`. Empty for a submission that could not be copied."""
    status: Status
    detail: str = ""
    """Why it is not `ok`, in the referee's words."""
    output: str = ""
    """The end of what it wrote when it did not start. Never published."""
    trials: tuple[MatchRecord, ...] = ()
    """The trial matches in which it faulted."""
    team: str = ""
    baseline: str = ""
    """For both copies of a gauntlet's baseline: its name."""
    digest: str = ""
    """Of its content alone: the name of its copy in the run."""
    params: Params = ()
    packages: tuple[str, ...] = ()
    entered: float = 0.0
    """When the run first stored it, in seconds since 1970. Zero if that is not known."""
