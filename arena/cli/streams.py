"""Standard output and error, made to end every command alike when their reader has gone."""

import io
import os
import signal
import sys
from typing import Any, TextIO

READER_GONE = 128 + signal.SIGPIPE
"""The status that a shell shows for `cat` in the same place."""


def guard_streams() -> None:
    """Typer and Rich each have an answer of their own to a closed pipe, so they must never see one."""
    sys.stdout, sys.stderr = _guarded(sys.stdout), _guarded(sys.stderr)


def _guarded(stream: TextIO | None) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream or open(os.devnull, "w")
    return io.TextIOWrapper(
        io.BufferedWriter(_Descriptor(stream.fileno(), "w", closefd=False)),
        stream.encoding,
        "backslashreplace",
        line_buffering=stream.line_buffering or stream.write_through,
    )


class _Descriptor(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())  # for what is still buffered
            if isinstance(error, BrokenPipeError):
                raise SystemExit(READER_GONE) from None
            raise
