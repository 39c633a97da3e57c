"""A version of a bot, as a run keeps it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from arena.manni.record import MatchRecord

Status: TypeAlias = Literal["ok", "did-not-start", "disqualified"]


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
