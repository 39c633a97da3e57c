"""From the bytes of a file to YAML nodes. Every value stays text, so `no`, `007` and `1.10` survive."""

import re
from typing import Any

import yaml
from charset_normalizer import from_bytes

MAX_DEPTH = 20
MAX_LENGTH = 4096
MAX_VALUES = 20_000
"""Keys and values, with each alias counted as all that it stands for."""

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
"""cp1252 is what Notepad calls ANSI, in western Europe and the Americas."""
# Text copied from a web page brings no-break spaces and the fences of its code block.
_ODD_SPACE = re.compile("[\t\u00a0\u2000-\u200a\u202f\u3000]")
_FENCE = re.compile(r"```\w*\s*")
_QUOTED = re.compile(r'"((?:[^"\\\n]|\\.)*)"')
_ESCAPES = re.compile(
    r'(?:[^\\]|\\[0abtnvfre "/\\N_LP]|\\x[0-9a-fA-F]{2}|\\(?:u|U000[0-9a-fA-F])[0-9a-fA-F]{4})*'
)
_PLAIN_TAGS = {None} | {
    f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool", "null", "seq", "map")
}
_MENDS = {
    "mapping values are not allowed": (
        "Check the indentation, put a space after each key's colon, and quote a value that holds a colon."
    ),
    "could not find expected ':'": "Write the setting as key: value, with a space after the colon.",
    "found unexpected end of stream": "Close the quote.",
    "expected <block end>": "Indent the line like its neighbours, or quote its whole value.",
    "expected ',' or": "Close the bracket, and put commas between its items.",
    "found another document": "Remove the line ---.",
}


class BadSyntax(Exception):
    """The file can't be read past this line."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def decoded(data: bytes) -> str:
    """Text with plain line ends, whichever editor saved it."""
    offered = _ENCODINGS + ["utf_16_le", "utf_16_be"] * (0 in data)  # or `name: Zoë` passes for Chinese
    readings = from_bytes(data, cp_isolation=offered, threshold=100, preemptive_behaviour=False)
    # The library ranks them as prose, and would read `name: Иван` in UTF-8 as cp1252. Settings are ASCII.
    text = min(map(str, readings), key=lambda text: len(re.findall("[^\t-~]", text)), default=None)
    if text is None:
        raise BadSyntax(1, "the file is not text in a known encoding. Save it as UTF-8.")
    return re.sub(r"\r{1,2}\n|\r", "\n", text).replace("\ufeff", "").rstrip("\x1a")


def tidied(text: str) -> tuple[str, list[int]]:
    """The text with plain spaces for its layout, and the numbers of the lines that a tab indented."""
    lines, indented = [], []
    for number, line in enumerate(text.split("\n"), 1):
        rest = "" if _FENCE.fullmatch(line) else line.strip()
        indent = line[: len(line) - len(line.lstrip())]
        if "\t" in indent and rest and not rest.startswith("#"):
            indented.append(number)
        lines.append(" " * len(indent.expandtabs(2)) + _ODD_SPACE.sub(" ", rest))
    return "\n".join(lines), indented


def composed(text: str) -> yaml.Node | None:
    """The top node, or None for a file of nothing but comments."""
    try:
        return _Composer(text).get_single_node()
    except yaml.reader.ReaderError as error:
        raise BadSyntax(
            text.count("\n", 0, error.position) + 1,
            f"the character U+{error.character:04X} is not text. Remove it, and save the file as plain text.",
        ) from None
    except yaml.MarkedYAMLError as error:
        problem = error.problem or error.context or ""
        # These are noticed only further down; the mistake is where the key, quote or bracket began.
        began = re.search("simple key|quoted scalar|flow (mapping|sequence)", error.context or "")
        mark = error.context_mark if began else error.problem_mark
        mend = next((mend for sign, mend in _MENDS.items() if sign in problem), "")
        raise BadSyntax(
            mark.line + 1 if mark else 1,
            f"this is not valid YAML ({problem.removeprefix('but ')[:100]}). "
            + (mend or "Check the line, and quote a value that starts with a sign."),
        ) from None


def verbatim(node: yaml.ScalarNode) -> str:
    r"""The value of a path. In double quotes, YAML would read "bots\ann" as holding a bell."""
    value: str = node.value
    if node.style == '"' and re.search("[\0-\x1f\x85\xa0\u2028\u2029]", value):
        source = (node.start_mark.buffer or "")[node.start_mark.pointer + 1 : node.end_mark.pointer - 1]
        if not re.search(r'\n|\\[ux"\\]', source):
            return source
    return value


class _Composer(yaml.BaseLoader):
    """PyYAML's, with limits. It builds nodes and never objects."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._text = text
        self._depth = 0
        self._values = 0
        self._sizes: dict[int, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        line, before = event.start_mark.line + 1, self._values
        if getattr(event, "tag", None) not in _PLAIN_TAGS:
            raise BadSyntax(
                line, "a value that starts with ! is a YAML tag. Remove the !, or quote the value."
            )
        if len(getattr(event, "value", "")) > MAX_LENGTH:
            raise BadSyntax(line, f"this value is longer than {MAX_LENGTH:,} characters. Shorten it.")
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise BadSyntax(line, f"this is nested more than {MAX_DEPTH} deep. Remove the extra levels.")
        node = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.AliasEvent):
            self._values += self._sizes.get(id(node), MAX_VALUES)  # one without a size holds itself
        else:
            self._values += 1
            self._sizes[id(node)] = self._values - before
        if self._values > MAX_VALUES:
            raise BadSyntax(
                line, f"the file has more than {MAX_VALUES:,} values once aliases are expanded. Shorten it."
            )
        return node

    def fetch_more_tokens(self) -> None:
        try:
            super().fetch_more_tokens()
        except (ValueError, OverflowError):  # PyYAML hands a wild escape or version straight to chr or int
            raise BadSyntax(
                self.line + 1, "this is not valid YAML. Put the value in single quotes."
            ) from None

    def scan_flow_scalar(self, style: str) -> yaml.ScalarToken:
        r"""In "C:\Users\carl" the backslashes can't be escapes, so they stay as they are."""
        quoted = _QUOTED.match(self._text, self.index)
        if quoted and not _ESCAPES.fullmatch(quoted[1]):
            start = self.get_mark()
            self.forward(len(quoted[0]))
            return yaml.ScalarToken(quoted[1], False, start, self.get_mark(), style)
        token: yaml.ScalarToken = super().scan_flow_scalar(style)
        # JSON writes a character past U+FFFF as two escapes, which PyYAML leaves apart.
        token.value = token.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return token
