"""Methods that were meant to be `exchange`, but that Arena never calls. Such a bot plays on, and never swaps.

The source is parsed, and never run.
"""

import ast
import warnings
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path

from arena.text import printable

_MOST_FILES, _MOST_BYTES = 50, 200_000
_ALIKE = 0.75
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def near_misses(folder: Path) -> list[str]:
    """A sentence for each, from the Python files nearest to the top of a bot's folder."""
    trees = dict(_parsed(folder))
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    used |= {node.id for node in nodes if isinstance(node, ast.Name)}
    return [
        printable(f"{path.relative_to(folder)}, line {function.lineno}: {words}")
        for path, tree in trees.items()
        for function, words in _misses(tree)
        if function.name not in used
    ]


def _parsed(folder: Path) -> Iterator[tuple[Path, ast.Module]]:
    paths = [*sorted(folder.glob("*.py")), *sorted(folder.glob("*/*.py"))]
    for path in islice((path for path in paths if path.is_file() and not path.is_symlink()), _MOST_FILES):
        try:
            with warnings.catch_warnings(action="ignore"):
                if path.stat().st_size <= _MOST_BYTES:
                    yield path, ast.parse(path.read_bytes())
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue  # if the bot imports it, the handshake says what is wrong


def _misses(tree: ast.Module) -> Iterator[tuple[_Function, str]]:
    for bot in ast.walk(tree):
        if not isinstance(bot, ast.ClassDef) or not bot.bases:
            continue
        methods = {node.name: node for node in bot.body if isinstance(node, _Function)}
        if "exchange" in methods or not ("play" in methods or any(map(_names_a_bot, bot.bases))):
            continue
        for name, method in methods.items():
            if _resembles_exchange(name):
                yield method, f"Arena never calls {bot.name}.{name}(). Did you mean exchange()?"
        for stray in [*tree.body, *(node for method in methods.values() for node in method.body)]:
            if isinstance(stray, _Function) and stray.name == "exchange":
                yield (
                    stray,
                    f"exchange() is not a method of {bot.name}. Indent it as play() is.",
                )


def _names_a_bot(base: ast.expr) -> bool:
    return getattr(base, "id", getattr(base, "attr", "")) == "Bot"


def _resembles_exchange(name: str) -> bool:
    plain = name.lower()
    return (
        "exchange" in plain or "swap" in plain or SequenceMatcher(None, plain, "exchange").ratio() >= _ALIKE
    )
