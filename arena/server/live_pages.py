"""The report's templates, in the server's frame."""

from pathlib import Path

from arena.config.contest import Contest, written
from arena.model.settings import Settings
from arena.report.pages import Pages
from arena.server.history import moment


def live_pages(settings: Settings, contest: Contest) -> Pages:
    pages = Pages(Path(__file__).with_name("templates"))
    pages.templates.filters.update(written=written, when=moment)
    pages.templates.globals.update(
        frame="live.html",
        settings=settings,
        contest=contest,
        replays="Every match that counts can be watched.",
    )
    return pages
