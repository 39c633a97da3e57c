"""A league's field once it has been tried: who plays, and how fast."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from arena.errors import ArenaError
from arena.league.preparing import all_prepared
from arena.league.qualifying import TrialOutcome, known_outcome, outcome_of, trials_for
from arena.manni.chance import Stage
from arena.model.entrant import Entrant
from arena.model.entry import Entry
from arena.model.group import Plan, Trio
from arena.model.program import Program
from arena.model.settings import Settings
from arena.model.usage import Usage
from arena.model.watcher import Watcher
from arena.schedule.gauntlet import gauntlet_plan
from arena.schedule.teams import sides
from arena.store.run import Run
from arena.text import counted, printable
from arena.workers.dispatch import dispatch
from arena.workers.pool import Workers
from arena.workers.shift_planner import Planner

_LAST_LINES = 4


@dataclass
class Season:
    """Its mappings are by name."""

    settings: Settings
    secret: bytes
    entries: dict[str, Entry] = field(default_factory=dict)
    programs: dict[str, Program] = field(default_factory=dict)
    """Those that qualified."""
    usage: dict[str, Usage] = field(default_factory=dict)

    @property
    def qualified(self) -> list[Entry]:
        return [self.entries[name] for name in sorted(self.programs)]

    @property
    def versions(self) -> dict[str, str]:
        return {name: self.entries[name].version for name in self.programs}

    def enter(self, entrant: Entrant, outcome: TrialOutcome) -> None:
        self.remove(entrant.name)
        self.entries[entrant.name], self.usage[entrant.name] = outcome.entry, outcome.usage
        if entrant.program and outcome.entry.status == "ok":
            self.programs[entrant.name] = entrant.program

    def remove(self, name: str) -> None:
        for each in (self.entries, self.programs, self.usage):
            each.pop(name, None)

    def planner(
        self, workers: Workers, plan: Plan, played: Mapping[Trio, bytearray], stage: Stage = "league"
    ) -> Planner:
        return Planner(self.settings, self.secret, self.programs, self.usage, plan, played, workers, stage)


def prepare_season(
    settings: Settings,
    secret: bytes,
    entrants: Sequence[Entrant],
    run: Run | None,
    workers: Workers,
    watcher: Watcher,
    keep: Callable[[TrialOutcome], None] = lambda _: None,
) -> Season:
    """Build the bots, and try those that `run` has not tried. `keep` gets the outcomes of those trials."""
    entrants = all_prepared(
        entrants, settings, watcher, sandboxed=workers.sandboxed, run=run.folder if run else None
    )
    outcomes = {each.name: known_outcome(each, run, sandboxed=workers.sandboxed) for each in entrants}
    untried = {each.name: each for each in entrants if not outcomes[each.name]}
    if untried:
        watcher.begin("Trying", ("bot", "bots"), 0, len(untried))
    jobs = (trials_for(each, settings, secret) for each in untried.values())
    for job, report in dispatch(workers, lambda: next(jobs, None)):
        (name,) = job.programs
        outcomes[name] = tried = outcome_of(untried[name], report)
        keep(tried)
        watcher.advance(1)
    season = Season(settings, secret)
    for entrant in entrants:
        outcome = outcomes[entrant.name]
        assert outcome
        season.enter(entrant, outcome)
    return season


def require_a_table(season: Season) -> None:
    """Raises `ArenaError` if no three of the bots that qualified may meet."""
    qualified, entered = season.qualified, counted(len(season.entries), "bot")
    if season.settings.schedule == "gauntlet":
        if not gauntlet_plan(season.settings, qualified, ()):
            raise ArenaError("A gauntlet needs an entrant and a baseline that both qualify.")
    elif len(qualified) < 3:
        raise ArenaError(f"Only {len(qualified)} of {entered} qualified, and Manni needs three.")
    elif (teams := len(set(sides(qualified).values()))) < 3:
        raise ArenaError(
            f"The bots that qualified are of {counted(teams, 'team')}, and a table needs three, "
            "since teammates never meet. Add a bot, or take one out of its team."
        )


def tell_of_absentees(season: Season, watcher: Watcher, more: str = "") -> None:
    absent = [entry for entry in season.entries.values() if entry.status != "ok"]
    for entry in absent:
        status = "did not start" if entry.status == "did-not-start" else "is disqualified"
        watcher.say(f"{printable(entry.name)} {status}: it {printable(entry.detail).rstrip('.')}.")
        for line in entry.output.strip().splitlines()[-_LAST_LINES:]:
            watcher.say(f"  | {printable(line)[:200]}")
    if absent and more:
        watcher.say(more)
