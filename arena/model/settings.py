"""A league's settings."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from arena.limits import Limits
from arena.manni.rules import Rules

Schedule: TypeAlias = Literal["round-robin", "balanced"]
RankBy: TypeAlias = Literal["wins", "points"]


@dataclass(frozen=True)
class Settings:
    """A league's settings, without its secret. All of them may be published."""

    name: str
    repeats: int = 20
    schedule: Schedule = "round-robin"
    rank_by: RankBy = "wins"
    rules: Rules = Rules()  # noqa: RUF009 (a named tuple is immutable)
    limits: Limits = Limits()  # noqa: RUF009
