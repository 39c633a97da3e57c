"""The league file."""

import os
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from math import comb
from pathlib import Path
from typing import get_args

from yaml import Node, ScalarNode

from arena.config.bot_paths import name_of
from arena.config.contest import UPLOAD_KEYS, Contest, read_contest
from arena.config.grading import read_grading
from arena.config.listed_bots import KEYS, MAX_BOTS, BotLists, ListedBot, twin_of
from arena.config.names import MAX_NAME
from arena.config.requirements import read_allowed
from arena.errors import InputError
from arena.limits import MB, BuildLimits, Limits
from arena.manni.chance import SEATINGS
from arena.manni.rules import Rules
from arena.model.settings import MAX_MATCHES, Final, InstallLimits, RankBy, Schedule, Settings
from arena.typed import values
from arena.typed.document import Document, Readers, is_empty
from arena.typed.spelling import shown, typed_path
from arena.typed.syntax import verbatim


@dataclass(frozen=True)
class League:
    path: Path
    settings: Settings
    seed: str | None
    submissions: Path | None
    """The folder need not exist yet."""
    bots: tuple[ListedBot, ...]
    baselines: tuple[ListedBot, ...] = ()
    contest: Contest = Contest()  # noqa: RUF009 (it is frozen)

    @property
    def listed_names(self) -> list[str]:
        """Those that no submission may have."""
        return [bot.name for bot in (*self.bots, *self.baselines)] + [twin_of(b.name) for b in self.baselines]


def _title(text: str) -> str:
    if len(text) > MAX_NAME:
        raise values.BadValue(f"which is longer than {MAX_NAME} characters. Shorten it.")
    return _text(text)


def _text(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


_SETTINGS: Readers = {
    "name": _title,
    "repeats": values.count(1, 1_000_000),
    "schedule": values.choice(get_args(Schedule)),
    "rank_by": values.choice(get_args(RankBy)),
    "budget": values.count(len(SEATINGS), MAX_MATCHES),
    "settle": values.count(1, MAX_BOTS),
}
_FINAL: Readers = {"top": values.count(3, MAX_BOTS), "repeats": _SETTINGS["repeats"]}
_ONLY_FOR = {"baselines": "gauntlet", "grading": "gauntlet", "budget": "adaptive", "settle": "adaptive"}
_RULES: Readers = {
    "target_score": values.count(1, 10_000),
    "negative_scores": values.switch,
    "max_rounds": values.count(1, 10_000),
}
_LIMITS: Readers = {
    "move_time": values.seconds(0.001, 7200),
    "start_time": values.seconds(0.001, 7200),
    "memory": values.size(MB, 1024 * 1024 * MB),
    "processes": values.count(1, 1024),
    "max_faults": values.count(1, 1_000_000),
}
_BUILDS: Readers = {"time": values.seconds(1, 7200), "memory": _LIMITS["memory"]}
_INSTALL: Readers = {"time": _BUILDS["time"], "size": _LIMITS["memory"]}
_SECTIONS = {
    "": (
        *_SETTINGS,
        "seed",
        "rules",
        "limits",
        "final",
        "builds",
        "requirements",
        "install",
        "grading",
        "submissions",
        "opens",
        "closes",
        "uploads",
        *KEYS,
    ),
    "uploads": tuple(UPLOAD_KEYS),
    "rules": tuple(_RULES),
    "limits": tuple(_LIMITS),
    "final": tuple(_FINAL),
    "install": tuple(_INSTALL),
    "builds": tuple(_BUILDS),
    **KEYS,
}


def load_league(path: Path, *, served: bool = False, needs_bots: bool = True) -> League:
    """Read a league file. An InputError tells every mistake in it. A served league's defaults differ."""
    if os.path.isdir(path):
        example = path / "league.yaml" if os.path.exists(path / "league.yaml") else Path("league.yaml")
        raise InputError(f"{shown(path)} is a folder. Give a league file, such as {shown(example)}.")
    document = Document(path, str(path), _SECTIONS)
    top = document.section(document.root)
    given = document.values(top, _SETTINGS)
    given.setdefault("name", name_of(path.stem))
    given.setdefault("schedule", "adaptive" if served else "round-robin")
    given.setdefault("rank_by", "rating" if served or given["schedule"] == "adaptive" else "wins")
    if document.faultless:
        _check_schedule(document, top, given["schedule"])
    settings = Settings(
        **given,
        requirements=read_allowed(document, top.get("requirements")),
        install=InstallLimits(
            **document.values(document.section(top.get("install"), "install"), _INSTALL, "install")
        ),
        final=_final(document, top.get("final")),
        builds=_builds(document, top),
        rules=Rules(**document.values(document.section(top.get("rules"), "rules"), _RULES, "rules")),
        limits=Limits(**document.values(document.section(top.get("limits"), "limits"), _LIMITS, "limits")),
    )
    seed = document.values(top, {"seed": _text}).get("seed")
    submissions = _submissions(document, top.get("submissions"), path.parent)
    lists = BotLists(document, path.parent)
    baselines, bots = lists.read(top.get("baselines"), "baselines"), lists.read(top.get("bots"), "bots")
    if document.faultless and needs_bots and not (bots or submissions or served):
        document.complain(
            top.get("bots") or 1,
            "the league has no bots. List them under bots, or name a submissions folder.",
        )
    if document.faultless:
        names = [bot.name for bot in baselines]
        settings = replace(settings, grading=read_grading(document, top.get("grading"), names))
    contest = read_contest(document, top)
    document.finish()
    return League(path, settings, seed, submissions, bots, baselines, contest)


def _submissions(document: Document, node: Node | None, base: Path) -> Path | None:
    scalar = None if node is None or is_empty(node) else document.scalar(node, "submissions")
    if scalar is None:
        return None
    folder = typed_path(verbatim(scalar), base)
    if os.path.exists(folder) and not os.path.isdir(folder):
        document.complain(
            scalar, f"submissions is {shown(folder)}, which is not a folder. Unpack it, and name the folder."
        )
    return folder


def _final(document: Document, node: Node | None) -> Final | None:
    """`final: true` is one with the defaults."""
    if node is None or (isinstance(node, ScalarNode) and is_empty(node)):
        return None
    if isinstance(node, ScalarNode) and not node.value.strip().isdigit():
        with suppress(values.BadValue):
            return Final() if values.switch(node.value) else None
    final = Final(**document.values(document.section(node, "final"), _FINAL, "final"))
    if (matches := comb(final.top, 3) * final.repeats * len(SEATINGS)) > MAX_MATCHES:
        document.complain(
            node,
            f"the final has {matches:,} matches, and the limit is {MAX_MATCHES:,}. Lower top or repeats.",
        )
    return final


def _builds(document: Document, top: Mapping[str, Node]) -> BuildLimits | None:
    """`builds: true` has the default limits."""
    node = top.get("builds")
    if node is None or isinstance(node, ScalarNode):
        return BuildLimits() if document.values(top, {"builds": values.switch}).get("builds") else None
    return BuildLimits(**document.values(document.section(node, "builds"), _BUILDS, "builds"))


def _check_schedule(document: Document, top: Mapping[str, Node], schedule: Schedule) -> None:
    for key, needed in _ONLY_FOR.items():
        if not is_empty(top.get(key)) and schedule != needed:
            document.complain(
                top[key], f"{key} has no effect on a {schedule} league. Set schedule: {needed}, or remove it."
            )
    if schedule == "gauntlet" and is_empty(top.get("baselines")):
        document.complain(
            top["schedule"], "a gauntlet needs bots to play against. Add baselines: [sample:greedy]."
        )
