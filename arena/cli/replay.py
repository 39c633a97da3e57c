from typing import Annotated

import typer

from arena.cli.options import RunFolder


def command(
    run: RunFolder,
    match: Annotated[
        str, typer.Argument(metavar="MATCH", help="A match's id, or its start. `arena matches` lists them.")
    ],
    round_number: Annotated[
        int | None, typer.Option("--round", metavar="N", help="Only this round, counted from 1.")
    ] = None,
    summary: Annotated[bool, typer.Option("--summary", help="Only the score sheet.")] = False,
    no_prints: Annotated[bool, typer.Option("--no-prints", help="Leave out what the bots printed.")] = False,
) -> None:
    """Print a match, or one round of it, card by card."""
    import sys

    from arena.errors import InputError
    from arena.report.printed import Printout
    from arena.report.transcript import KEY, Transcript
    from arena.store.complete_groups import lacks_seatings
    from arena.store.run import open_run

    if summary and round_number is not None:
        raise InputError("--summary covers the whole match, so it can't go with --round.")
    with open_run(run) as stored:
        record, _ = stored.find(match)
        transcript = Transcript(record, stored.settings.rules)
        printout = None if summary or no_prints else Printout(stored, record)
        unfinished = lacks_seatings(stored, record)
    if round_number is not None and not 1 <= round_number <= record.round_count:
        raise InputError(
            f"Match {record.id} has no round {round_number}: its rounds are 1 to {record.round_count}."
        )

    def told(number: int) -> str:
        return "\n\n".join(
            filter(None, [transcript.round(number), printout.round(number) if printout else ""])
        )

    if summary:
        blocks = [transcript.score_sheet()]
    elif round_number is None:
        blocks = [KEY, *map(told, range(record.round_count)), transcript.score_sheet()]
    else:
        blocks = [KEY, told(round_number - 1)]
    print(transcript.heading(), *blocks, sep="\n\n")
    for note in printout.notes if printout else ():
        print(note, file=sys.stderr)
    if unfinished:
        print("Other seatings have yet to play these deals: don't show them to entrants.", file=sys.stderr)
