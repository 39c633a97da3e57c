"""The report's folder. Only what an earlier report wrote is ever replaced or removed."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp
from unicodedata import normalize

from arena.errors import InputError

_MARKER = ".arena-report"
_STAGE = ".arena-unfinished-"
_OURS = re.compile(r"replays/[0-9a-f]{16}\.js|bots/[a-z0-9-]*[0-9a-f]{12}\.html|head-to-head\.html")
"""The files that one report may have and the next may lack."""


@lru_cache(maxsize=4096)
def bot_page(name: str) -> str:
    """A path that is safe on any file system and in any address, and stays the same from report to report."""
    words = re.findall("[a-z0-9]+", normalize("NFKD", name).encode("ascii", "ignore").decode().lower())
    digest = sha256(name.encode(errors="surrogatepass")).hexdigest()[:12]
    return f"bots/{'-'.join([*'-'.join(words)[:40].split(), digest])}.html"


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """Give an empty folder to write in. If all goes well, its files then take the old report's place."""
    _check(out)
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    marker = out / _MARKER
    is_first = not marker.exists()
    if is_first:
        marker.write_text("This folder is a report, so `arena report` may write here again.\n")
    for abandoned in out.glob(f"{_STAGE}*"):
        shutil.rmtree(abandoned)
    stage = Path(mkdtemp(prefix=_STAGE, dir=out))
    try:
        yield stage
        _install(stage, out)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        if is_first and list(out.iterdir()) == [marker]:
            marker.unlink()
            if is_new:
                with suppress(OSError):
                    out.rmdir()


def _check(out: Path) -> None:
    if not (existing := next(path for path in (out, *out.parents) if path.exists())).is_dir():
        raise InputError(f"{existing} is a file. Give --out a new or empty folder.")
    if out.exists() and not (out / _MARKER).is_file() and any(out.iterdir()):
        raise InputError(
            f"{out} holds something other than a report, so it was left alone. "
            "Give --out a new or empty folder."
        )


def _install(stage: Path, out: Path) -> None:
    fresh = {path.relative_to(stage) for path in stage.rglob("*") if path.is_file()}
    for folder in {path.parent for path in fresh}:
        (out / folder).mkdir(exist_ok=True)
    # Pages come last, so that a host that is serving the folder never has a page without its parts.
    for path in sorted(fresh, key=lambda path: path.suffix == ".html"):
        (stage / path).replace(out / path)
    for old in [*out.glob("*"), *out.glob("bots/*"), *out.glob("replays/*")]:
        path = old.relative_to(out)
        if path not in fresh and _OURS.fullmatch(path.as_posix()):
            old.unlink()
