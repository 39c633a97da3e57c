"""The league file."""

import os
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from yaml import MappingNode, Node, ScalarNode

from arena.config.bot_paths import default_name, locate, name_of
from arena.config.names import MAX_NAME, checked_name
from arena.errors import InputError
from arena.limits import MB, Limits
from arena.manni.rules import Rules
from arena.model.settings import RankBy, Schedule, Settings
from arena.text import folded
from arena.typed import values
from arena.typed.document import Document, Readers, is_empty, line_of
from arena.typed.spelling import bare, shown, typed_path
from arena.typed.syntax import verbatim

MAX_BOTS = 1000


@dataclass(frozen=True)
class ListedBot:
    name: str
    source: Path
    line: int


@dataclass(frozen=True)
class League:
    path: Path
    settings: Settings
    seed: str | None
    submissions: Path | None
    """The folder need not exist yet."""
    bots: tuple[ListedBot, ...]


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
}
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
_SECTIONS = {
    "": (*_SETTINGS, "seed", "rules", "limits", "submissions", "bots"),
    "rules": tuple(_RULES),
    "limits": tuple(_LIMITS),
    "bots": ("name", "path"),
}
_BOT_EXAMPLE = "Write each bot as - bots/ann.py or as - {name: Ann, path: bots/ann.py}"


def load_league(path: Path) -> League:
    """Read a league file. An InputError tells every mistake in it."""
    if os.path.isdir(path):
        example = path / "league.yaml" if os.path.exists(path / "league.yaml") else Path("league.yaml")
        raise InputError(f"{shown(path)} is a folder. Give a league file, such as {shown(example)}.")
    document = Document(path, str(path), _SECTIONS)
    top = document.section(document.root)
    given = document.values(top, _SETTINGS)
    given.setdefault("name", name_of(path.stem))
    settings = Settings(
        **given,
        rules=Rules(**document.values(document.section(top.get("rules"), "rules"), _RULES, "rules")),
        limits=Limits(**document.values(document.section(top.get("limits"), "limits"), _LIMITS, "limits")),
    )
    seed = document.values(top, {"seed": _text}).get("seed")
    submissions = _submissions(document, top.get("submissions"), path.parent)
    bots = _listed(document, top.get("bots"), path.parent)
    if document.faultless and not bots and not submissions:
        document.complain(
            top.get("bots") or 1,
            "the league has no bots. List them under bots, or name a submissions folder.",
        )
    document.finish()
    return League(path, settings, seed, submissions, bots)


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


def _listed(document: Document, node: Node | None, base: Path) -> tuple[ListedBot, ...]:
    items = list(document.items(node))
    if len(items) > MAX_BOTS:
        document.complain(items[MAX_BOTS], f"there are more than {MAX_BOTS:,} bots. Split the league.")
        return ()
    bots = []
    taken: dict[str, tuple[str, int]] = {}
    for item in items:
        name, spec = _name_and_spec(document, item)
        if spec is None:
            continue
        line = line_of(item)
        try:
            source = locate(spec, base)
        except InputError as error:
            document.complain(line, str(error))
            source = None
        try:
            # The spec may be "." or "..", so a path is named after where it leads from the league file.
            name = checked_name(name or default_name(os.path.abspath(source) if source else spec))
        except InputError as error:
            document.complain(line, str(error))
            continue
        if folded(name) in taken:
            first, first_line = taken[folded(name)]
            document.complain(
                line,
                f"the name {shown(name)} is taken by {shown(first)} on line {first_line}"
                f"{'' if name == first else ' (letter case does not count)'}. "
                f"Give one of them another, as in {{name: {shown(name)} 2, path: ...}}.",
            )
        taken.setdefault(folded(name), (name, line))
        if source:
            bots.append(ListedBot(name, source, line))
    return tuple(bots)


def _name_and_spec(document: Document, item: Node) -> tuple[str, str | None]:
    """The name is empty if none is given, and the spec is None if it is wrong."""
    if spec := _spec(item):
        return "", spec
    if not isinstance(item, MappingNode):
        document.complain(item, f"this is not a bot. {_BOT_EXAMPLE}")
        return "", None
    found = document.section(item, "bots")
    name = document.value(found["name"], "bots.name", str.strip) if "name" in found else None
    spec = _spec(found["path"]) if "path" in found else None
    if not spec:
        document.complain(item, f"this bot needs one path. {_BOT_EXAMPLE}")
    return name or "", spec or None


def _spec(node: Node) -> str | None:
    if isinstance(node, ScalarNode):
        return verbatim(node)
    if isinstance(node, MappingNode) and len(node.value) == 1:
        key, value = node.value[0]
        # With a space after its colon, YAML takes sample: greedy for a key and a value.
        if isinstance(key, ScalarNode) and isinstance(value, ScalarNode) and bare(key.value) == "sample":
            return f"sample:{value.value}"
    return None
