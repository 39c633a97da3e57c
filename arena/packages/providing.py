"""The one step that the rest of Arena takes: from a bot's folder to its installed packages."""

from pathlib import Path

from arena.model.settings import Settings
from arena.packages.failures import BadRequirements, CannotInstall
from arena.packages.installed import with_their_needs
from arena.packages.installing import install
from arena.packages.requirements_file import read_requirements
from arena.packages.resolving import permitted, require_allowed, resolve


def provide(folder: Path, settings: Settings, stored: tuple[str, ...]) -> tuple[str, ...]:
    """The exact versions, installed. Raises `BadRequirements` or `CannotInstall`.

    `stored` has those that this content has played with, if any. They stay, whatever the index has now.
    """
    wanted = read_requirements(folder)
    allowed = None if isinstance(settings.requirements, bool) else settings.requirements
    if not stored:
        pins = resolve(wanted, allowed, settings.install.time)
        install(pins, settings.install)
        return pins
    try:
        installed = install(stored)
    except (BadRequirements, CannotInstall):
        return stored  # the workers will find that too: the bot keeps its place, and its matches wait
    needed = with_their_needs(permitted(wanted.requirements, allowed), [str(installed)] if installed else [])
    require_allowed(wanted.requirements, allowed, needed)
    return stored
