"""The top of the table in a few lines, for watching a league as it is played."""

from arena.standings.table import compute_standings
from arena.store.run import Run
from arena.text import printable

_SHOWN = 5


def leader_lines(run: Run) -> list[str]:
    standings = compute_standings(run)
    return [
        f"{row.rank:>3}  {row.win_rate:6.1%} won  {row.points_per_round:+z.2f} a round  {printable(row.bot)}"
        for row in (standings.final if standings.final and standings.final.matches else standings).rows[
            :_SHOWN
        ]
        if row.rank and row.win_rate is not None and row.points_per_round is not None
    ]
