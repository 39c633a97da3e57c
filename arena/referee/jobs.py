"""A shift as plain data: what goes to a worker, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.limits import Limits
from arena.manni.record import MatchRecord
from arena.manni.rules import HAND_SIZE, Rules
from arena.model.program import Program
from arena.model.usage import Usage

TRIALS = 6
TOLERATED = TRIALS // 2
"""A bot that faults in more of its trials is disqualified."""


class Fixture(NamedTuple):
    """A match that is yet to be played."""

    key: bytes
    """Its group's."""
    trio: tuple[str, str, str]
    """In order of name."""
    repeat: int
    seating: int


@dataclass(frozen=True)
class Shift:
    """Matches for one set of fresh bot processes."""

    rules: Rules
    limits: Limits
    programs: Mapping[str, Program]
    """By name."""
    fixtures: Sequence[Fixture]
    seconds: float = float("inf")
    """After this long, no further match is opened."""
    report_seconds: float = 0.5

    def __post_init__(self) -> None:
        if len({fixture.key for fixture in self.fixtures}) < len(self.fixtures):
            raise ValueError("a shift can't hold two matches of one group: a bot would see a deal twice")


@dataclass(frozen=True)
class Trials:
    """A bot's trial matches."""

    rules: Rules
    limits: Limits
    programs: Mapping[str, Program]
    """The one bot, by name."""
    keys: Sequence[bytes]


@dataclass
class JobReport:
    """What has happened in a shift since its last report."""

    records: list[MatchRecord] = field(default_factory=list)
    usage: dict[str, Usage] = field(default_factory=dict)
    output: dict[str, bytes] = field(default_factory=dict)
    seconds: float = 0.0
    """The time that it covers."""
    is_last: bool = False
    unplayed: Sequence[Fixture] = ()
    """In the last report: the matches that the shift had no time for, and those of `unavailable` bots."""
    unavailable: dict[str, str] = field(default_factory=dict)
    """In the last report: the bots that the host can't start, with what it lacks, to follow "The bot ..."."""
    no_start: tuple[str, str] | None = None
    """In trials: why the bot did not start, and the end of its output."""


def expected_decisions(rules: Rules) -> float:
    """A guess at one seat's decisions in a match. Between equals, scores wander like a random walk."""
    target = rules.target_score
    rounds = 1 + (target * target / 4 if rules.negative_scores else target)
    return HAND_SIZE * min(rounds, rules.max_rounds)
