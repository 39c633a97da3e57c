"""What the league asks of its workers, wherever they run."""

from typing import Protocol, TypeAlias

from arena.referee.jobs import JobReport, Shift, Trials

Job: TypeAlias = Shift | Trials


Event: TypeAlias = tuple[Job, JobReport | None]
"""A job's next report, or `None` if its worker was lost. After either kind of end, a slot is free."""


class Workers(Protocol):
    sandboxed: bool
    longest_shift: float
    """In seconds."""

    def memory_for_bots(self) -> float:
        """The bytes that the bots of one shift may fill between them."""

    def size(self) -> int:
        """How many jobs can run at once."""

    def submit(self, job: Job) -> None:
        """The caller keeps about `size` jobs going. A few more may share a core, or wait their turn."""

    def rest(self) -> None:
        """No job is going, and the next may be long in coming."""

    def events(self, timeout: float) -> list[Event]:
        """Wait until there are some, or the time is up."""
