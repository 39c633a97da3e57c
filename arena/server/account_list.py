"""A CSV of the entrants that are to have accounts."""

import csv
from pathlib import Path

from arena.config.listed_bots import MAX_BOTS
from arena.config.names import checked_name
from arena.errors import InputError
from arena.limits import MB, size
from arena.server.accounts import NewAccount
from arena.text import folded
from arena.typed.spelling import bare, missing, shown
from arena.typed.syntax import BadSyntax, decoded

_MAX_BYTES = 4 * MB
_NAME_HEADINGS = ("alias", "bot", "name", "username", "entrant", "account")
"""The first of these that the file has gives the names. An alias comes first, since names are public."""


def read_account_list(path: Path) -> list[NewAccount]:
    """One column of names, or a table whose headings include `name` or `alias`, and perhaps `team`."""
    rows = _rows(path)
    headings = [bare(cell) for cell in rows[0][1]] if rows else []
    heading = next((each for each in _NAME_HEADINGS if each in headings), None)
    if heading:
        del rows[0]
    elif any(any(cells[1:]) for _, cells in rows):
        raise InputError(f"{shown(path)} has several columns. Give the one to use the heading name.")
    if not 0 < len(rows) <= MAX_BOTS:
        raise InputError(f"{shown(path)} lists {len(rows):,} names. Give from 1 to {MAX_BOTS:,}.")

    accounts, lines = [], dict[str, int]()
    for line, cells in rows:
        row = dict(zip(headings, cells, strict=False))
        try:
            if any(cells[len(headings) :]):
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
    if not path.exists():
        raise InputError(missing(path))
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InputError(f"{shown(path)} is larger than the limit of {size(_MAX_BYTES)}.")
    try:
        lines = decoded(data).splitlines(keepends=True)
        if any("\0" in line for line in lines):
            raise csv.Error("it is not text")
        top = next((line for line in lines if line.strip()), "")
        if top.lower().startswith("sep="):  # Excel's hint
            lines[lines.index(top)] = "\n"
        reader = csv.reader(lines, delimiter=max(",;\t", key=top.count), skipinitialspace=True, strict=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except (BadSyntax, csv.Error) as error:
        raise InputError(f"{shown(path)} can't be read: {str(error).rstrip('.')}. Save it as CSV.") from None
    return [(line, cells) for line, cells in rows if any(cells)]
