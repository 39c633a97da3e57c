"""Noticing that a run has changed, at next to no cost."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.store.database import FILE_NAME


@contextmanager
def change_counter(folder: Path) -> Iterator[Callable[[], int]]:
    """Gives a function whose value differs after each write. The writer must have the run open already."""
    with closing(sqlite3.connect(folder / FILE_NAME, timeout=30, isolation_level=None)) as database:
        yield lambda: int(database.execute("PRAGMA data_version").fetchone()[0])
