"""A league against what its run already holds: who plays, and what is left."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from arena.errors import ArenaError
from arena.league.qualifying import TrialOutcome, qualify
from arena.model.entrant import Entrant
from arena.model.entry import Entry
from arena.model.group import Trio
from arena.model.program import Program
from arena.model.settings import Settings
from arena.model.usage import Usage
from arena.model.watcher import Watcher
from arena.schedule.trios import schedule_trios
from arena.store import history
from arena.store.run import Run
from arena.text import counted, printable
from arena.workers.pool import Workers
from arena.workers.shift_planner import Planner

_LAST_LINES = 4


@dataclass(frozen=True)
class Season:
    settings: Settings
    secret: bytes
    entries: list[Entry]
    programs: dict[str, Program]
    """Those that qualified."""
    usage: dict[str, Usage]
    trios: list[Trio]
    played: dict[Trio, bytearray]

    def planner(self, workers: Workers) -> Planner:
        if len(self.programs) < 3:
            raise ArenaError(
                f"Only {len(self.programs)} of {counted(len(self.entries), 'bot')} qualified, "
                "and Manni needs three."
            )
        return Planner(
            self.settings, self.secret, self.programs, self.usage, self.trios, self.played, workers
        )


def prepare_season(
    settings: Settings,
    secret: bytes,
    entrants: Sequence[Entrant],
    run: Run | None,
    workers: Workers,
    watcher: Watcher,
    keep: Callable[[TrialOutcome], None] = lambda _: None,
) -> Season:
    """Try the bots that `run` has not tried, and schedule those that qualify. `keep` gets new verdicts."""
    tried = history.tried(run, sandboxed=workers.sandboxed) if run else {}
    known = {
        each.name: TrialOutcome(*tried[each.name, each.program.digest])
        for each in entrants
        if each.program and (each.name, each.program.digest) in tried
    }
    untried = [each for each in entrants if each.name not in known]
    if untried:
        watcher.begin("Trying", ("bot", "bots"), 0, len(untried))
    for verdict in qualify(untried, settings, secret, workers):
        keep(verdict)
        known[verdict.entry.name] = verdict
        watcher.advance(1)
    entries = [known[each.name].entry for each in entrants]
    programs = {
        each.name: each.program for each in entrants if each.program and known[each.name].entry.status == "ok"
    }
    digests = {name: program.digest for name, program in programs.items()}
    return Season(
        settings,
        secret,
        entries,
        programs,
        {name: verdict.usage for name, verdict in known.items()},
        schedule_trios(list(programs), settings),
        history.played(run, digests, settings.repeats) if run else {},
    )


def tell_of_absentees(season: Season, watcher: Watcher, more: str = "") -> None:
    absent = [entry for entry in season.entries if entry.status != "ok"]
    for entry in absent:
        status = "did not start" if entry.status == "did-not-start" else "is disqualified"
        watcher.say(f"{printable(entry.name)} {status}: it {printable(entry.detail).rstrip('.')}.")
        for line in entry.output.strip().splitlines()[-_LAST_LINES:]:
            watcher.say(f"  | {printable(line)[:200]}")
    if absent and more:
        watcher.say(more)
