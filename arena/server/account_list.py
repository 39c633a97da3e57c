"""A CSV of the entrants that are to have accounts."""

import csv
from pathlib import Path

from arena.config.listed_bots import MAX_BOTS
from arena.config.names import checked_name
from arena.errors import InputError
from arena.limits import MB
from arena.server.accounts import NewAccount
from arena.text import folded
from arena.typed.document import read_file
from arena.typed.spelling import bare, shown
from arena.typed.syntax import BadSyntax, decoded

_MAX_BYTES = 4 * MB
_TITLE_ROWS = 10
_OTHER_HEADINGS = ("team", "email", "mail", "id", "student")
_NAME_HEADINGS = ("alias", "bot", "name", "username", "entrant", "account")
"""The first of these that the file has gives the names. An alias comes first, since names are public."""


def read_account_list(path: Path) -> list[NewAccount]:
    """One column of names, or a table whose headings include `name` or `alias`, and perhaps `team`."""
    rows, headings, heading = _rows(path), list[str](), None
    for at, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        if heading := next((each for each in _NAME_HEADINGS if each in map(bare, cells)), None):
            rows, headings = rows[at + 1 :], [bare(cell) for cell in cells]
            break
    if not heading and any(any(cells[1:]) for _, cells in rows):
        raise InputError(f"{shown(path)} has several columns. Give the one to use the heading name.")
    if not heading and rows and bare(rows[0][1][0]) in _OTHER_HEADINGS:
        raise InputError(f"{shown(path)} has no names. If its column is to be public, head it name.")
    if not 0 < len(rows) <= MAX_BOTS:
        raise InputError(f"{shown(path)} lists {len(rows):,} names. Give from 1 to {MAX_BOTS:,}.")

    accounts, lines = [], dict[str, int]()
    for line, cells in rows:
        row = dict(zip(headings, cells, strict=False))
        try:
            if heading and any(cells[len(headings) :]):
                raise InputError("it has more cells than there are headings. Quote a name with a comma.")
            name = checked_name(row.get(heading, "") if heading else cells[0])
            if (first := lines.setdefault(folded(name), line)) != line:
                raise InputError(f"{shown(name)} is on line {first} too. Give each entrant its own name.")
        except InputError as error:
            raise InputError(f"{shown(path)}:{line}: {error}") from None
        accounts.append(NewAccount(name, row.get("team", "") if heading else ""))
    return accounts


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Those that are not blank, each with its line's number."""
    data = read_file(path, str(path), _MAX_BYTES)
    try:
        lines = decoded(data).splitlines(keepends=True)
        if any("\0" in line for line in lines):
            raise csv.Error("it is not text")
        top = next((line for line in lines if line.strip()), "")
        if top.lower().startswith("sep="):  # Excel's hint
            lines[lines.index(top)] = "\n"
        delimiter = max(",;\t", key="".join(lines[:_TITLE_ROWS]).count)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        rows = [(reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader]
    except (BadSyntax, csv.Error) as error:
        raise InputError(f"{shown(path)} can't be read: {str(error).rstrip('.')}. Save it as CSV.") from None
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("```")]
