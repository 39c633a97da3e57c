"""Names cut to fit a terminal's column, so that they can still be told apart."""

from collections import Counter
from collections.abc import Iterable

from wcwidth import wcswidth, wcwidth

from arena.text import printable

_WIDEST = 18


def shortened(names: Iterable[str]) -> dict[str, str]:
    """A long name loses its middle. Any that would then look alike are numbered, in order of name."""
    short = {name: _cut(printable(name), _WIDEST) for name in names}
    uses = Counter(short.values())
    for number, name in enumerate(sorted(name for name in short if uses[short[name]] > 1), 1):
        mark = f" ({number})"
        short[name] = _cut(printable(name), _WIDEST - len(mark)) + mark
    return short


def _cut(text: str, width: int) -> str:
    if wcswidth(text) <= width:
        return text
    start = _first(text, (width - 1) // 2)
    return f"{start}…{_first(text[::-1], width // 2)[::-1]}"


def _first(text: str, width: int) -> str:
    for count, character in enumerate(text):
        if (width := width - wcwidth(character)) < 0:
            return text[:count]
    return text
