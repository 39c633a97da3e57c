"""Reading a run, also while it is being played."""

import json
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.manni import chance
from arena.manni.record import ROUND_BYTES, MatchRecord
from arena.model.entry import Entry
from arena.model.usage import Usage
from arena.store import codec
from arena.store.database import CURRENT_MATCHES, connect, explained, seats_in
from arena.text import folded, printable

_COLUMNS = """m.id, m.group_id, m.repeat, m.seating, t.a, t.b, t.c, r.packed,
    m.score0, m.score1, m.score2, m.winners, m.forfeits, r.faults"""
_CARD_BYTES = bytes(seat << 6 | card for seat in range(3) for card in range(12, 60))


class Progress(NamedTuple):
    """Counts of current matches."""

    played: int
    scheduled: int
    unsandboxed: int


@contextmanager
def open_run(folder: Path) -> Iterator["Run"]:
    """The run as it stands now. Matches that are stored later don't show."""
    with closing(connect(folder, writable=False)) as database:
        try:
            database.execute("BEGIN")
            yield Run(folder, database)
        except sqlite3.Error as error:
            raise explained(error, folder) from error


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """A stored value that makes no sense is damage, like a bad page."""
    try:
        yield
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise sqlite3.DatabaseError(f"{what} can't be read") from error


class Run:
    """A run's settings, entries and matches. Only current entries and matches show, unless stated."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._database = database
        with decoding("the league's settings"):
            settings, self.secret, seeded = database.execute(
                "SELECT settings, secret, seeded FROM league"
            ).fetchone()
            self.settings = codec.load_settings(settings)
        self.seeded = bool(seeded)

    def query(self, sql: str, **values: object) -> sqlite3.Cursor:
        """For the modules of `arena.store`, which alone know the schema."""
        return self._database.execute(sql, {"repeats": self.settings.repeats} | values)

    @cached_property
    def entries(self) -> list[Entry]:
        """In order of name."""
        rows = self.query("SELECT name, digest, status, detail, output, trials FROM entries WHERE current")
        with decoding("an entry"):
            entries = [Entry(*row[:-1], trials=codec.load_trials(row[-1])) for row in rows]  # type: ignore[misc]
        return sorted(entries, key=lambda entry: entry.name)

    def entry(self, name: str) -> Entry:
        """The entry that a user means, in any letter case."""
        by_name = {folded(entry.name): entry for entry in self.entries}
        if folded(name) in by_name:
            return by_name[folded(name)]
        near = get_close_matches(folded(name), by_name, n=1) or [
            each for each in by_name if _bare(name) in _bare(each)
        ]
        hint = (
            f"Did you mean {printable(by_name[near[0]].name)}?" if near else "`arena standings` lists them."
        )
        raise InputError(f"{self.folder} has no bot called {printable(name)}. {hint}")

    @cached_property
    def usage(self) -> dict[str, Usage]:
        """By name."""
        rows = self.query("SELECT name, usage FROM entries WHERE current")
        with decoding("a bot's usage"):
            return {name: Usage(**json.loads(usage)) for name, usage in rows}

    @cached_property
    def progress(self) -> Progress:
        played, sandboxed = self.query(
            f"SELECT count(*), total(m.sandboxed) FROM {CURRENT_MATCHES}"
        ).fetchone()
        (trios,) = self.query("SELECT count(*) FROM trios WHERE current").fetchone()
        return Progress(played, trios * self.settings.repeats * len(chance.SEATINGS), played - int(sandboxed))

    def matches(self, *, bot: str | None = None, faulted: bool = False) -> Iterator[MatchRecord]:
        """In order of id: all, or those that seat one bot, or those with a fault by anyone."""
        where = "t.current AND m.repeat < :repeats"
        if bot is not None:
            where += " AND (SELECT id FROM entries WHERE current AND name = :bot) IN (t.a, t.b, t.c)"
        if faulted:
            where += " AND m.faults0 + m.faults1 + m.faults2 > 0"
        return (record for record, _ in self.select(where, bot=bot))

    def group(self, trio: int, repeat: int) -> list[MatchRecord]:
        """The stored matches of a group, in order of seating. `Results` gives the arguments."""
        found = self.select("m.trio = :trio AND m.repeat = :repeat", trio=trio, repeat=repeat)
        return sorted((record for record, _ in found), key=lambda record: record.seating)

    def find(self, prefix: str) -> tuple[MatchRecord, bytes]:
        """The one match whose id starts so, and its group's key. Old matches and faulted trials count."""
        start = prefix.strip().lower()
        found = []
        for record, trio in self.select("m.id >= :start AND m.id < :start || 'g'", start=start):
            found.append((record, chance.group_key(self.secret, trio, record.repeat)))
            if len(found) == 3:
                break
        found += [
            (trial, self.trial_key(entry, trial))
            for entry in self.entries
            for trial in entry.trials
            if trial.id.startswith(start)
        ]
        if len(found) == 1 and start:
            return found[0]
        if found:
            some = ", ".join(record.id for record, _ in found[:3])
            raise InputError(
                f"Several matches start with '{printable(prefix)}' ({some}). Give more of the id."
            )
        raise InputError(f"{self.folder} has no match {printable(prefix)}. `arena matches` lists them.")

    def trial_key(self, entry: Entry, trial: MatchRecord) -> bytes:
        return chance.trial_key(self.secret, entry.name, entry.digest, trial.repeat)

    def select(self, where: str, **values: object) -> Iterator[tuple[MatchRecord, list[tuple[str, str]]]]:
        """Matches in order of id, each with its trio's names and content hashes."""
        rows = self.query(
            f"""SELECT {_COLUMNS} FROM matches m LEFT JOIN trios t ON t.id = m.trio
            LEFT JOIN rounds r ON r.serial = m.serial WHERE {where} ORDER BY m.id""",
            **values,
        )
        for row in rows:
            with decoding(f"match {printable(str(row[0]))}"):
                found = self._decoded(row)
            yield found

    @cached_property
    def _versions(self) -> dict[int, tuple[str, str]]:
        return {
            number: (name, digest)
            for number, name, digest in self.query("SELECT id, name, digest FROM entries")
        }

    def _decoded(self, row: tuple[Any, ...]) -> tuple[MatchRecord, list[tuple[str, str]]]:
        match, group, repeat, seating, a, b, c, packed, score0, score1, score2, winners, forfeits, faults = (
            row
        )
        _check_rounds(packed)
        trio = [self._versions[entry] for entry in (a, b, c)]
        first, second, third = (trio[place][0] for place in chance.SEATINGS[seating])
        record = MatchRecord(
            match,
            group,
            repeat,
            seating,
            (first, second, third),
            packed,
            (score0, score1, score2),
            seats_in(winners),
            seats_in(forfeits),
            codec.load_faults(faults),
        )
        return record, trio


def _bare(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", folded(name)) if not unicodedata.combining(c))


def _check_rounds(packed: bytes) -> None:
    """Make sure that the rounds can be unpacked. Whether they are right is for `arena verify`."""
    count, extra = divmod(len(packed), ROUND_BYTES)
    plays = b"".join(
        [packed[start + 4 : start + ROUND_BYTES] for start in range(0, len(packed), ROUND_BYTES)]
    )
    if extra or not count or max(packed[::ROUND_BYTES]) > 3 or plays.translate(None, _CARD_BYTES):
        raise ValueError("not packed rounds")
