"""Trying each bot before the schedule is made."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from arena.manni.chance import trial_key
from arena.model.entrant import Entrant
from arena.model.entry import Entry
from arena.model.settings import Settings
from arena.model.usage import Usage
from arena.referee.jobs import TOLERATED, TRIALS, JobReport, Trials
from arena.workers.dispatch import dispatch
from arena.workers.pool import Workers


class TrialOutcome(NamedTuple):
    entry: Entry
    usage: Usage
    output: bytes = b""


def qualify(
    entrants: Sequence[Entrant], settings: Settings, secret: bytes, workers: Workers
) -> Iterator[TrialOutcome]:
    """One verdict for each entrant, in the order in which they are reached."""
    jobs: deque[Trials] = deque()
    for entrant in entrants:
        name, program = entrant.name, entrant.program
        if program is None:
            yield TrialOutcome(Entry(name, "", "did-not-start", f"is unusable: {entrant.problem}"), Usage())
        else:
            keys = [trial_key(secret, name, program.digest, number) for number in range(TRIALS)]
            jobs.append(Trials(settings.rules, settings.limits, {name: program}, keys))
    for job, report in dispatch(workers, lambda: jobs.popleft() if jobs else None):
        assert isinstance(job, Trials)
        if report is None:
            jobs.append(job)
        else:
            yield _verdict(job, report)


def _verdict(trials: Trials, report: JobReport) -> TrialOutcome:
    ((name, program),) = trials.programs.items()
    entry = Entry(name, program.digest, "ok", trials=tuple(report.records))
    if report.no_start:
        detail, output = report.no_start
        entry = replace(entry, status="did-not-start", detail=detail, output=output)
    elif len(report.records) > TOLERATED:
        detail = (
            f"faulted in more than half of its trial matches; first it {report.records[0].faults[0].detail}"
        )
        entry = replace(entry, status="disqualified", detail=detail)
    usage = replace(report.usage[name], restarts=0)  # trials count for nothing
    return TrialOutcome(entry, usage, report.output.get(name, b""))
