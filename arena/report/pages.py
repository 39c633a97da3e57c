"""Turning templates into pages. No page holds a script or a style of its own, so a strict policy fits all."""

from math import ceil, floor
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from arena import __version__
from arena.limits import duration, size
from arena.manni.record import Fault
from arena.report import charts, story
from arena.report.folder import bot_page
from arena.standings.intervals import Interval
from arena.standings.public import FAULT_WORDS
from arena.text import counted, printable

ASSETS = Path(__file__).with_name("assets")
_NONE = "n/a"


class Pages:
    """The report's templates, and those of `more` folders, which come first."""

    def __init__(self, *more: Path) -> None:
        self.templates = Environment(
            loader=FileSystemLoader([*more, Path(__file__).with_name("templates")]),
            autoescape=True,
            undefined=StrictUndefined,
            finalize=_shown,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.templates.globals.update(version=__version__, fault_words=FAULT_WORDS)
        filters = self.templates.filters
        for function in (_percent, _percents, _signed, _spread, _between, _ranks, _number, _address):
            filters[function.__name__.removeprefix("_")] = function
        filters.update(counted=counted, duration=duration, size=size, heat=charts.heat, page=bot_page)
        filters.update(moment=story.moment, words=story.words, printable=printable)

    def render(self, path: str, template: str = "", /, **values: object) -> str:
        page = self.templates.get_template(template or path)
        return page.render({"path": path, "root": "../" * path.count("/")} | values) + "\n"


def _shown(value: object) -> object:
    """Escaping stops markup, but not the characters that reverse or hide text."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _percent(share: float | None, places: int = 1) -> str:
    return _NONE if share is None else f"{share:.{places}%}"


def _percents(span: Interval | None) -> str:
    """Rounded outward, as in `arena standings`."""
    return _NONE if span is None else f"{floor(100 * span[0])}\N{EN DASH}{ceil(100 * span[1])}%"


def _signed(value: float | None, places: int = 2) -> str:
    return _NONE if value is None else f"{value:+z.{places}f}".replace("-", "\N{MINUS SIGN}")


def _spread(span: Interval | None) -> str:
    return _NONE if span is None else f"±{ceil(50 * (span[1] - span[0])) / 100:.2f}"


def _between(span: Interval | None) -> str:
    if span is None:
        return _NONE
    return f"{_signed(floor(100 * span[0]) / 100)} to {_signed(ceil(100 * span[1]) / 100)}"


def _ranks(span: tuple[int, int]) -> str:
    return "\N{EN DASH}".join(map(str, dict.fromkeys(span)))


def _number(value: float | None, places: int = 0) -> str:
    return _NONE if value is None else f"{value:,.{places}f}"


def _address(fault: Fault, match: str) -> str:
    """The viewer's address for the move that the referee made in the bot's place."""
    if fault.ply is None:
        step = f"exchange={story.asked(fault.round, None).index(fault.seat) + 1}"
    else:
        step = f"card={fault.ply + 1}"
    return f"replay.html#match={match}&round={fault.round + 1}&{step}"
