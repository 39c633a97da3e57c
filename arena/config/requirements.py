"""The league file's `requirements`: a switch, or the packages that are allowed."""

import re
from contextlib import suppress

from packaging.utils import InvalidName, canonicalize_name
from yaml import Node, ScalarNode

from arena.typed import values
from arena.typed.document import Document, is_empty
from arena.typed.spelling import closest

_HOW = "Write true, false, or the names that are allowed, without versions: [numpy, scikit-learn]."


def read_allowed(document: Document, node: Node | None) -> bool | tuple[str, ...]:
    if node is None or is_empty(node):
        return False
    if isinstance(node, ScalarNode):
        with suppress(values.BadValue):
            return values.switch(node.value)
        if node.value.lower() in ("all", "any", "none") or closest(node.value, ("true", "false")):
            document.complain(node, f"requirements is neither a switch nor a list. {_HOW}")
    lists = (document.value(item, "requirements", _names) for item in document.items(node))
    return tuple(sorted({name for names in lists for name in names or ()}))


def _names(text: str) -> list[str]:
    try:
        if text.strip().lower().endswith(".txt"):
            raise InvalidName
        return [canonicalize_name(word, validate=True) for word in re.split(r"[\s,;]+", text) if word]
    except InvalidName:
        raise values.BadValue(f"which is not a package's name. {_HOW}") from None
