from arena.cli.options import RunFolder


def command(run: RunFolder) -> None:
    """Derive every stored deal again, and judge every move again."""
    from arena.league.verify import verify_run
    from arena.store.run import open_run
    from arena.text import counted

    with open_run(run) as stored:
        judged = verify_run(stored)
    print(
        f"Verified {counted(judged, 'match', 'matches')}: every deal, move and result follows from the rules."
    )
