"""Playing what is missing of a league, and storing it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from arena.config.league_file import League
from arena.intake.run_copies import adopt_copy
from arena.league import resume_checks
from arena.league.qualifying import TrialOutcome
from arena.league.season import prepare_season, tell_of_absentees
from arena.manni.chance import match_id
from arena.model.entrant import Entrant
from arena.model.watcher import Watcher
from arena.referee.jobs import JobReport, Shift
from arena.store.folder import append_log, holds_run, locked, log_path, move_aside
from arena.store.writer import Writer, create_database, open_writer
from arena.workers.dispatch import dispatch
from arena.workers.pool import Workers
from arena.workers.shift_planner import Planner


def run_league(
    league: League,
    entrants: Sequence[Entrant],
    folder: Path,
    workers: Workers,
    watcher: Watcher,
    *,
    fresh: bool,
) -> None:
    if holds_run(folder) and fresh:
        watcher.say(f"The old run is now {move_aside(folder)}.")
    with locked(folder):
        if not holds_run(folder):
            create_database(
                folder, league.settings, resume_checks.new_secret(league), seeded=league.seed is not None
            )
        with open_writer(folder, sandboxed=workers.sandboxed) as writer:
            if resume_checks.must_start_over(league, writer.read()):
                writer.start_over(
                    league.settings, resume_checks.new_secret(league), seeded=league.seed is not None
                )
            kept = [replace(e, program=adopt_copy(folder, e.program)) if e.program else e for e in entrants]
            run = writer.read()
            if warning := resume_checks.signs_of_another_league(league, entrants, run):
                watcher.say(warning)
            season = prepare_season(
                league.settings,
                run.secret,
                kept,
                run,
                workers,
                watcher,
                partial(_store_verdict, folder, writer),
            )
            writer.set_schedule(season.settings, season.entries, season.trios)
            tell_of_absentees(season, watcher, f"`arena faults {folder}` says more.")
            planner = season.planner(workers)
            if planner.unassigned:
                stored = planner.scheduled - planner.unassigned
                watcher.begin("Playing", ("match", "matches"), stored, planner.scheduled)
            else:
                watcher.say(f"Nothing to play: {folder} has every match.")
            for report in play_schedule(planner, workers):
                writer.add(report.records, report.usage)
                for name, output in report.output.items():
                    append_log(log_path(folder, name, season.programs[name].digest), output)
                watcher.advance(len(report.records))


def play_schedule(planner: Planner, workers: Workers) -> Iterator[JobReport]:
    """Every match is in exactly one report, whichever workers are lost on the way."""
    finished: dict[int, set[str]] = {}
    for shift, report in dispatch(workers, planner.next_shift):
        assert isinstance(shift, Shift)
        if report is None:
            done = finished.pop(id(shift), set())
            planner.give_back(
                [each for each in shift.fixtures if match_id(each.key, each.seating) not in done]
            )
            continue
        finished.setdefault(id(shift), set()).update(record.id for record in report.records)
        planner.learn(report.usage)
        if report.is_last:
            del finished[id(shift)]
            planner.give_back(report.unplayed)
        yield report


def _store_verdict(folder: Path, writer: Writer, verdict: TrialOutcome) -> None:
    entry, usage, output = verdict
    writer.add_trials(entry, usage)
    if output:
        append_log(log_path(folder, entry.name, entry.digest), output)
