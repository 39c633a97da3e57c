"""Who plays a group, and which groups a schedule asks for."""

from typing import NamedTuple, TypeAlias

Trio = tuple[str, str, str]
"""Three names in order."""

Plan: TypeAlias = dict[Trio, int]
"""How many groups each trio plays in one stage. They are its repeats from 0 up."""


class Wave(NamedTuple):
    """Groups that a schedule chose by what had happened so far. They are stored, and never chosen again."""

    kind: str
    """Why they were asked for. Only the schedule reads it."""
    asks: tuple[tuple[Trio, int], ...]
    """In order of need: a trio, and the number of groups that it is to have played in all."""


def trio_of(*names: str) -> Trio:
    first, second, third = sorted(names)
    return first, second, third
