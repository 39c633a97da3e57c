"""The supervisor's end of seccomp's user notification: calls that wait for its answer."""

import fcntl
import struct
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST = struct.Struct("=QIIiIQ6Q")
_RESPONSE = struct.Struct("=QqiI")
_CONTINUE = 1


class Call(NamedTuple):
    thread: int
    number: int
    arguments: list[int]
    """Registers, so they can't change. What they point at can."""


def answer(listener: int, judge: Callable[[Call], int | None]) -> None:
    """`judge` gives the errno that one waiting call returns, 0 for success, or `None` to let it go on."""
    request = bytearray(_REQUEST.size)
    with suppress(FileNotFoundError):  # the caller was interrupted or killed meanwhile
        fcntl.ioctl(listener, _RECEIVE, request)
        ticket, thread, _, number, _, _, *arguments = _REQUEST.unpack(request)
        verdict = judge(Call(thread, number, arguments))
        error, flags = (0, _CONTINUE) if verdict is None else (-verdict, 0)
        fcntl.ioctl(listener, _SEND, bytearray(_RESPONSE.pack(ticket, 0, error, flags)))
