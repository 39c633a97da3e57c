"""Keeping the loop's field in step with the server's database: uploads, withdrawals and the close.

The database is the only queue, so whatever was acknowledged is taken up again after a crash.
"""

import queue
import shutil
import sqlite3
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import NamedTuple

from arena.config.league_file import League
from arena.errors import ArenaError
from arena.intake.contents import MAX_BYTES
from arena.intake.entrants import gather
from arena.intake.snapshot import UnusableBot, snapshot
from arena.league.loop import Loop
from arena.model.entrant import Entrant
from arena.model.entry import WAITING
from arena.model.watcher import Watcher
from arena.server.database import changing, note_fact, opened
from arena.server.submissions import Refusal, Submission, Submissions, uploads_folder
from arena.server.verdicts import verdict
from arena.store.run import open_run
from arena.text import folded, printable

_TICK_SECONDS = 0.25
_RETRY_SECONDS = 30
_AT_ONCE = 6
_LISTED = 0
"""In place of a submission's id, for a bot that the league file gives."""
_BLOCK = 4096


class _Outcome(NamedTuple):
    admitted: bool
    verdict: str
    version: str | None = None
    unpacked: int = 0


class Admissions:
    """Its mappings are by folded name. One thread at a time may use it."""

    def __init__(self, league: League, folder: Path, scratch: Path, watcher: Watcher) -> None:
        self._league, self._folder, self._scratch, self._watcher = league, folder, scratch, watcher
        self._listed = {
            folded(each.name): each for each in gather(league, scratch, folder, more_to_come=True)
        }
        self._field: dict[str, tuple[str, int]] = {}
        """What the loop has: each name, and its submission's id."""
        self._busy: set[str] = set()
        self._finished: queue.SimpleQueue[Callable[[Submissions], None]] = queue.SimpleQueue()
        self._closed = False

    def starting_field(self) -> list[Entrant]:
        with opened(self._folder) as database:
            wanted = self._wanted(Submissions(database, self._league.contest))
        entrants = []
        for key, submission in wanted.items():
            entrants.append(self._entrant(submission, self._scratch) if submission else self._listed[key])
            self._field[key] = entrants[-1].name, submission.id if submission else _LISTED
        return entrants

    def follow(self, loop: Loop) -> None:
        """For ever. While nothing changes, it only asks SQLite whether anything has."""
        with opened(self._folder) as database:
            submissions, seen = Submissions(database, self._league.contest), None
            while True:
                with suppress(queue.Empty):
                    self._finished.get(timeout=_TICK_SECONDS)(submissions)
                    seen = None
                now = (
                    database.execute("PRAGMA data_version").fetchone(),
                    self._league.contest.phase(time.time()),
                    loop.unavailable.copy(),
                )
                if now != seen:
                    seen = now
                    self.catch_up(loop, database)

    def catch_up(self, loop: Loop, database: sqlite3.Connection) -> None:
        submissions = Submissions(database, self._league.contest)
        with changing(database):  # so that an upload that was let in just before the close is seen
            is_over = self._league.contest.phase(time.time()) == "closed"
            waiting, wanted = submissions.waiting(), self._wanted(submissions)
        for key in self._field.keys() - wanted.keys():
            loop.withdraw(self._field.pop(key)[0])
        for key, own in wanted.items():
            if key not in self._busy and self._field.get(key, ("", -1))[1] != (own.id if own else _LISTED):
                self._start(loop, key, own)
        for each in waiting:
            if folded(each.bot) not in self._busy and len(self._busy) < _AT_ONCE:
                submissions.update(each.id, "trying", each.version, 0, "")
                self._start(loop, folded(each.bot), each)
        if is_over and not (waiting or self._busy or self._closed):
            self._closed = True
            loop.close()
            self._watcher.say("The league has closed.")
        lacks = (printable(f"{name} {reason}") for name, reason in loop.unavailable.copy().items())
        note_fact(database, "unavailable", "\n".join(lacks))

    def _wanted(self, submissions: Submissions) -> dict[str, Submission | None]:
        """Who should be playing. `None` stands for the league file's own bot."""
        withdrawn = submissions.withdrawn()
        wanted: dict[str, Submission | None] = {key: None for key in self._listed if key not in withdrawn}
        return wanted | {folded(own.bot): own for own in submissions.playing() if not self._is_taken(own)}

    def _is_taken(self, submission: Submission) -> bool:
        listed = self._listed.get(folded(submission.bot))
        return bool(listed and listed.baseline)

    def _name(self, submission: Submission) -> str:
        """An upload takes the place of the league file's bot of the same name, in whatever letter case."""
        listed = self._listed.get(folded(submission.bot))
        return listed.name if listed else submission.bot

    def _entrant(self, submission: Submission, into: Path) -> Entrant:
        source = uploads_folder(self._folder) / submission.file
        listed = self._listed.get(folded(submission.bot))
        team = submission.team or (listed.team if listed else "")
        entrant = Entrant(self._name(submission), source, None, team=team)
        is_new = submission.is_waiting and not submission.restores
        limit = self._league.contest.uploads.unpacked if is_new else MAX_BYTES
        try:
            return replace(entrant, program=snapshot(source, into, self._folder, max_bytes=limit))
        except UnusableBot as error:
            return replace(entrant, problem=error.reason.replace("\n", " "))

    def _start(self, loop: Loop, key: str, submission: Submission | None) -> None:
        def work() -> None:
            outcome = None
            try:
                outcome = self._try(loop, key, submission)
            except (ArenaError, OSError) as error:  # the host's fault, so the upload waits
                self._watcher.say(printable(f"An upload must wait: {error}"))
                time.sleep(_RETRY_SECONDS)
            except Exception:  # one submission never stops a league
                traceback.print_exc()
                outcome = _Outcome(False, "Arena itself failed on this upload. Tell the host.")
            self._finished.put(partial(self._finish, key, submission, outcome))

        self._busy.add(key)
        Thread(target=work, daemon=True).start()

    def _try(self, loop: Loop, key: str, submission: Submission | None) -> _Outcome:
        if submission and self._is_taken(submission):
            return _Outcome(False, "A baseline has your account's name. Ask the host for another account.")
        with TemporaryDirectory(dir=self._scratch) as copies:
            entrant = self._entrant(submission, Path(copies)) if submission else self._listed[key]
            unpacked = 0
            if submission and submission.is_waiting and entrant.program:
                unpacked = sum(
                    max(each.lstat().st_size, _BLOCK) for each in entrant.program.folder.rglob("*")
                )
                if refusal := self._lack_of_room(submission, entrant.program.version, unpacked):
                    return _Outcome(False, refusal)
            entry = loop.offer(entrant).result()
        if submission and entry.detail.startswith(WAITING):
            raise ArenaError(f"{entry.name} {entry.detail}.")
        with open_run(self._folder) as run:
            return _Outcome(entry.status == "ok", verdict(run, entry), entry.version or None, unpacked)

    def _lack_of_room(self, submission: Submission, version: str, unpacked: int) -> str:
        with opened(self._folder) as database:
            submissions = Submissions(database, self._league.contest)
            try:
                if not submissions.has_version(submission.account, version):
                    submissions.require_room(submission.account, unpacked)
            except Refusal as refusal:
                return str(refusal)
        return ""

    def _finish(
        self, key: str, submission: Submission | None, outcome: _Outcome | None, submissions: Submissions
    ) -> None:
        self._busy.remove(key)
        if outcome is None:
            return
        if submission is None:
            self._field[key] = self._listed[key].name, _LISTED
            return
        if outcome.admitted or not submission.is_waiting:
            self._field[key] = self._name(submission), submission.id
        if submission.is_waiting:
            admitted, words, version, unpacked = outcome
            submissions.update(submission.id, "admitted" if admitted else "refused", version, unpacked, words)
            self._watcher.say(printable(f"{submission.bot}: upload {'admitted' if admitted else 'refused'}."))
            if not admitted and not submission.restores:
                shutil.rmtree((uploads_folder(self._folder) / submission.file).parent, ignore_errors=True)
