"""Reading all that a run stores, for `arena verify`."""

from collections.abc import Iterator

from arena.manni.record import MatchRecord
from arena.store.run import Run


def every_match(run: Run) -> Iterator[tuple[MatchRecord, bytes, tuple[int, ...]]]:
    """In order of id, old ones too: each with its group's key, and the counts that standings read.

    The counts are of its rounds, and then of each seat's faults.
    """
    counts = run.query("SELECT round_count, faults0, faults1, faults2 FROM matches ORDER BY id")
    for (record, trio), stored in zip(run.select("1"), counts, strict=True):
        yield record, run.key_of(record, trio), stored
