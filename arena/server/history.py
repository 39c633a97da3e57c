"""The ratings as they stood over time."""

import json
import sqlite3
from datetime import UTC, datetime
from typing import TypeAlias

from arena.report.charts import Trend, plotted
from arena.server.database import changing

Sample: TypeAlias = tuple[float, dict[str, float]]
"""A time, and the ratings by bot."""

_LEAST_GAP = 2.0
_GAPS = 60
"""Samples are this fraction of the league's age apart, so their number grows only with its logarithm."""


def record(database: sqlite3.Connection, now: float, ratings: dict[str, float]) -> list[Sample]:
    """Add the present ratings if they are news, and return all. The newest sample is always the present."""
    samples = [
        (when, json.loads(text)) for when, text in database.execute("SELECT * FROM ratings ORDER BY time")
    ]
    ratings = {bot: round(rating, 3) for bot, rating in ratings.items()}
    if not ratings or (samples and (samples[-1][1] == ratings or samples[-1][0] >= now)):
        return samples
    with changing(database):
        if len(samples) > 1 and samples[-1][0] - samples[-2][0] < max(
            _LEAST_GAP, (now - samples[0][0]) / _GAPS
        ):
            database.execute("DELETE FROM ratings WHERE time = ?", samples.pop()[:1])
        database.execute("INSERT INTO ratings VALUES (?, ?)", (now, json.dumps(ratings)))
    return [*samples, (now, ratings)]


def over_time(samples: list[Sample], names: list[str]) -> Trend | None:
    series = {name: [(when, ratings[name]) for when, ratings in samples if name in ratings] for name in names}
    times = [when for line in series.values() for when, _ in line] or [0]
    return plotted(series, (moment(min(times)), moment(max(times))))


def moment(when: float) -> str:
    return f"{datetime.fromtimestamp(when, UTC):%Y-%m-%d %H:%M} UTC"
