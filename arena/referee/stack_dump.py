"""Where a Python bot was when its time ran out, from the dump that `faulthandler` printed."""

import os
import re
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path

_START = "Fatal Python error: Aborted\n"
_FRAME = re.compile(r'^  File "(.*)", line (\d{1,7}) in (.*)$', re.MULTILINE)
_SERVING = re.compile(
    r"/arena/(sdk/server|sdk/transport|sandbox/fork_server_main)\.py$|^<string>$|^<frozen (importlib|runpy)"
)
_ESCAPE = re.compile(r"\\x[0-9a-f]{2}|\\u[0-9a-f]{4}")
_MOST_THREADS, _MOST_FRAMES, _LONGEST_SOURCE = 3, 12, 1 << 20


def as_traceback(output: str, folder: Path) -> str:
    """`output`, with the dump at its end rewritten as a traceback of the bot whose copy is `folder`."""
    before, found, dump = output.rpartition(_START)
    if not found:
        return output
    threads = [_FRAME.findall(_ESCAPE.sub(_unescaped, thread)) for thread in dump.split("\n\n")]
    own = [frames for frames in threads if any(file.startswith(f"{folder}/") for file, _, _ in frames)]
    lines = []
    for number, frames in enumerate((own or [frames for frames in threads if frames])[-_MOST_THREADS:]):
        who = "Another of its threads" if number else "When its time ran out, it"
        lines.append(f"{who} was here (most recent call last):")
        distinct = [frame for frame, _ in groupby(frames) if not _SERVING.search(frame[0])]
        for file, line, function in reversed(distinct[:_MOST_FRAMES]):
            lines.append(f'  File "{file}", line {line}, in {function}')
            lines += filter(str.strip, [f"    {_source(file, int(line), folder)}"])
    return before + "\n".join(lines)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[0][2:], 16)).encode(errors="replace").decode()


def _source(file: str, line: int, folder: Path) -> str:
    """The bot could have forged the dump, so only its own files are opened."""
    with suppress(OSError, ValueError):
        path = Path(os.path.realpath(file))
        if path.is_relative_to(folder) and path.stat().st_size < _LONGEST_SOURCE:
            with path.open(encoding="utf-8", errors="replace") as source:
                return next(islice(source, line - 1, None), "").strip()[:200]
    return ""
