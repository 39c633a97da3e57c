"""The top of the table in a few lines, for watching a league as it is played."""

from arena.standings.table import compute_standings
from arena.store.run import Run
from arena.text import printable

_SHOWN = 5


def leader_lines(run: Run) -> list[str]:
    standings = compute_standings(run)
    lines = []
    for row in (standings.final if standings.final and standings.final.matches else standings).rows[:_SHOWN]:
        if row.rank:
            points = (
                f"{row.rating:+z.2f} rating"
                if standings.rank_by == "rating"
                else f"{row.points_per_round:+z.2f} a round"
            )
            lines.append(f"{row.rank:>3}  {row.win_rate:6.1%} won  {points}  {printable(row.bot)}")
    return lines
