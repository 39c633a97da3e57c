"""What a reader must know about the ratings and the order, in words that may be published."""

import numpy as np

from arena.standings.intervals import Measure, bot_totals
from arena.standings.pairs import upsets
from arena.store.results import Results
from arena.store.run import Run
from arena.text import counted


def caveats(run: Run, results: Results, rated: Measure) -> list[str]:
    settings, notes = run.settings, []
    if settings.schedule == "adaptive" and len(results.trio) and not run.open_ended:
        places = "The top place is" if settings.settle == 1 else f"The top {settings.settle} places are"
        notes.append(
            f"{places} settled by rating."
            if rated.is_settled(settings.settle)
            else f"{places} not settled yet. A larger `budget` plays on."
        )
    if rated.part_count > 1:
        notes.append(
            f"The field is not connected: no chain of shared tables links its {rated.part_count} parts. "
            "Ratings compare only within a part, and have no intervals."
        )
    if not any(results.baselines) and (pairs := upsets(results, rated.values)):
        lower, higher = (results.names[bot] for bot in pairs[0])
        more = f" So it is for {counted(len(pairs) - 1, 'more pair')}." if pairs[1:] else ""
        notes.append(
            f"The results fit no single scale: {lower} is not rated above {higher}, but clearly outscored it "
            f"where they met.{more} Ratings are an average over this field."
        )
    forfeits = bot_totals(results, results.forfeited.sum(axis=1)).astype(int).tolist()
    if settings.rank_by != "wins" and any(forfeits):
        who = (f"{name} ({count:,})" for name, count in zip(results.names, forfeits, strict=True) if count)
        notes.append(f"In the ranking, a forfeited match counts as taking no tricks: {', '.join(who)}.")
    if np.isnan(results.luck).any():
        notes.append("The ratings still hold the luck of the cards. The next `arena run` takes it out.")
    return notes
