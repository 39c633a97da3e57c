"""A bot's bot.yaml."""

import os
import re
import shlex
from pathlib import Path

from yaml import Node, ScalarNode, SequenceNode

from arena.typed.document import Document, is_empty
from arena.typed.syntax import verbatim

_EXAMPLE = "Write a line such as command: node bot.js"


def read_command(folder: Path, name: str) -> tuple[str, ...]:
    """The command in the bot.yaml called `name`, to be run from `folder`."""
    document = Document(folder / name, name, {"": ("command",)})
    node = document.section(document.root).get("command")
    words = [] if node is None or is_empty(node) else _words(document, node, folder)
    if document.faultless and not (words and words[0]):
        document.complain(node or 1, f"there is no command. {_EXAMPLE}")
    if any("\0" in word for word in words):
        document.complain(node or 1, "command holds a null character. Remove it.")
    document.finish()
    return (*_program(words[0], folder), *words[1:])


def own_file(word: str, folder: Path) -> Path | None:
    """The file of the bot's own that a word of its command names."""
    inside = not os.path.isabs(word) and ".." not in word.split("/")
    return folder / word if inside and os.path.isfile(folder / word) else None


def _words(document: Document, node: Node, folder: Path) -> list[str]:
    if isinstance(node, SequenceNode):
        scalars = (document.scalar(item, "a word of command") for item in node.value)
        return [_from_windows(verbatim(item), folder) or item.value for item in scalars if item]
    if not isinstance(node, ScalarNode):
        document.complain(node, f"command is neither a line nor a list. {_EXAMPLE}")
        return []
    try:
        # A shell would drop the backslash from src\bot.py.
        kept = shlex.split(re.sub(r"\\(?=[\w.])", r"\\\\", verbatim(node)))
        if any(_from_windows(word, folder) for word in kept):
            return [_from_windows(word, folder) or word for word in kept]
        return shlex.split(node.value.replace("\\\n", ""))
    except ValueError:
        document.complain(
            node, "command ends inside a quote or after a backslash. Close it, or write a list."
        )
        return []


def _from_windows(word: str, folder: Path) -> str | None:
    slashed = re.sub(r"\\+", "/", word)
    return slashed if slashed != word and own_file(slashed, folder) else None


def _program(word: str, folder: Path) -> tuple[str, ...]:
    if word in ("python", "python3"):
        return (word,)
    if not own_file(word, folder):
        return ("python",) if re.fullmatch(r"(?i)(py|python3?)(\.exe)?", word) else (word,)
    if word.lower().endswith(".py"):
        return ("python", word)
    return (word if "/" in word else f"./{word}",)
