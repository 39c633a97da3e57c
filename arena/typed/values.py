"""Readers of one value. A reader's error goes on from "KEY is VALUE, ", and ends with the mend."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal

from arena import limits
from arena.typed.spelling import bare, suggestion


class BadValue(Exception):
    """Why a value can't be used, and what to write."""


_NUMBER = r"[+-]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:e[+-]?[0-9]{1,2})?"
_GROUPED = r"[+-]?[1-9][0-9]{0,2}([,_ '\u2019])[0-9]{3}(?:\1[0-9]{3})*"
_AMBIGUOUS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"

_MILLISECONDS = {
    **dict.fromkeys(("ms", "msec", "msecs", "millisecond", "milliseconds"), 1),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1000),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60_000),
    **dict.fromkeys(("h", "hr", "hour", "hours"), 3_600_000),
}
_BYTES = {"b": 1, "bytes": 1} | {
    unit: 1 << 10 * power
    for power, prefix in enumerate(("kilo", "mega", "giga", "tera"), 1)
    for unit in (
        prefix[0],
        prefix[0] + "b",
        prefix[0] + "i",
        prefix[0] + "ib",
        prefix + "byte",
        prefix + "bytes",
    )
}
_MOST_BARE_SECONDS = 60
"""A larger number without a unit was more likely meant as milliseconds."""


def count(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        text = _plain(text)
        number = _number(text)
        if number is None or number != int(number):
            raise BadValue(f"which is not a whole number. Write one from {least:,} to {most:,}.")
        if "." in text and re.fullmatch(_AMBIGUOUS, text):
            raise BadValue(f"which can be read in two ways. Write {int(number)} or {int(number * 1000)}.")
        return _within(int(number), least, most, "{:,}".format)

    return read


def decimal(least: int, most: int) -> Callable[[str], float]:
    """A whole number stays an `int`."""

    def read(text: str) -> float:
        text = _plain(text)
        number = _number(text)
        if number is None or not least <= number <= most:
            raise BadValue(f"which is not a number from {least:,} to {most:,}. Write one, with no unit.")
        if re.fullmatch(_AMBIGUOUS, text):
            whole, part = re.split("[.,]", text)
            raise BadValue(f"which can be read in two ways. Write {whole}{part} or {whole}.{part}0.")
        return int(number) if number == int(number) else float(number)

    return read


def seconds(least: float, most: float) -> Callable[[str], float]:
    """Reads a time to the millisecond, which is what bots are told."""

    def read(text: str) -> float:
        number, unit = _amount(text, _MILLISECONDS, "a time. Write it as 500ms, 2s or 1min")
        if unit is None and number > _MOST_BARE_SECONDS:
            raise BadValue(f"which has no unit. Write {number:f}ms or {number:f}s.")
        milliseconds = round(number * (unit or 1000))
        bounds = round(least * 1000), round(most * 1000)
        return _within(milliseconds, *bounds, lambda bound: limits.duration(bound / 1000)) / 1000

    return read


def size(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        number, unit = _amount(text, _BYTES, "a size. Write it as 512MB or 2GB")
        if unit is None and 0 < number < least:
            raise BadValue(f"which has no unit. Write {number:f}MB or {number:f}GB.")
        return _within(round(number * (unit or 1)), least, most, limits.size)

    return read


def switch(text: str) -> bool:
    word = _plain(text)
    if word in ("true", "yes", "y", "on", "1"):
        return True
    if word in ("false", "no", "n", "off", "0"):
        return False
    raise BadValue("which is neither true nor false. Write one of the two.")


def choice(words: Collection[str]) -> Callable[[str], str]:
    def read(text: str) -> str:
        for word in words:
            if bare(word) == bare(text):
                return word
        raise BadValue(f"which is not one of the choices. {suggestion(text, words)}")

    return read


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower().replace("\u2212", "-")


def _number(text: str) -> Decimal | None:
    if re.fullmatch(_GROUPED, text):
        text = re.sub(r"[^0-9+-]", "", text)
    text = text.replace(",", ".")
    return Decimal(text) if re.fullmatch(_NUMBER, text) else None


def _amount(text: str, units: Mapping[str, int], wanted: str) -> tuple[Decimal, int | None]:
    """A number, and the worth of its unit if it has one."""
    text = _plain(text)
    figures = text.rstrip("abcdefghijklmnopqrstuvwxyz")
    figures, unit = figures.strip(), text[len(figures) :]
    number = _number(figures)
    if number is None or (unit and unit not in units):
        raise BadValue(f"which is not {wanted}.")
    if "," in figures and re.fullmatch(_AMBIGUOUS, figures):
        raise BadValue(f"which can be read in two ways. Write {number}{unit} or {number / 1000}{unit}.")
    return number, units.get(unit)


def _within(amount: int, least: int, most: int, written: Callable[[int], str]) -> int:
    if not least <= amount <= most:
        cause = "negative" if amount < 0 else "too small" if amount < least else "too large"
        raise BadValue(f"which is {cause}. Use at least {written(least)} and at most {written(most)}.")
    return amount
