"""What the standings say in words."""

import shlex

from arena.standings.public import absence
from arena.store.run import Run
from arena.text import counted


def notes_on(run: Run, matches: int) -> list[str]:
    """`matches` is how many count. No note starts with a user's text, which could pass for markup."""
    played, scheduled, unsandboxed = run.progress
    notes = []
    if not scheduled:
        notes.append("No matches are scheduled: a league needs three bots that qualify.")
    elif matches < scheduled:
        notes.append(
            f"Partial standings: {played:,} of {counted(scheduled, 'match', 'matches')} played. Only whole "
            f"groups count ({counted(matches, 'match', 'matches')}), and the bots may not have met the same "
            "opponents yet."
        )
    if unsandboxed:
        which = "all the" if unsandboxed == played else f"{unsandboxed:,} of the {played:,}"
        notes.append(f"Played with --no-sandbox: in {which} matches, nothing kept a bot from cheating.")
    for entry in run.entries:
        if absent := absence(entry):
            notes.append(f"{absent.label}: {entry.name} ({absent.reason}).")
    restarts = [f"{name} ({used.restarts:,})" for name, used in sorted(run.usage.items()) if used.restarts]
    if restarts:
        notes.append(f"Restarts after a failure: {', '.join(restarts)}.")
    return notes


def advice_on(run: Run, faults: int) -> list[str]:
    if faults or any(entry.status != "ok" for entry in run.entries):
        return [f"To see what went wrong: arena faults {shlex.quote(str(run.folder))}"]
    return []
