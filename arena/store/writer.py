"""The one writer of a run's database."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from arena.manni.record import MatchRecord
from arena.model.entry import Entry
from arena.model.group import Trio
from arena.model.settings import Settings
from arena.model.usage import Usage
from arena.store import codec
from arena.store.database import FILE_NAME, SCHEMA, connect, explained, seat_bits
from arena.store.run import Run, decoding

UNFINISHED_NAME = FILE_NAME + ".new"


def create_database(folder: Path, settings: Settings, secret: bytes, *, seeded: bool) -> None:
    """The database gets its name only when it is whole, so a kill can't leave half of one."""
    unfinished = folder / UNFINISHED_NAME
    unfinished.unlink(missing_ok=True)
    unfinished.touch(mode=0o600)  # it holds the secret
    try:
        with closing(sqlite3.connect(unfinished, isolation_level=None)) as database:
            database.executescript("PRAGMA journal_mode = MEMORY;" + SCHEMA)
            database.execute(
                "INSERT INTO league VALUES (1, ?, ?, ?)", (codec.dump_settings(settings), secret, seeded)
            )
            database.execute("COMMIT")
    except sqlite3.Error as error:
        raise explained(error, folder) from error
    unfinished.rename(folder / FILE_NAME)


@contextmanager
def open_writer(folder: Path, *, sandboxed: bool) -> Iterator["Writer"]:
    """The caller holds the folder's lock."""
    with closing(connect(folder, writable=True)) as database:
        try:
            # With a write-ahead log, readers and the writer never wait for each other.
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            yield Writer(folder, database, sandboxed)
        except sqlite3.Error as error:
            raise explained(error, folder) from error
        finally:
            # At rest a run is one file, which opens on read-only media too. A reader may prevent it.
            with suppress(sqlite3.Error):
                database.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")


class Writer:
    """Each method is one transaction."""

    def __init__(self, folder: Path, database: sqlite3.Connection, sandboxed: bool) -> None:
        self._folder = folder
        self._database = database
        self._sandboxed = sandboxed
        self._entries: dict[str, int] = {}

    def read(self) -> Run:
        return Run(self._folder, self._database)

    def start_over(self, settings: Settings, secret: bytes, *, seeded: bool) -> None:
        """Change the terms of a run that has no match yet. Its trials no longer hold."""
        with self._transaction() as execute:
            execute(
                "UPDATE league SET settings = ?, secret = ?, seeded = ?",
                (codec.dump_settings(settings), secret, seeded),
            )
            execute("DELETE FROM trios", ())
            execute("DELETE FROM entries", ())

    def add_trials(self, entry: Entry, usage: Usage) -> None:
        """Store how a bot's trials went. It does not become current until it is in a schedule."""
        with self._transaction():
            self._add_usage(self._upsert(entry), usage)

    def set_schedule(self, settings: Settings, entries: Iterable[Entry], trios: Iterable[Trio]) -> None:
        """Make these the current settings, entries and trios. The others stay stored."""
        with self._transaction() as execute:
            execute("UPDATE league SET settings = ?", (codec.dump_settings(settings),))
            execute("UPDATE entries SET current = 0", ())
            execute("UPDATE trios SET current = 0", ())
            for entry in entries:
                execute("UPDATE entries SET current = 1 WHERE id = ?", (self._upsert(entry),))
            self._entries = ids = dict(execute("SELECT name, id FROM entries WHERE current", ()))
            self._database.executemany(
                "INSERT INTO trios VALUES (NULL, ?, ?, ?, 1) ON CONFLICT (a, b, c) DO UPDATE SET current = 1",
                ((ids[a], ids[b], ids[c]) for a, b, c in trios),
            )

    def add(self, records: Sequence[MatchRecord], usage: Mapping[str, Usage]) -> None:
        """Store finished matches of the schedule, and add to what their bots have used."""
        with self._transaction() as execute:
            for record in records:
                faults = [0, 0, 0]
                for fault in record.faults:
                    faults[fault.seat] += 1
                serial = execute(
                    "INSERT INTO rounds VALUES (NULL, ?, ?)",
                    (record.packed_rounds, codec.dump_faults(record.faults)),
                ).lastrowid
                execute(
                    """INSERT INTO matches VALUES ((SELECT id FROM trios WHERE a = ? AND b = ? AND c = ?),
                    ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                    (
                        *(self._entries[name] for name in sorted(record.seats)),
                        *(record.repeat, record.seating, record.id, record.group, serial, record.round_count),
                        *(*record.scores, *faults, seat_bits(record.winners), seat_bits(record.forfeits)),
                        self._sandboxed,
                    ),
                )
            for name, more in usage.items():
                self._add_usage(self._entries[name], more)

    def _upsert(self, entry: Entry) -> int:
        execute = self._database.execute
        execute(
            """INSERT INTO entries VALUES (NULL, ?1, ?2, 0, ?3, ?4, ?5, ?6, ?7, '{}')
            ON CONFLICT (name, digest) DO UPDATE
            SET status = ?3, detail = ?4, output = ?5, trials = ?6, sandboxed = ?7""",
            (
                *(entry.name, entry.digest, entry.status, entry.detail, entry.output),
                *(codec.dump_trials(entry.trials), self._sandboxed),
            ),
        )
        version = entry.name, entry.digest
        return int(execute("SELECT id FROM entries WHERE name = ? AND digest = ?", version).fetchone()[0])

    def _add_usage(self, entry: int, more: Usage) -> None:
        execute = self._database.execute
        with decoding("a bot's usage"):
            total = Usage(
                **json.loads(execute("SELECT usage FROM entries WHERE id = ?", (entry,)).fetchone()[0])
            )
        total.add(more)
        execute("UPDATE entries SET usage = ? WHERE id = ?", (json.dumps(vars(total)), entry))

    @contextmanager
    def _transaction(self) -> Iterator[Callable[[str, Sequence[object]], sqlite3.Cursor]]:
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield self._database.execute
