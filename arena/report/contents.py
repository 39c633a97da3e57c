"""What the standings and the bots' pages hold. The static site and the server both fill theirs from here."""

from collections.abc import Container
from itertools import pairwise

from arena.manni.record import MatchRecord
from arena.report import charts
from arena.report.profiles import Profile
from arena.report.selection import Highlights, stored_group
from arena.standings.crosstable import compute_crosstable
from arena.standings.public import absence, trial_faults
from arena.standings.table import Row, Standings
from arena.store.results import Results
from arena.store.run import Run

LEADERS = 32
"""The bots in the first page's heat map and lines. More would not fit a screen."""
_HIGHLIGHTS_LISTED = 10


class Contents:
    """Each method gives a template's values. None of them is private."""

    def __init__(self, run: Run, results: Results, standings: Standings) -> None:
        self.results = results
        self.standings = standings
        self.rows = {row.bot: row for row in standings.rows}
        self._settings = run.settings
        self._progress = run.progress
        self._usage = run.usage
        self._entries = {entry.name: entry for entry in run.entries}
        self._ranked = [row for row in standings.rows if row.rank is not None]
        self._crosstable = compute_crosstable(results, standings)
        self._close = _too_close(self._ranked)

    def shared(self) -> dict[str, object]:
        return {
            "settings": self._settings,
            "standings": self.standings,
            "ranked": self._ranked,
            "close": self._close,
            "crosstable": self._crosstable,
        }

    def front(self) -> dict[str, object]:
        return self.shared() | {
            "progress": self._progress,
            "intervals": charts.intervals(self.standings, self._ranked),
            "close_runs": charts.close_runs(self._ranked),
            "trend": charts.trend(self.results, self._crosstable.bots[:LEADERS]),
            "leaders": LEADERS,
        }

    def bot(
        self, run: Run, name: str, profile: Profile | None, highlights: Highlights, included: Container[int]
    ) -> dict[str, object]:
        """`included` holds the groups that have a replay."""

        def listed(matches: list[tuple[int, int]]) -> list[tuple[MatchRecord, bool]]:
            return [
                (stored_group(run, self.results, group)[seating], group in included)
                for group, seating in matches[:_HIGHLIGHTS_LISTED]
            ]

        bots, entry = self._crosstable.bots, self._entries[name]
        return self.shared() | {
            "row": self.rows[name],
            "absence": absence(entry),
            "trial_faults": trial_faults(entry),
            "profile": profile,
            "included": included,
            "usage": self._usage[name],
            "above": self._crosstable.above[bots.index(name)] if name in bots else None,
            "best": listed(highlights.best),
            "worst": listed(highlights.worst),
        }


def _too_close(ranked: list[Row]) -> dict[str, list[Row]]:
    """By bot: its neighbours in the standings that it can't be told apart from."""
    close: dict[str, list[Row]] = {row.bot: [] for row in ranked}
    for upper, lower in pairwise(ranked):
        if upper.apart_from_next is False:
            close[upper.bot].append(lower)
            close[lower.bot].append(upper)
    return close
