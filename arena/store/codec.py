"""The JSON columns of the database."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from arena.limits import Limits
from arena.manni.record import Fault, MatchRecord
from arena.manni.rules import Rules
from arena.model.settings import Settings


def dump_settings(settings: Settings) -> str:
    return json.dumps(asdict(settings) | {"rules": settings.rules._asdict()})


def load_settings(text: str) -> Settings:
    stored = json.loads(text)
    limits = Limits(**{"counts_sleep": False} | stored["limits"])
    return Settings(**stored | {"rules": Rules(**stored["rules"]), "limits": limits})


def dump_faults(faults: tuple[Fault, ...]) -> str:
    return json.dumps(faults) if faults else "[]"


def load_faults(text: str) -> tuple[Fault, ...]:
    return () if text == "[]" else tuple(Fault(*fault) for fault in json.loads(text))


def dump_trials(trials: Iterable[MatchRecord]) -> str:
    return json.dumps([asdict(trial) | {"packed_rounds": trial.packed_rounds.hex()} for trial in trials])


def load_trials(text: str) -> tuple[MatchRecord, ...]:
    trials = []
    for stored in json.loads(text):
        stored |= {name: tuple(stored[name]) for name in ("seats", "scores", "winners", "forfeits")}
        stored["packed_rounds"] = bytes.fromhex(stored["packed_rounds"])
        stored["faults"] = tuple(Fault(*fault) for fault in stored["faults"])
        trials.append(MatchRecord(**stored))
    return tuple(trials)
