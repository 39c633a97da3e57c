"""Keeping workers supplied with jobs."""

from collections.abc import Callable, Iterator

from arena.errors import ArenaError
from arena.workers.pool import Event, Job, Workers

_LOSSES_A_WORKER = 4


def dispatch(workers: Workers, next_job: Callable[[], Job | None]) -> Iterator[Event]:
    """Yield events until no job is going and `next_job` has none. The caller offers a lost job again."""
    going = losses = most_going = 0
    while True:
        while going < max(1, workers.size()) and (job := next_job()):
            workers.submit(job)
            going += 1
        if not going:
            return
        most_going = max(most_going, going)
        for job, report in workers.events(timeout=0.5):
            if report is None:
                losses += 1
            elif report.records or report.is_last:
                losses = 0
            if losses > _LOSSES_A_WORKER * most_going:
                raise ArenaError(
                    "Workers keep dying before they finish a match. If memory is short, try fewer --workers."
                )
            going -= report is None or report.is_last
            yield job, report
