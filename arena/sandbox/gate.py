"""The supervisor's end of seccomp's user notification: calls that wait for a yes or a no."""

import errno
import fcntl
import struct
from collections.abc import Callable
from contextlib import suppress

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST = struct.Struct("=QIIiIQ6Q")
_RESPONSE = struct.Struct("=QqiI")
_CONTINUE = 1


def answer(listener: int, allows: Callable[[int, list[int]], bool]) -> None:
    """Judge one waiting call by its number and arguments. Those are registers, so they can't change."""
    request = bytearray(_REQUEST.size)
    with suppress(FileNotFoundError):  # the caller was interrupted or killed meanwhile
        fcntl.ioctl(listener, _RECEIVE, request)
        ticket, _, _, number, _, _, *arguments = _REQUEST.unpack(request)
        error, flags = (0, _CONTINUE) if allows(number, arguments) else (-errno.EPERM, 0)
        fcntl.ioctl(listener, _SEND, bytearray(_RESPONSE.pack(ticket, 0, error, flags)))
