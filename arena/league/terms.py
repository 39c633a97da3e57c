"""What must hold before a league may be played into a run."""

import secrets
from pathlib import Path

from arena.errors import InputError
from arena.league.config import League
from arena.limits import Limits
from arena.manni.chance import secret_from_seed
from arena.sandbox.grants import require_hidden
from arena.shipped import SAMPLE_BOTS
from arena.store.run import Run


def new_secret(league: League) -> bytes:
    return secrets.token_bytes(16) if league.seed is None else secret_from_seed(league.seed)


def changed_terms(league: League, run: Run) -> list[str]:
    """The settings that differ from those which the run's matches were played under."""
    changes = []
    was, now = run.settings, league.settings
    for key, old, new in zip(was.rules._fields, was.rules, now.rules, strict=True):
        if old != new:
            changes.append(f"rules.{key} was {str(old).lower()} and is now {str(new).lower()}")
    for key in vars(Limits()):
        if getattr(was.limits, key) != getattr(now.limits, key):
            changes.append(
                f"limits.{key} was {was.limits.written()[key]} and is now {now.limits.written()[key]}"
            )
    if league.seed is None:
        changes += ["seed was removed"] * run.seeded
    elif secret_from_seed(league.seed) != run.secret:
        changes.append("seed has changed" if run.seeded else "seed was added")
    return changes


def refusal(league: League, folder: Path, changes: list[str]) -> InputError:
    return InputError(
        f"{league.path} no longer agrees with the matches in {folder}: {'; '.join(changes)}.\n"
        "Change it back, or start again with --fresh, which moves the old run aside."
    )


def require_apart(league: League, folder: Path, *, sandboxed: bool) -> None:
    """Refuse a set-up in which a bot could read the league file, the run or a rival."""
    sources = [bot.source for bot in league.bots if bot.source.parent != SAMPLE_BOTS]
    sources += [league.submissions] if league.submissions else []
    for source in sources:
        if folder.resolve().is_relative_to(source.resolve()):
            raise InputError(
                f"The run {folder} would lie inside {source}, where a bot could read it. "
                "Choose another place with --out."
            )
    if sandboxed:
        require_hidden([league.path, folder, *sources])
