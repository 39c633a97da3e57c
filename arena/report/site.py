"""Writing the whole site."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from arena.manni.chance import SEATINGS
from arena.manni.record import MatchRecord
from arena.report import charts
from arena.report.folder import bot_page, replacing
from arena.report.pages import Pages
from arena.report.profiles import Profile, build_profiles
from arena.report.replays import ReplayWriter
from arena.report.selection import Selection, Wanted, select, stored_group
from arena.standings.crosstable import compute_crosstable
from arena.standings.table import Standings, compute_standings
from arena.store.results import Results, load_results
from arena.store.run import Run

if TYPE_CHECKING:
    from arena.model.watcher import Watcher

_ASSETS = Path(__file__).with_name("assets")
_LEADERS = 32
"""The bots in the first page's heat map and lines. More would not fit a screen."""
_HIGHLIGHTS_LISTED = 10


class Written(NamedTuple):
    standings: Standings
    replays: str
    """Which replays it includes, in a sentence."""


def write_site(run: Run, out: Path, wanted: Wanted, watcher: "Watcher") -> Written:
    with replacing(out) as folder:
        results = load_results(run)
        standings = compute_standings(run, results)
        profiles = build_profiles(run, results)
        selection = select(run, results, profiles, wanted)

        (folder / "assets").mkdir()
        for asset in _ASSETS.iterdir():
            shutil.copyfile(asset, folder / "assets" / asset.name)
        replays = ReplayWriter(folder / "replays", run.settings, results.names)
        watcher.begin("Writing", ("replay", "replays"), 0, len(selection.groups) * len(SEATINGS))
        for group in sorted(selection.groups):
            replays.add(stored_group(run, results, group))
            watcher.advance(len(SEATINGS))
        replays.finish()
        _write_pages(folder, run, results, standings, profiles, selection)
    return Written(standings, selection.statement)


def _write_pages(
    folder: Path,
    run: Run,
    results: Results,
    standings: Standings,
    profiles: dict[str, Profile],
    selection: Selection,
) -> None:

    ranked = [row for row in standings.rows if row.rank is not None]
    crosstable = compute_crosstable(results, standings)
    pages = Pages(
        folder, results.names, settings=run.settings, standings=standings, ranked=ranked, selection=selection
    )
    pages.write(
        "index.html",
        progress=run.progress,
        intervals=charts.intervals(standings, ranked),
        close_runs=charts.close_runs(ranked),
        trend=charts.trend(results, crosstable.bots[:_LEADERS]),
        crosstable=crosstable,
        leaders=_LEADERS,
    )
    if len(ranked) > _LEADERS:
        pages.write("head-to-head.html", crosstable=crosstable)
    for page in ("matches.html", "replay.html", "deal.html"):
        pages.write(page)

    def listed(matches: list[tuple[int, int]]) -> list[tuple[MatchRecord, bool]]:
        return [
            (stored_group(run, results, group)[seating], group in selection.groups)
            for group, seating in matches[:_HIGHLIGHTS_LISTED]
        ]

    above = dict(zip(crosstable.bots, crosstable.above, strict=True))
    entries = {entry.name: entry for entry in run.entries}
    for row in standings.rows:
        entry = entries[row.bot]
        best, worst = selection.highlights.get(row.bot, ([], []))
        pages.write(
            bot_page(row.bot),
            "bot.html",
            row=row,
            detail=entry.detail,
            trial_faults=[fault._replace(output="") for trial in entry.trials for fault in trial.faults],
            profile=profiles.get(row.bot),
            usage=run.usage[row.bot],
            above=above.get(row.bot),
            best=listed(best),
            worst=listed(worst),
        )
