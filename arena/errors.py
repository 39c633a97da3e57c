"""Errors that end a command with a message and no traceback."""


class ArenaError(Exception):
    """A check or the run failed."""

    exit_status = 1


class InputError(ArenaError):
    """The user asked for something that can't be done, and nothing was changed."""

    exit_status = 2
