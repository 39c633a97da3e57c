"""What a run holds besides its matches."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from arena.limits import Limits
from arena.manni.record import MatchRecord
from arena.manni.rules import Rules

Schedule: TypeAlias = Literal["round-robin", "balanced"]
RankBy: TypeAlias = Literal["wins", "points"]
Status: TypeAlias = Literal["ok", "did-not-start", "disqualified"]


@dataclass(frozen=True)
class Settings:
    """A league's settings, without its secret. All of them may be published."""

    name: str
    repeats: int = 20
    schedule: Schedule = "round-robin"
    rank_by: RankBy = "wins"
    rules: Rules = Rules()  # noqa: RUF009 (a named tuple is immutable)
    limits: Limits = Limits()  # noqa: RUF009


@dataclass(frozen=True)
class Entry:
    """One version of a bot, and how its trials went."""

    name: str
    digest: str
    """Empty for a submission that could not be copied."""
    status: Status
    detail: str = ""
    """Why it is not `ok`, in the referee's words."""
    output: str = ""
    """The end of what it wrote when it did not start. Never published."""
    trials: tuple[MatchRecord, ...] = ()
    """The trial matches in which it faulted."""
