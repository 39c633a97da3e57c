"""The tag that opens a line printed during a decision: `[MATCH_KEY round 2 trick 5] `.

A bot writes it, as only the bot knows which decision of a batch it is working on. The referee then puts
the match's id in place of the key.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_MOMENT = r" round ([0-9]{1,9}) (?:exchange|trick ([0-9]{1,2}))\] ?"
_TAG = re.compile(rf"(?m)^\[(?:trial|(?:match )?[0-9a-f]{{16}}){_MOMENT}")
_KEY = re.compile(rb"(?m)^\[([0-9a-f]{16})(?= round )")


class Printed(NamedTuple):
    round: int
    """From 0."""
    trick: int | None
    """From 0; `None` in the exchange."""
    text: str


def tag(match_key: str, round_number: int, ply: int | None) -> str:
    moment = "exchange" if ply is None else f"trick {ply // 3 + 1}"
    return f"[{match_key} round {round_number + 1} {moment}] "


def untagged(output: str) -> str:
    return _TAG.sub("", output)


def with_match_names(output: bytes, names: Mapping[str, str]) -> bytes:
    """`names` has, by match key, `match ID` or other words for the match."""
    return _KEY.sub(lambda found: b"[" + names.get(key := found[1].decode(), key).encode(), output)


def printed_in(log: str, match: str) -> Iterator[Printed]:
    """The lines of a bot's log that belong to the match with this id."""
    for found in re.finditer(rf"(?m)^\[match {re.escape(match)}{_MOMENT}(.*)", log):
        yield Printed(int(found[1]) - 1, int(found[2]) - 1 if found[2] else None, found[3])
