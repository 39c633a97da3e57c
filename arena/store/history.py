"""What a run has done already, for going on with it."""

import json
from collections.abc import Mapping

from arena.model.entry import Entry
from arena.model.group import Trio
from arena.model.usage import Usage
from arena.store import codec
from arena.store.run import Run, decoding


def has_matches(run: Run) -> bool:
    """Old ones count too."""
    return run.query("SELECT 1 FROM matches").fetchone() is not None


def tried(run: Run, *, sandboxed: bool) -> dict[tuple[str, str], tuple[Entry, Usage]]:
    """By name and content hash, the trials that still hold. A bot that did not start is tried again."""
    rows = run.query(
        """SELECT name, digest, status, detail, output, trials, usage FROM entries
        WHERE sandboxed = :sandboxed AND status != 'did-not-start'""",
        sandboxed=sandboxed,
    )
    with decoding("an entry"):
        return {
            (name, digest): (
                Entry(name, digest, status, detail, output, codec.load_trials(trials)),
                Usage(**json.loads(usage)),
            )
            for name, digest, status, detail, output, trials, usage in rows
        }


def played(run: Run, digests: Mapping[str, str], repeats: int) -> dict[Trio, bytearray]:
    """For the trios of these versions that have played: by repeat, a bit for each stored seating."""
    versions = run.query("SELECT id, name, digest FROM entries")
    names = {entry: name for entry, name, digest in versions if digests.get(name) == digest}
    stored: dict[Trio, bytearray] = {}
    with decoding("a match's place in the schedule"):
        for a, b, c, repeat, seatings in run.query(
            """SELECT t.a, t.b, t.c, m.repeat, sum(1 << m.seating)
            FROM trios t CROSS JOIN matches m ON m.trio = t.id AND m.repeat < :repeats
            GROUP BY t.id, m.repeat""",
            repeats=repeats,
        ):
            if a in names and b in names and c in names:
                trio = (names[a], names[b], names[c])
                if trio not in stored:
                    stored[trio] = bytearray(repeats)
                stored[trio][repeat] = seatings
    return stored
