from arena.cli.options import RunFolder


def command(run: RunFolder) -> None:
    """Print a run's matches as JSON Lines, sorted by id."""
    import json

    from arena.store.run import open_run

    with open_run(run) as stored:
        for record in stored.matches():
            print(json.dumps(record.exported(), separators=(",", ":")))
