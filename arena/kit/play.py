"""A person's match against two bots, under a league's engine, referee and sandbox."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from textwrap import indent

from arena.config.bot_paths import default_name, locate
from arena.errors import ArenaError
from arena.intake.snapshot import snapshot
from arena.kit.commentary import Commentary
from arena.kit.person import ask_card, ask_exchange
from arena.league.preparing import ready
from arena.limits import BuildLimits, Limits
from arena.manni import chance
from arena.manni.rules import SEATS, Rules
from arena.model.settings import Settings
from arena.referee.client import BotClient
from arena.referee.failure import BotFailure
from arena.referee.jobs import Fixture
from arena.referee.player import Player
from arena.referee.referee_table import RefereeTable
from arena.sandbox.supervisor import supervise
from arena.text import folded, printable

_PERSON = "You"


def play(bots: Sequence[str], seat: int, rules: Rules, seed: str | None, *, sandboxed: bool) -> None:
    """The bots take the other two seats, in order. Raises `person.Left` if the person leaves."""
    sources = [locate(bot, Path()) for bot in bots]
    names = _distinct([printable(default_name(bot)) for bot in bots])
    names.insert(seat, _PERSON)
    secret = secrets.token_bytes(16) if seed is None else chance.secret_from_seed(printable(seed))
    limits = Limits()
    fixture = Fixture(chance.derive(secret, "play"), (names[0], names[1], names[2]), repeat=0, seating=0)

    with ExitStack() as stack:
        supervisor = stack.enter_context(supervise(sandboxed=sandboxed))
        programs = [snapshot(source, supervisor.root / "bots") for source in sources]
        players = {}
        for other, program in zip([each for each in SEATS if each != seat], programs, strict=True):
            with _starting(names[other]):
                built = ready(program, Settings("", builds=BuildLimits()), sandboxed=sandboxed)
                client = stack.enter_context(BotClient(supervisor, built, rules, limits))
                client.start()
            players[other] = Player(client, limits)
        _play_out(RefereeTable(fixture, rules, limits.max_faults), seat, players)


def _distinct(names: list[str]) -> list[str]:
    if len({folded(name) for name in (_PERSON, *names)}) == len(SEATS):
        return names
    return [f"{name}#{number}" for number, name in enumerate(names, 1)]


@contextmanager
def _starting(name: str) -> Iterator[None]:
    try:
        yield
    except BotFailure as failure:
        wrote = indent(failure.output.rstrip(), "  | ")
        raise ArenaError(f"{name} did not start: it {failure.detail}.\n{wrote}".rstrip()) from None


def _play_out(table: RefereeTable, seat: int, players: Mapping[int, Player]) -> None:
    commentary = Commentary(table, seat)
    commentary.begin()
    while not table.match.is_over:
        now = table.match.round
        if now.turn == seat:
            commentary.position()
            table.take(ask_exchange() if now.asking else ask_card(now))
        else:
            players[now.turn].ask([table])
        commentary.catch_up()
    commentary.end()
