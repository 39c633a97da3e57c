"""Reading all that a run stores, for `arena verify`."""

import sqlite3
from collections.abc import Iterator

from arena.manni.chance import group_key
from arena.manni.record import MatchRecord
from arena.store.run import Run


def check_pages(run: Run) -> None:
    """Have SQLite read the whole file."""
    (verdict,) = run.query("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError(" ".join(verdict.split()))


def every_match(run: Run) -> Iterator[tuple[MatchRecord, bytes, tuple[int, ...]]]:
    """In order of id, old ones too: each with its group's key, and the counts that standings read.

    The counts are of its rounds, and then of each seat's faults.
    """
    counts = run.query("SELECT round_count, faults0, faults1, faults2 FROM matches ORDER BY id")
    for (record, trio), stored in zip(run.select("1"), counts, strict=True):
        yield record, group_key(run.secret, trio, record.repeat), stored
