"""A YAML file of settings, read so that all its mistakes are told at once, each with its line."""

import os
import stat
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from arena.errors import InputError
from arena.limits import MB, size
from arena.text import printable
from arena.typed import syntax
from arena.typed.spelling import alternatives, bare, closest, missing, shown
from arena.typed.values import BadValue

MAX_BYTES = MB
_MOST_TOLD = 50

Value = TypeVar("Value")
Readers = Mapping[str, Callable[[str], Any]]


def line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def is_empty(node: Node | None) -> bool:
    """Whether a key was left without a value, in any of YAML's ways to say so."""
    if isinstance(node, ScalarNode):
        return not node.value.strip() or (not node.style and node.value in ("~", "null", "Null", "NULL"))
    return node is None or not node.value


class Document:
    """Read the parts that you need, then call `finish`, which raises if any of them was wrong."""

    def __init__(self, path: Path, label: str, sections: Mapping[str, Collection[str]]) -> None:
        """`sections` gives the keys of each section, with "" for the top. `label` names the file."""
        self.root: Node | None = None
        self._label = label
        self._sections = sections
        self._problems: dict[tuple[int, str], None] = {}
        try:
            text, indented = syntax.tidied(syntax.decoded(read_file(path, label, MAX_BYTES)))
            for line in indented:
                self.complain(line, "a tab indents this line, which YAML forbids. Indent with spaces.")
            self.root = syntax.composed(text)
        except syntax.BadSyntax as error:
            if not self._problems:  # after a tab it may be only our guess at the indentation
                self.complain(error.line, str(error))
            self.finish()

    def complain(self, where: Node | int, message: str) -> None:
        self._problems[where if isinstance(where, int) else line_of(where), message] = None
        if len(self._problems) >= _MOST_TOLD:
            self.finish()

    @property
    def faultless(self) -> bool:
        return not self._problems

    def finish(self) -> None:
        if self._problems:
            problems = sorted(self._problems, key=lambda problem: problem[0])
            told = [printable(f"{self._label}:{line}: {message}") for line, message in problems]
            if len(problems) >= _MOST_TOLD:
                told.append(f"Stopped reading after {_MOST_TOLD} mistakes.")
            raise InputError("\n".join(told))

    def section(self, node: Node | None, name: str = "") -> dict[str, Node]:
        """A section's values, under the proper spelling of their keys."""
        known = self._sections[name]
        if node is None or is_empty(node):
            return {}
        if not isinstance(node, MappingNode):
            self.complain(
                node,
                f"{name or 'the file'} is {_described(node)}, but should hold settings. "
                f"Write each as key: value, with a space after the colon. The keys are {', '.join(known)}.",
            )
            return {}
        proper = {bare(key): key for key in known}
        found: dict[str, Node] = {}
        lines: dict[str, int] = {}
        merged: dict[str, Node] = {}
        for key_node, value in node.value:
            typed = key_node.value if isinstance(key_node, ScalarNode) else _described(key_node)
            key = proper.get(bare(typed))
            if typed == "<<":
                for other in self.items(value):
                    merged = self.section(other, name) | merged
            elif key is None:
                self.complain(
                    key_node, f"{_dotted(name, shown(typed))} is not a setting. {self._mend(typed, name)}"
                )
            elif key in found:
                self.complain(
                    key_node,
                    f"{_dotted(name, key)} is repeated: line {lines[key]} sets it too. Remove one of them.",
                )
            else:
                found[key], lines[key] = value, line_of(key_node)
        return merged | found

    def items(self, node: Node | None) -> Iterator[Node]:
        """A list's items. One value alone is a list of one."""
        if isinstance(node, SequenceNode):
            yield from (item for item in node.value if item.value != "")
        elif node is not None and not is_empty(node):
            yield node

    def scalar(self, node: Node, name: str) -> ScalarNode | None:
        if isinstance(node, ScalarNode):
            return node
        self.complain(
            node, f"{name} is {_described(node)}, but takes one value. Write one, in quotes if need be."
        )
        return None

    def value(self, node: Node, name: str, read: Callable[[str], Value]) -> Value | None:
        """None if it is wrong."""
        if scalar := self.scalar(node, name):
            try:
                return read(scalar.value)
            except BadValue as error:
                self.complain(node, f"{name} is {shown(scalar.value)}, {error}")
        return None

    def values(self, found: Mapping[str, Node], readers: Readers, name: str = "") -> dict[str, Any]:
        """Those of a section's values that are given and right."""
        read = {
            key: self.value(found[key], _dotted(name, key), reader)
            for key, reader in readers.items()
            if not is_empty(found.get(key))
        }
        return {key: value for key, value in read.items() if value is not None}

    def _mend(self, typed: str, name: str) -> str:
        if ":" in typed:
            return "Put a space after the colon."
        for other, keys in self._sections.items():
            if bare(typed) in map(bare, keys):
                return f"Move it under {other}, indented." if other else "Move it to the start of its line."
            if other and bare(typed) in (bare(f"{other}.{key}") for key in keys):
                return f"Write {other}: on one line, and the key indented below it."
        if meant := closest(typed, self._sections[name]):
            return f"Did you mean {meant}?"
        return f"Remove it, or use {alternatives(self._sections[name])}."


def _dotted(section: str, key: str) -> str:
    return f"{section}.{key}" if section else key


def _described(node: Node) -> str:
    if isinstance(node, ScalarNode):
        return f'the text "{shown(node.value)}"'
    return "a list" if isinstance(node, SequenceNode) else "a group of keys"


def read_file(path: Path, label: str, most: int) -> bytes:
    try:
        # Opening a pipe would otherwise wait for a writer.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise InputError(f"{shown(label)} is a pipe or a device. Give an ordinary file.")
            data = file.read(most + 1)
    except FileNotFoundError:
        raise InputError(missing(path)) from None
    except OSError as error:
        raise InputError(f"{shown(label)} can't be read: {error.strerror}.") from None
    if len(data) > most:
        raise InputError(f"{shown(label)} is larger than the limit of {size(most)}. Is it the right file?")
    return data
