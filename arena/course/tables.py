"""Tables of students, in which every cell stays text."""

from collections.abc import Sequence

from tabulate import tabulate

from arena.standings.markup import comma_separated
from arena.text import printable

_REASON_WIDTH = 60


def as_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [[printable(_worded(cell)) for cell in row] for row in rows]
    titles = [printable(each).capitalize() for each in headings]
    widths = [_REASON_WIDTH if each == "reason" else None for each in headings] if cells else None
    return str(tabulate(cells, titles, disable_numparse=True, maxcolwidths=widths))


def as_csv(rows: Sequence[Sequence[object]]) -> str:
    return comma_separated([list(map(_worded, row)) for row in rows])


def _worded(cell: object) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else f"{cell:.10g}" if isinstance(cell, float) else str(cell)
