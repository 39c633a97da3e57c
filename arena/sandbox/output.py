"""What a bot prints, kept in bounded memory."""

import threading

_KEPT = 32 << 10
_TAIL = 32 << 10  # room for a dump of Python's stack, whose first lines matter most


class Output:
    """The start and the end of a stream, and a count of what lay between."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._head = bytearray()
        self._end = bytearray()
        self._dropped = 0
        self._recent = b""

    def write(self, chunk: bytes) -> None:
        with self._lock:
            room = _KEPT - len(self._head)
            self._head += chunk[:room]
            self._end += chunk[room:]
            excess = max(0, len(self._end) - _KEPT)
            del self._end[:excess]
            self._dropped += excess
            self._recent = (self._recent + chunk[-_TAIL:])[-_TAIL:]

    def take(self) -> bytes:
        """All that was kept since the last time."""
        with self._lock:
            gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
            taken = bytes(self._head + gap + self._end)
            self._head, self._end, self._dropped = bytearray(), bytearray(), 0
        return taken

    def take_last_words(self) -> str:
        """The last few lines, which usually say why a process ended."""
        with self._lock:
            recent, self._recent = self._recent, b""
        return recent.decode(errors="replace")
