"""A league file's lists of bots: `bots` and `baselines`."""

import os
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode

from arena.config.bot_paths import default_name, locate
from arena.config.names import checked_name
from arena.config.params import checked_text, read_params
from arena.errors import InputError
from arena.model.program import Params
from arena.text import folded
from arena.typed.document import Document, line_of
from arena.typed.spelling import bare, shown
from arena.typed.syntax import verbatim

MAX_BOTS = 1000
KEYS = {"bots": ("name", "path", "params", "team"), "baselines": ("name", "path", "params")}
_EXAMPLE = "Write each bot as - bots/ann.py or as - {name: Ann, path: bots/ann.py}"


@dataclass(frozen=True)
class ListedBot:
    name: str
    source: Path
    line: int
    params: Params = ()
    team: str = ""


def twin_of(baseline: str) -> str:
    """The name of a baseline's second copy. Deals follow from it, so it must never change."""
    return f"{baseline}#2"


class BotLists:
    """Reads the lists of one file, in which no two bots may share a name."""

    def __init__(self, document: Document, base: Path) -> None:
        self._document = document
        self._base = base
        self._taken: dict[str, tuple[str, int]] = {}

    def read(self, node: Node | None, key: str) -> tuple[ListedBot, ...]:
        items = list(self._document.items(node))
        if len(items) > MAX_BOTS:
            self._document.complain(
                items[MAX_BOTS], f"there are more than {MAX_BOTS:,} bots. Split the league."
            )
            return ()
        return tuple(filter(None, (self._bot(item, key) for item in items)))

    def _bot(self, item: Node, key: str) -> ListedBot | None:
        document, line = self._document, line_of(item)
        found: dict[str, Node] = {}
        if not (spec := _spec(item)):
            if not isinstance(item, MappingNode):
                document.complain(item, f"this is not a bot. {_EXAMPLE}")
                return None
            found = document.section(item, key)
            spec = _spec(found["path"]) if "path" in found else None
        given = document.value(found["name"], f"{key}.name", str.strip) if "name" in found else None
        team = document.values(found, {"team": _team}, key).get("team", "")
        params = read_params(document, found.get("params"))
        if not spec:
            document.complain(item, f"this bot needs one path. {_EXAMPLE}")
            return None
        try:
            source = locate(spec, self._base)
        except InputError as error:
            document.complain(line, str(error))
            source = None
        try:
            # The spec may be "." or "..", so a path is named after where it leads from the league file.
            name = checked_name(given or default_name(os.path.abspath(source) if source else spec))
        except InputError as error:
            document.complain(line, str(error))
            return None
        if self._take(name, line) and key == "baselines":
            self._take(twin_of(name), line)
        return ListedBot(name, source, line, params, team) if source else None

    def _take(self, name: str, line: int) -> bool:
        if folded(name) not in self._taken:
            self._taken[folded(name)] = name, line
            return True
        first, first_line = self._taken[folded(name)]
        self._document.complain(
            line,
            f"the name {shown(name)} is taken by {shown(first)} on line {first_line}"
            f"{'' if name == first else ' (letter case does not count)'}. "
            f"Give one of them another, as in {{name: {shown(name)} 2, path: ...}}.",
        )
        return False


def _team(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(checked_text(text).split()))


def _spec(node: Node) -> str | None:
    if isinstance(node, ScalarNode):
        return verbatim(node)
    if isinstance(node, MappingNode) and len(node.value) == 1:
        key, value = node.value[0]
        # With a space after its colon, YAML takes sample: greedy for a key and a value.
        if isinstance(key, ScalarNode) and isinstance(value, ScalarNode) and bare(key.value) == "sample":
            return f"sample:{value.value}"
    return None
