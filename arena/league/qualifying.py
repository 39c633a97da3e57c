"""Trying each bot before the schedule is made."""

from dataclasses import replace
from typing import NamedTuple

from arena.manni.chance import trial_key
from arena.model.entrant import Entrant
from arena.model.entry import WAITING, Entry
from arena.model.settings import Settings
from arena.model.usage import Usage
from arena.referee.jobs import TOLERATED, TRIALS, JobReport, Trials
from arena.store import history
from arena.store.run import Run


class TrialOutcome(NamedTuple):
    entry: Entry
    usage: Usage
    output: bytes = b""


def known_outcome(entrant: Entrant, run: Run | None, *, sandboxed: bool) -> TrialOutcome | None:
    """For a bot that needs no trials: it has had them, or it can't start."""
    entry = _entry(entrant)
    if entrant.program is None:
        return TrialOutcome(
            replace(entry, status="did-not-start", detail=f"is unusable: {entrant.problem}"), Usage()
        )
    if entrant.no_start:
        detail, output = entrant.no_start
        return TrialOutcome(replace(entry, status="did-not-start", detail=detail, output=output), Usage())
    if run and (stored := history.tried(run, entry.name, entry.version, sandboxed=sandboxed)):
        return TrialOutcome(replace(stored[0], team=entry.team, baseline=entry.baseline), stored[1])
    return None


def trials_for(entrant: Entrant, settings: Settings, secret: bytes) -> Trials:
    assert entrant.program
    keys = [trial_key(secret, entrant.name, entrant.program.version, number) for number in range(TRIALS)]
    return Trials(settings.rules, settings.limits, {entrant.name: entrant.program}, keys)


def outcome_of(entrant: Entrant, report: JobReport) -> TrialOutcome:
    entry = replace(_entry(entrant), trials=tuple(report.records))
    if entry.name in report.unavailable:  # it is tried again in the next run
        entry = replace(
            entry, status="did-not-start", detail=WAITING + report.unavailable[entry.name], trials=()
        )
    elif report.no_start:
        detail, output = report.no_start
        entry = replace(entry, status="did-not-start", detail=detail, output=output)
    elif len(report.records) > TOLERATED:
        detail = (
            f"faulted in more than half of its trial matches; first it {report.records[0].faults[0].detail}"
        )
        entry = replace(entry, status="disqualified", detail=detail)
    usage = replace(report.usage.get(entry.name, Usage()), restarts=0)  # trials count for nothing
    return TrialOutcome(entry, usage, report.output.get(entry.name, b""))


def _entry(entrant: Entrant) -> Entry:
    entry = Entry(entrant.name, "", "ok", team=entrant.team, baseline=entrant.baseline)
    if not (program := entrant.program):
        return entry
    return replace(
        entry,
        version=program.version,
        digest=program.digest,
        params=program.params,
        packages=program.packages,
    )
