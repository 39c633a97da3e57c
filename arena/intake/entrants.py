"""Everyone in a league: the listed bots, and the entries of its submissions folder."""

import logging
import os
from pathlib import Path

from arena.config.bot_paths import SUFFIXES, name_of
from arena.config.league_file import MAX_BOTS, League
from arena.config.names import MAX_NAME, checked_name
from arena.errors import InputError
from arena.intake.contents import is_litter
from arena.intake.snapshot import UnusableBot, snapshot
from arena.model.entrant import Entrant
from arena.model.program import Program
from arena.text import counted, folded
from arena.typed.spelling import missing, shown

_log = logging.getLogger(__name__)


def gather(league: League, into: Path) -> list[Entrant]:
    """Copy every bot into `into`: the listed ones in their order, then the submissions by name."""
    entries = _submissions(league)
    field = [(bot.name, bot.source) for bot in league.bots] + [(name_of(path.name), path) for path in entries]
    _check_field(league, field)
    private = _holders(league, field)
    entrants, mistakes = [], []
    for bot in league.bots:
        try:
            entrants.append(Entrant(bot.name, bot.source, _copy(bot.source, private, into)))
        except UnusableBot as error:
            mistakes.append(f"{shown(league.path)}:{bot.line}: {error}")
    if mistakes:
        raise InputError("\n".join(mistakes))
    for name, source in field[len(league.bots) :]:
        try:
            if source.is_symlink():  # whoever made it could enter any file of the host's, or a rival's bot
                raise UnusableBot(source, "it is a link that points outside the bot. Hand in the bot itself.")
            entrants.append(Entrant(name, source, _copy(source, private, into)))
        except UnusableBot as error:
            entrants.append(Entrant(name, source, None, error.reason.replace("\n", " ")))
    return entrants


def find_entry(submissions: Path, name: str) -> Path | None:
    """The entry that already has this name, whatever its form or letter case."""
    entries = _visible(submissions) if os.path.exists(submissions) else []
    return next(
        (path for path in entries if _is_entry(path) and folded(name_of(path.name)) == folded(name)), None
    )


def _visible(folder: Path) -> list[Path]:
    try:
        names = os.listdir(folder)
    except OSError as error:
        raise InputError(f"The submissions folder {shown(folder)} can't be read: {error.strerror}.") from None
    kept = (name for name in names if not name.startswith(".") and not is_litter(name))
    return [folder / name for name in sorted(kept, key=lambda name: (name_of(name), name))]


def _is_entry(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES or os.path.isdir(path)


def _submissions(league: League) -> list[Path]:
    if league.submissions is None:
        return []
    if not os.path.exists(league.submissions):
        raise InputError(f"{shown(league.path)}: the submissions folder {missing(league.submissions)}")
    paths = _visible(league.submissions)
    if others := [path.name for path in paths if not _is_entry(path)]:
        _log.warning(
            "Passed over %s in %s, since only folders, .zip and .py files are bots: %s",
            counted(len(others), "file"),
            shown(league.submissions),
            ", ".join(map(shown, others[:20])) + ", ..." * (len(others) > 20),
        )
    return list(filter(_is_entry, paths))


def _check_field(league: League, field: list[tuple[str, Path]]) -> None:
    where = shown(league.path)
    if len(field) > MAX_BOTS:
        raise InputError(
            f"{where}: there are {len(field):,} bots, and the limit is {MAX_BOTS:,}. Split the league."
        )
    if len(field) < 3:
        raise InputError(
            f"{where}: the league has {counted(len(field), 'bot')}, but Manni needs at least three. "
            "Add more under bots, such as sample:greedy."
        )
    places = [f"line {bot.line}" for bot in league.bots] + [
        shown(path) for _, path in field[len(league.bots) :]
    ]
    taken: dict[str, str] = {}
    clashes = []
    for (name, _), place in zip(field, places, strict=True):
        first = taken.setdefault(folded(name), place)
        if first != place:
            clashes.append(
                f"{where}: two bots are called {shown(name)}: {first} and {place}. Rename or remove one."
            )
    if clashes:
        raise InputError("\n".join(clashes))


def _holders(league: League, field: list[tuple[str, Path]]) -> dict[Path, str]:
    """The folders that can't be a bot, since its copy would show it the seed or a rival's code."""
    private = [
        (source, f"another bot, {shown(name)}") for name, source in field if not _is_linked(league, source)
    ]
    private.append((league.path, "the league file"))
    return {folder: what for path, what in private for folder in Path(os.path.realpath(path)).parents}


def _is_linked(league: League, source: Path) -> bool:
    """A submission that is a link is refused, and must not take down the rival that it points into."""
    return source.parent == league.submissions and source.is_symlink()


def _copy(source: Path, holders: dict[Path, str], into: Path) -> Program:
    if held := holders.get(Path(os.path.realpath(source))):
        raise UnusableBot(
            source, f"its folder holds {held}, which it must not see. Give it a folder of its own."
        )
    return snapshot(source, into)


def checked_entry_name(typed: str) -> str:
    """A name that can also be that of a file or folder in `submissions`, and be read back from it."""
    name = checked_name(typed)
    if "/" in name or "\\" in name or name.startswith(".") or is_litter(name) or name_of(name) != name:
        raise InputError(
            f"{shown(name)} can't be the name of a submission. Choose one that has no slash, "
            "does not start with a dot or two underscores, and does not end in .py or .zip."
        )
    if len(f"{name}.zip".encode()) > MAX_NAME:
        raise InputError(f"the name {shown(name)} is too long for a file. Shorten it.")
    return name
