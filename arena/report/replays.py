"""Replays as scripts, which a page may load even from disk. assets/replays.js reads them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from arena.manni.cards import CARDS, by_suit
from arena.manni.record import MatchRecord, RoundRecord
from arena.model.settings import Settings
from arena.report import story
from arena.report.folder import bot_page
from arena.text import printable

_NAMES = {number: str(card) for number, card in CARDS.items()}


class ReplayWriter:
    """Writes a script for each group, and then the catalogue of them all."""

    def __init__(self, folder: Path, settings: Settings, names: Sequence[str]) -> None:
        self._folder = folder
        self._settings = settings
        self._numbers = {name: number for number, name in enumerate(names)}
        self._listed: list[list[object]] = []
        folder.mkdir()

    def add(self, group: Sequence[MatchRecord]) -> None:
        rounds = [record.rounds for record in group]
        replay = {
            "id": group[0].group,
            "deals": [_deal(played) for played in max(rounds, key=len)],
            "matches": [self._match(*each) for each in zip(group, rounds, strict=True)],
        }
        self._write(group[0].group, f"receiveGroup({_script(replay)});")
        for record in group:
            result = self._bots(record), record.scores, record.winners, story.margin(record.scores)
            self._listed.append([record.id, record.group, *result, record.round_count, len(record.faults)])

    def finish(self) -> None:
        catalogue = {
            "league": printable(self._settings.name),
            "target": self._settings.rules.target_score,
            "bots": [{"name": printable(name), "page": bot_page(name)} for name in self._numbers],
            "matches": self._listed,
        }
        self._write("index", f"const CATALOGUE = {_script(catalogue)};")

    def _write(self, stem: str, script: str) -> None:
        (self._folder / f"{stem}.js").write_text(script + "\n", "ascii")

    def _bots(self, record: MatchRecord) -> list[int]:
        return [self._numbers[name] for name in record.seats]

    def _match(self, record: MatchRecord, rounds: list[RoundRecord]) -> dict[str, object]:
        scores = story.running_scores(rounds, self._settings.rules)
        return {
            "id": record.id,
            "bots": self._bots(record),
            "winners": record.winners,
            "forfeits": record.forfeits,
            "outcome": printable(story.outcome(record)),
            "faults": [
                {
                    "seat": fault.seat,
                    "round": fault.round,
                    "ply": fault.ply,
                    "kind": fault.kind,
                    "detail": story.words(fault),
                    "moment": story.moment(fault).capitalize(),
                }
                for fault in record.faults
            ],
            "rounds": [
                [
                    "".join(map(str, story.asked(played.number, played.exchanged_by))),
                    played.exchanged_by,
                    _cards(played.plays),
                    "".join(map(str, story.trick_winners(played))),
                    after,
                ]
                for played, after in zip(rounds, scores, strict=True)
            ],
        }


def _deal(played: RoundRecord) -> dict[str, object]:
    hands, manni = played.deal
    return {
        "dealer": played.dealer,
        "trump": played.trump,
        "hands": [_cards(by_suit(hand)) for hand in hands],
        "manni": _cards(by_suit(manni)),
    }


def _cards(numbers: Iterable[int]) -> str:
    return "".join(map(_NAMES.__getitem__, numbers))


def _script(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
