"""The database's format, and opening it."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

from arena.errors import ArenaError, InputError
from arena.manni.rules import SEATS

FILE_NAME = "run.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = 0x4D414E4E  # "MANN"

SCHEMA = f"""
PRAGMA page_size = 16384;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};

CREATE TABLE league (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    settings TEXT NOT NULL,  -- JSON
    secret BLOB NOT NULL,
    seeded INTEGER NOT NULL  -- whether the secret came from the league file's seed
);

-- Every version of every bot that was ever entered.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    current INTEGER NOT NULL,
    status TEXT NOT NULL,
    detail TEXT NOT NULL,
    output TEXT NOT NULL,
    trials TEXT NOT NULL,  -- JSON: the trial matches in which it faulted
    sandboxed INTEGER NOT NULL,  -- whether its trials were
    usage TEXT NOT NULL,  -- JSON
    UNIQUE (name, digest)
);

-- Three entries in order of name. The current trios are the schedule.
CREATE TABLE trios (
    id INTEGER PRIMARY KEY,
    a INTEGER NOT NULL REFERENCES entries,
    b INTEGER NOT NULL REFERENCES entries,
    c INTEGER NOT NULL REFERENCES entries,
    current INTEGER NOT NULL,
    UNIQUE (a, b, c)
);

-- A match's rounds are kept in a table of their own, so that standings read only small rows.
CREATE TABLE matches (
    trio INTEGER NOT NULL REFERENCES trios,
    repeat INTEGER NOT NULL,
    seating INTEGER NOT NULL,
    id TEXT NOT NULL UNIQUE,
    group_id TEXT NOT NULL,
    serial INTEGER NOT NULL REFERENCES rounds,
    round_count INTEGER NOT NULL,
    score0 INTEGER NOT NULL, score1 INTEGER NOT NULL, score2 INTEGER NOT NULL,
    faults0 INTEGER NOT NULL, faults1 INTEGER NOT NULL, faults2 INTEGER NOT NULL,
    winners INTEGER NOT NULL,  -- one bit for each seat
    forfeits INTEGER NOT NULL,
    sandboxed INTEGER NOT NULL,
    PRIMARY KEY (trio, repeat, seating)
) WITHOUT ROWID;

CREATE TABLE rounds (
    serial INTEGER PRIMARY KEY,
    packed BLOB NOT NULL,  -- see arena.manni.record
    faults TEXT NOT NULL  -- JSON: [seat, round, ply, kind, detail, output] for each
);
"""

CURRENT_MATCHES = "trios t CROSS JOIN matches m ON m.trio = t.id AND t.current AND m.repeat < :repeats"
"""A match counts while its trio is scheduled and its repeat is within the league's."""


def seat_bits(seats: Iterable[int]) -> int:
    return sum(1 << seat for seat in seats)


def seats_in(bits: int) -> tuple[int, ...]:
    return tuple(seat for seat in SEATS if bits >> seat & 1)


def connect(folder: Path, *, writable: bool) -> sqlite3.Connection:
    """Open a run's database, refusing any that this version can't read."""
    path = folder / FILE_NAME
    if not path.is_file():
        what = "is not a run" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {what}. Give the folder that `arena run` wrote, such as runs/league.")
    # Even a reader may have to roll back what a killed writer left, so it is not opened read-only.
    database = sqlite3.connect(
        f"{path.resolve().as_uri()}?mode=rw", uri=True, timeout=30, isolation_level=None
    )
    try:
        database.execute(f"PRAGMA query_only = {not writable}")
        application = database.execute("PRAGMA application_id").fetchone()[0]
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if application != APPLICATION_ID or version < 1:
            raise sqlite3.DatabaseError("it is not an arena database")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{folder} was written by a newer arena: it has format {version}, and this one reads up to "
                f"format {FORMAT_VERSION}. Upgrade arena to open it."
            )
    except sqlite3.Error as error:
        database.close()
        raise explained(error, folder) from error
    except InputError:
        database.close()
        raise
    return database


def explained(error: Exception, folder: Path) -> ArenaError:
    """What a failure to read or write the database means to the user."""
    path = folder / FILE_NAME
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return ArenaError(
            f"{path}: {error}. If the disk is full, free some space and run the same command again: "
            "the stored matches are safe."
        )
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        return ArenaError(f"{path}: {error}. Check its permissions, and that no other program holds it.")
    return ArenaError(f"{path} is damaged: {error}. Restore a copy, or play again into another --out.")
