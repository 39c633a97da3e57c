"""Turning templates into pages."""

from math import ceil, floor
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from arena import __version__
from arena.limits import duration, size
from arena.manni.record import Fault
from arena.report import charts, story
from arena.report.folder import bot_page
from arena.standings.intervals import Interval
from arena.text import counted, printable

_NONE = "n/a"


class Pages:
    """Writes pages into a folder. `shared` is what every template may use."""

    def __init__(self, folder: Path, names: list[str], **shared: object) -> None:
        self._folder = folder
        self._templates = Environment(
            loader=PackageLoader("arena.report"),
            autoescape=True,
            undefined=StrictUndefined,
            finalize=_shown,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals.update(shared, version=__version__, page_of={n: bot_page(n) for n in names})
        for function in (_percent, _percents, _signed, _spread, _number, _address):
            self._templates.filters[function.__name__.removeprefix("_")] = function
        self._templates.filters.update(counted=counted, duration=duration, size=size, heat=charts.heat)
        self._templates.filters.update(moment=story.moment, words=story.words)

    def write(self, path: str, template: str = "", **values: object) -> None:
        page = self._templates.get_template(template or path)
        (self._folder / path).parent.mkdir(exist_ok=True)
        text = page.render(values, path=path, root="../" * path.count("/"))
        (self._folder / path).write_text(text + "\n", "utf-8")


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


def _number(value: float | None, places: int = 0) -> str:
    return _NONE if value is None else f"{value:,.{places}f}"


def _address(fault: Fault, match: str) -> str:
    """The viewer's address for the move that the referee made in the bot's place."""
    if fault.ply is None:
        step = f"exchange={story.asked(fault.round, None).index(fault.seat) + 1}"
    else:
        step = f"card={fault.ply + 1}"
    return f"replay.html#match={match}&round={fault.round + 1}&{step}"
