"""A bot's settings, to and from the messages of `Hello`."""

from collections.abc import Iterable, Mapping
from typing import Any

from arena.protocol import bot_pb2 as pb

_FIELDS = {str: "text", int: "integer", float: "number", bool: "flag"}


def packed_params(params: Iterable[tuple[str, Any]]) -> dict[str, pb.Param]:
    return {name: pb.Param(**{_FIELDS[type(value)]: value}) for name, value in params}


def unpacked_params(params: Mapping[str, pb.Param]) -> dict[str, Any]:
    """In order of name: a map's own order differs from process to process, and a bot's play could too."""
    kinds = {name: params[name].WhichOneof("value") for name in sorted(params)}
    return {name: getattr(params[name], kind) for name, kind in kinds.items() if kind}
