"""What may be published about a bot that failed. Every public page and note takes its words from here.

A stored `detail` or `output` can hold a file's name or a path, and no filter could find them all. So the
words are chosen by the kind of failure. Only the rules' own objection to an illegal move is copied.
"""

from dataclasses import replace
from typing import NamedTuple

from arena.manni.record import Fault, FaultKind, MatchRecord
from arena.model.entry import WAITING, Entry

FAULT_WORDS: dict[FaultKind, str] = {
    "illegal": "tried a move that the rules forbid",
    "timeout": "ran out of time",
    "crash": "crashed",
    "memory": "went over its limit on memory, threads or scratch space",
    "error": "raised an exception",
    "protocol": "sent an answer that the referee could not use",
}
"""Each completes "The bot ...", and names no card, so the other seats may hear it."""


class Absence(NamedTuple):
    """Why a bot is not playing."""

    label: str
    reason: str
    """It completes "The bot ..."."""


def public_fault(fault: Fault) -> Fault:
    """Its `detail` may name cards that only the seat at fault could see."""
    detail = fault.detail if fault.kind == "illegal" else FAULT_WORDS[fault.kind]
    return fault._replace(detail=detail, output="")


def public_record(record: MatchRecord) -> MatchRecord:
    """It may be shown only once its group is whole."""
    return replace(record, faults=tuple(map(public_fault, record.faults)))


def trial_faults(entry: Entry) -> list[FaultKind]:
    return [fault.kind for trial in entry.trials for fault in trial.faults]


def absence(entry: Entry) -> Absence | None:
    if entry.status == "ok":
        return None
    if entry.status == "disqualified":
        first = "".join(f"; first it {FAULT_WORDS[kind]}" for kind in trial_faults(entry)[:1])
        return Absence("Disqualified", f"faulted in more than half of its trial matches{first}")
    if entry.detail.startswith(WAITING):
        return Absence("Waiting", "needs something that the host's machine lacks")
    if entry.version:
        return Absence("Did not start", "could not be run, or stopped or hung before it was ready to play")
    return Absence("Did not start", "was not handed in as a program that Arena can use")
