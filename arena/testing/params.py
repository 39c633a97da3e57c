"""Giving a bot settings in a test, as `params` in a league file does."""

from collections.abc import Callable
from functools import partial
from types import MappingProxyType

from arena.sdk import Bot, Card, View
from arena.sdk.view import ParamValues, under_params


def checked_params(params: ParamValues) -> ParamValues:
    """As a bot would receive them: read-only, in order of name, and of the protocol's four types."""
    plain = {}
    for name in sorted(params):
        value = params[name]
        plain[name] = value.item() if hasattr(value, "item") else value  # NumPy's scalars, from a sweep
        if not isinstance(plain[name], str | int | float):
            raise TypeError(f"The param {name!r} must be text, a number, True or False, not {value!r}.")
    return MappingProxyType(plain)


def check_bot(bot: object) -> None:
    if isinstance(bot, Bot):
        name = type(bot).__name__
        raise TypeError(f"Each match makes its own instances: pass {name}, not {name}().")
    if not callable(bot):
        raise TypeError(f"{bot!r} is not a bot's class. For a sample, pass sample_bot(NAME).")


class Configured(Bot):
    """A bot whose views hold the given params."""

    def __init__(self, make_bot: Callable[[], Bot], params: ParamValues) -> None:
        self.bot = make_bot()
        self.params = params

    def exchange(self, view: View) -> bool:
        return self.bot.exchange(under_params(view, self.params))

    def play(self, view: View) -> Card:
        return self.bot.play(under_params(view, self.params))


def with_params(bot: Callable[[], Bot], /, **params: str | float) -> Callable[[], Bot]:
    """A stand-in for the bot's class, whose instances find these settings in `view.params`."""
    check_bot(bot)
    return partial(Configured, bot, checked_params(params))
