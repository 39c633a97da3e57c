"""Keeping workers supplied with jobs."""

from collections.abc import Callable, Iterator

from arena.errors import ArenaError
from arena.manni.chance import match_id
from arena.referee.jobs import JobReport, Trials
from arena.text import printable
from arena.workers.pool import Job, Workers
from arena.workers.shift_planner import Planner

_LOSSES_A_WORKER = 4
_SPARE_SLOTS = 3


def dispatch(
    workers: Workers, next_job: Callable[[], Job | None], next_urgent: Callable[[], Job | None] = lambda: None
) -> Iterator[tuple[Job, JobReport]]:
    """Yield reports until no job is going and none is offered. An urgent job needs no free worker.

    A shift whose worker is lost ends with its unfinished matches as `unplayed`. Lost trials begin again.
    """
    finished: dict[int, set[str]] = {}  # by job that is going
    losses = most_going = 0
    while True:
        for source, spare in ((next_urgent, _SPARE_SLOTS), (next_job, 0)):
            while len(finished) < max(1, workers.size()) + spare and (job := source()):
                workers.submit(job)
                finished[id(job)] = set()
        if not finished:
            return
        most_going = max(most_going, len(finished))
        for job, report in workers.events(timeout=0.2):
            if report is None:
                losses += 1
                if losses > _LOSSES_A_WORKER * most_going:
                    raise ArenaError(
                        "Workers keep dying before they finish a match. "
                        "If memory is short, try fewer --workers."
                    )
                if isinstance(job, Trials):
                    workers.submit(job)
                    continue
                done = finished[id(job)]
                left = [each for each in job.fixtures if match_id(each.key, each.seating) not in done]
                report = JobReport(is_last=True, unplayed=left)
            elif report.records or report.is_last:
                losses = 0
            finished[id(job)].update(record.id for record in report.records)
            if report.is_last:
                del finished[id(job)]
            yield job, report


def play_schedule(planner: Planner, workers: Workers) -> Iterator[JobReport]:
    """For play that is not stored. Every match is in exactly one report, whichever workers are lost."""
    for _, report in dispatch(workers, planner.next_shift):
        for name, reason in report.unavailable.items():
            raise ArenaError(printable(f"{name} {reason}"))
        planner.learn(report.usage)
        planner.give_back(report.unplayed)
        yield report
