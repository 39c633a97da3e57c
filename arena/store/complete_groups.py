"""Whole groups: those with all six seatings stored. Only their deals may be shown to entrants."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from arena.manni.chance import SEATINGS
from arena.manni.record import ROUND_BYTES, MatchRecord
from arena.manni.rules import HAND_SIZE, SEATS
from arena.store.results import Integers, Results
from arena.store.run import Run, decoding
from arena.store.schema import CURRENT_MATCHES

_MATCHES_AT_ONCE = 2000


class RoundOutcomes(NamedTuple):
    """The first axis is the round."""

    number: Integers
    taker: Integers
    """The seat that took the manni, or 3 for none."""
    bots: Integers
    """By seat: an index into `Results.names`."""
    tricks: Integers


def round_outcomes(run: Run, results: Results) -> Iterator[RoundOutcomes]:
    """Every round of the groups in `results`, a part at a time so that memory stays flat."""
    groups = zip(results.trio.tolist(), results.repeat.tolist(), strict=True)
    index = {group: number for number, group in enumerate(groups)}
    cursor = run.query(
        f"SELECT m.trio, m.repeat, m.seating, r.packed FROM {CURRENT_MATCHES} "
        "CROSS JOIN rounds r ON r.serial = m.serial WHERE t.id IN (SELECT value FROM json_each(:trios))",
        trios=str(np.unique(results.trio).tolist()),
        stage=results.stage,
    )
    while part := cursor.fetchmany(_MATCHES_AT_ONCE):
        if rows := [(index[row[:2]], *row[2:]) for row in part if row[:2] in index]:
            with decoding("a match's rounds"):
                outcomes = _unpacked(results, *zip(*rows, strict=True))
            yield outcomes


def _unpacked(
    results: Results, groups: tuple[int, ...], seatings: tuple[int, ...], packed: tuple[bytes, ...]
) -> RoundOutcomes:
    counts, extra = np.divmod([len(rounds) for rounds in packed], ROUND_BYTES)
    heads = np.frombuffer(b"".join(packed), np.uint8).reshape(-1, ROUND_BYTES)[:, :4].astype(np.int32)
    taker, tricks = heads[:, 0], heads[:, 1:]
    if extra.any() or (taker > len(SEATS)).any() or (tricks.sum(axis=1) != HAND_SIZE).any():
        raise ValueError("not packed rounds")
    seated = np.take_along_axis(results.bots[list(groups)], np.array(SEATINGS)[list(seatings)], axis=1)
    number = np.arange(len(heads)) - np.repeat(counts.cumsum() - counts, counts)
    return RoundOutcomes(number.astype(np.int32), taker, np.repeat(seated, counts, axis=0), tricks)


def lacks_seatings(run: Run, record: MatchRecord) -> bool:
    """Whether some of the match's group is still to be played. A trial match has no such group."""
    (stored,) = run.query("SELECT count(*) FROM matches WHERE group_id = :id", id=record.group).fetchone()
    return bool(0 < stored < len(SEATINGS))
