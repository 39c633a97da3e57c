"""Why packages can't be had, by whose fault it is."""

from arena.errors import ArenaError


class BadRequirements(ArenaError):
    """The bot's fault. The text may be published, so it names no path or address of the host's."""


class CannotInstall(ArenaError):
    """The host's fault. `reason` completes "The bot ...", and says what to mend."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The bot {reason}.")
        self.reason = reason
