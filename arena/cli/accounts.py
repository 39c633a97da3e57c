import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli.options import RunFolder
from arena.errors import InputError
from arena.text import counted, printable

Action = StrEnum("Action", ["add", "list", "reset", "remove"])
Format = StrEnum("Format", ["table", "csv", "json"])


def command(
    run: RunFolder,
    action: Annotated[Action, typer.Argument(metavar="add|list|reset|remove", case_sensitive=False)],
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The entrant's name, which is public.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add all in this file's name or alias column.")
    ] = None,
    team: Annotated[str, typer.Option(metavar="TEAM", help="Bots of one team never share a table.")] = "",
    host: Annotated[bool, typer.Option("--host", help="Add a host, who sees all and enters no bot.")] = False,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The server's public address, for the links.")
    ] = None,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print them.")] = Format.table,
) -> None:
    """Add, list, reset or remove the accounts of a served league.

    It works before and during `arena serve`. A token is shown only once; reset gives a new one.
    """
    from arena.server.account_list import read_account_list
    from arena.server.accounts import Accounts, NewAccount
    from arena.server.database import opened

    if action is Action.add and name and not csv and name.lower().endswith(".csv"):
        csv, name = Path(name), None
    if action is not Action.add and (csv or team or host):
        raise InputError("--csv, --team and --host go only with add.")
    if csv and (name or team or host):
        raise InputError("--csv can't go with a name, --team or --host. The file may have a team column.")
    if (name is None and not csv) != (action is Action.list):
        raise InputError("list takes no name." if name is not None else f"Give the name to {action}.")
    wanted = read_account_list(csv) if csv else [NewAccount(name or "", team.strip(), host)]

    with opened(run, create=action is Action.add) as database:
        accounts = Accounts(database)
        if action is Action.list:
            rows = [
                {"name": each.name, "role": "host" if each.is_host else "entrant", "team": each.team or None}
                for each in accounts.all()
            ]
            return _print_rows(["name", "role", "team"], rows, format)
        if action is Action.add:
            tokens = accounts.add(wanted)
        elif action is Action.reset:
            account = accounts.named(wanted[0].name)
            tokens = {account.name: accounts.reset(account)}
        else:
            accounts.remove(account := accounts.named(wanted[0].name))
            said = printable(
                f"Removed {account.name}. Its token is revoked, and its upload leaves the ladder."
            )
            return print(said) if format is Format.table else _print_one({"name": account.name}, format)
        rows = [{"name": n, "token": token, "link": accounts.link(token, url)} for n, token in tokens.items()]

    if csv:
        _print_rows(["name", "token", "link"], rows, format)
        if had := len(wanted) - len(rows):
            print(f"{counted(had, 'entrant')} had an account already, which is unchanged.", file=sys.stderr)
    elif rows:
        _print_one(rows[0], format)
    else:
        raise InputError(printable(f"{name} has an account already. For a new token, use reset."))
    if rows and format is Format.table:
        print("A token is shown only now. Send each to its owner alone.", file=sys.stderr)
    return None


def _print_one(row: dict[str, Any], format: Format) -> None:
    import json

    if format is Format.csv:
        _print_rows(list(row), [row], format)
    elif format is Format.json:
        print(json.dumps(row))
    else:
        print(*(printable(f"{key.capitalize() + ':':<7}{value}") for key, value in row.items()), sep="\n")


def _print_rows(headings: list[str], rows: list[dict[str, Any]], format: Format) -> None:
    import json

    from tabulate import tabulate

    from arena.standings.markup import comma_separated

    cells = [[printable(row[heading] or "") for heading in headings] for row in rows]
    if format is Format.json:
        print(json.dumps({"accounts": rows}))
    elif format is Format.csv:
        print(comma_separated([headings, *cells]))
    else:
        print(tabulate(cells, [heading.capitalize() for heading in headings], disable_numparse=True))
