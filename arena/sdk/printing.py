"""Opens each line that a bot prints with the tag of the decision that it is making."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from arena.protocol.tags import tag
from arena.sdk.view import View


class Tagger:
    __slots__ = ("_open_line", "view")

    def __init__(self) -> None:
        self.view: View | None = None
        self._open_line: str | None = None  # the tag of a line that has not ended

    def install(self) -> None:
        # Only the method changes, not the stream: `logging` may already hold that.
        for stream in {sys.stdout, sys.stderr}:
            with suppress(AttributeError):  # the bot has put something of its own there
                stream.write = partial(self._write, stream.write)  # type: ignore[method-assign]

    def _write(self, write: Callable[[str], int], text: str) -> int:
        if not text or not isinstance(text, str):
            return write(text)
        opening = ""
        if view := self.view:
            opening = tag(view.match_key, view.round, None if view.in_exchange else len(view.plays))
        head = "" if self._open_line == opening else opening if self._open_line is None else f"\n{opening}"
        self._open_line = None if text[-1] == "\n" else opening
        write(head + text[:-1].replace("\n", f"\n{opening}") + text[-1])
        return len(text)
