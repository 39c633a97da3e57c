"""The JSON columns of the database."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from arena.limits import BuildLimits, Limits
from arena.manni.record import Fault, MatchRecord
from arena.manni.rules import Rules
from arena.model.entry import Entry
from arena.model.settings import Final, InstallLimits, Settings


def dump_settings(settings: Settings) -> str:
    return json.dumps(asdict(settings) | {"rules": settings.rules._asdict()})


def load_settings(text: str) -> Settings:
    stored = json.loads(text)
    stored["grading"] = tuple(map(tuple, stored.get("grading", ())))
    stored["builds"] = stored.get("builds") and BuildLimits(**stored["builds"])
    stored["install"] = InstallLimits(**stored.get("install", {}))
    if isinstance(allowed := stored.get("requirements"), list):
        stored["requirements"] = tuple(allowed)
    limits = Limits(**{"counts_sleep": False} | stored["limits"])
    final = stored.get("final") and Final(**stored["final"])
    return Settings(**stored | {"rules": Rules(**stored["rules"]), "limits": limits, "final": final})


ENTRY_COLUMNS = (
    "name, version, status, detail, output, trials, team, baseline, digest, params, packages, entered"
)


def dump_entry(entry: Entry) -> dict[str, object]:
    """By column."""
    return vars(entry) | {
        "trials": _dump_trials(entry.trials),
        "params": json.dumps(entry.params),
        "packages": json.dumps(entry.packages),
    }


def load_entry(row: Sequence[Any]) -> Entry:
    """From the values of `ENTRY_COLUMNS`."""
    stored = dict(zip(ENTRY_COLUMNS.split(", "), row, strict=True))
    stored["trials"] = _load_trials(stored["trials"])
    stored["params"] = tuple(map(tuple, json.loads(stored["params"])))
    stored["packages"] = tuple(json.loads(stored["packages"]))
    return Entry(**stored)


def dump_faults(faults: tuple[Fault, ...]) -> str:
    return json.dumps(faults) if faults else "[]"


def load_faults(text: str) -> tuple[Fault, ...]:
    return () if text == "[]" else tuple(Fault(*fault) for fault in json.loads(text))


def _dump_trials(trials: Iterable[MatchRecord]) -> str:
    return json.dumps([asdict(trial) | {"packed_rounds": trial.packed_rounds.hex()} for trial in trials])


def _load_trials(text: str) -> tuple[MatchRecord, ...]:
    trials = []
    for stored in json.loads(text):
        stored |= {name: tuple(stored[name]) for name in ("seats", "scores", "winners", "forfeits")}
        stored["packed_rounds"] = bytes.fromhex(stored["packed_rounds"])
        stored["faults"] = tuple(Fault(*fault) for fault in stored["faults"])
        trials.append(MatchRecord(**stored))
    return tuple(trials)
