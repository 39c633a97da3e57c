"""Playing two bots against each other on duplicate deals, until it is known which is stronger."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

from arena.errors import ArenaError
from arena.intake.snapshot import snapshot
from arena.league.season import Season, prepare_season
from arena.manni.chance import SEATINGS, group_key, secret_from_seed, trial_key
from arena.manni.record import Fault, MatchRecord
from arena.model.entrant import Entrant
from arena.model.entry import Entry
from arena.model.settings import Settings
from arena.model.watcher import Watcher
from arena.referee.explain import explain_fault
from arena.standings.sequential import ANYTHING, Lead, Verdict
from arena.text import printable, printable_lines
from arena.workers.dispatch import play_schedule
from arena.workers.pool import Workers

ROLES = ("new", "old", "field")
"""The bots play under these names, so their own may be the same."""

_FIRST_WAVE = 16
"""Groups. Each wave starts every bot six times, and this many settle a hopeless or an identical pair."""
_LINE_GROWTH = 1.25


@dataclass
class Comparison:
    """Only the groups up to the verdict count, however many more the workers had finished."""

    verdict: Verdict = "undecided"
    lead: Lead = field(default_factory=Lead)
    faults: Counter[str] = field(default_factory=Counter)
    """By role."""


@dataclass(frozen=True)
class Question:
    sources: Mapping[str, Path]
    """By role."""
    labels: Mapping[str, str]
    """By role: what the user calls each bot."""
    settings: Settings
    """Its `repeats` is the most groups to play."""
    margin: float
    seed: str


def compare(question: Question, workers: Workers, watcher: Watcher) -> Comparison:
    """Raises `ArenaError` if a bot would not qualify for a league."""
    with TemporaryDirectory(prefix="arena-copies-") as copies:
        entrants = [Entrant(role, at, snapshot(at, Path(copies))) for role, at in question.sources.items()]
        secret = secret_from_seed(question.seed)
        season = prepare_season(question.settings, secret, entrants, None, workers, watcher)
        if absent := [entry for entry in season.entries.values() if entry.status != "ok"]:
            raise ArenaError("\n".join(_why_absent(question, season, entry) for entry in absent))
        watcher.begin("Playing up to", ("match", "matches"), 0, question.settings.repeats * len(SEATINGS))
        return _judge(question, season, _groups(season, workers, watcher), watcher)


def figures(lead: Lead) -> str:
    low, high = lead.interval
    span = (
        "too few matches for an interval" if (low, high) == ANYTHING else f"95%: {low:+z.3f} to {high:+z.3f}"
    )
    return f"{lead.difference:+z.3f} points a round ({span})"


def _groups(season: Season, workers: Workers, watcher: Watcher) -> Iterator[list[MatchRecord]]:
    """Whole groups in order of repeat. In order of finishing, short matches would come first."""
    trio = "field", "new", "old"
    stored: dict[int, list[MatchRecord]] = defaultdict(list)
    done = 0
    while done < season.settings.repeats:
        end = min(2 * done + _FIRST_WAVE, season.settings.repeats)
        played = bytearray([(1 << len(SEATINGS)) - 1] * done + [0] * (end - done))
        for report in play_schedule(season.planner(workers, {trio: end}, {trio: played}), workers):
            watcher.advance(len(report.records))
            for record in report.records:
                stored[record.repeat].append(record)
            while len(stored[done]) == len(SEATINGS):
                yield sorted(stored.pop(done), key=lambda record: record.seating)
                done += 1


def _judge(
    question: Question, season: Season, groups: Iterator[list[MatchRecord]], watcher: Watcher
) -> Comparison:
    comparison = Comparison()
    lead, shown = comparison.lead, 0
    trio = season.versions.items()
    for group in groups:
        lead.add(sum(map(_lead_in, group)), sum(record.round_count for record in group))
        for record in group:
            for fault in record.faults:
                role = record.seats[fault.seat]
                if role not in comparison.faults:
                    watcher.say(
                        _explained(question, record, fault, group_key(season.secret, trio, record.repeat))
                    )
                comparison.faults[role] += 1
        comparison.verdict = lead.verdict(question.margin)
        settled = comparison.verdict != "undecided"
        if settled or (lead.interval != ANYTHING and lead.groups >= shown * _LINE_GROWTH):
            watcher.say(f"{lead.matches:>7,} matches: {figures(lead)}")
            shown = lead.groups
        if settled:
            break
    return comparison


def _lead_in(record: MatchRecord) -> int:
    scores = dict(zip(record.seats, record.scores, strict=True))
    return scores["new"] - scores["old"]


def _explained(question: Question, record: MatchRecord, fault: Fault, key: bytes) -> str:
    position = record.position(question.settings.rules, key, fault.round, fault.ply, fault.seat)
    return explain_fault(question.labels[record.seats[fault.seat]], fault, position)


def _why_absent(question: Question, season: Season, entry: Entry) -> str:
    label = printable(question.labels[entry.name])
    if entry.status == "disqualified":
        trial = entry.trials[0]
        key = trial_key(season.secret, entry.name, entry.version, trial.repeat)
        first = _explained(question, trial, trial.faults[0], key)
        return f"{label} faulted in more than half of its trial matches, so it can't be compared.\n{first}"
    output = indent(printable_lines(entry.output.strip()), "  | ")
    return f"{label} did not start: it {printable(entry.detail).rstrip('.')}.\n{output}".rstrip()
