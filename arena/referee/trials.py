"""A bot's trial matches against random play, which count for nothing."""

from contextlib import suppress
from random import Random

from arena.manni.chance import match_key
from arena.manni.record import MatchRecord
from arena.manni.rules import SEATS
from arena.referee.blame import HostFault
from arena.referee.client import BotClient
from arena.referee.failure import BotFailure
from arena.referee.jobs import TOLERATED, Fixture, JobReport, Trials
from arena.referee.player import Player
from arena.referee.referee_table import RefereeTable
from arena.referee.shift import report_of
from arena.sandbox.supervisor import Supervisor

_ROUNDS = 2


def play_trials(trials: Trials, supervisor: Supervisor) -> JobReport:
    """The report's records are the trials in which the bot faulted. Each ends at its first fault."""
    ((name, program),) = trials.programs.items()
    faulted: list[MatchRecord] = []
    no_start = None
    with BotClient(supervisor, program, trials.rules, trials.limits) as client, suppress(HostFault):
        try:
            client.start()
        except BotFailure as failure:
            no_start = failure.detail, failure.output
        else:
            player = Player(client, trials.limits)
            for number in range(len(trials.keys)):
                record = _play(trials, number, name, player)
                faulted += [record] if record.faults else []
                if len(faulted) > TOLERATED:
                    break
    keys = [match_key(key, number, seat) for number, key in enumerate(trials.keys) for seat in SEATS]
    report = report_of({name: client}, [] if client.host_fault else faulted, dict.fromkeys(keys, "trial"))
    report.is_last, report.no_start = True, no_start
    return report


def _play(trials: Trials, number: int, name: str, player: Player) -> MatchRecord:
    key, rules = trials.keys[number], trials.rules
    fixture = Fixture(key, (name, f"{name}'s opponent 1", f"{name}'s opponent 2"), number, number)
    table = RefereeTable(fixture, rules._replace(max_rounds=min(_ROUNDS, rules.max_rounds)), max_faults=1)
    seat, rng = table.seats.index(name), Random(key)
    while not table.match.is_over:
        now = table.match.round
        if now.turn == seat:
            player.ask([table])
        else:
            table.take(rng.random() < 0.3 if now.asking else now.legal[int(rng.random() * len(now.legal))])
    player.forget(table, seat)
    return table.record()
