"""One league with bad bots of every sort, and what it tells their authors."""

from arena.testing import load_view
from tests.support.bots import LOWEST, bad_bot
from tests.support.cli import arena, exported, standings, write_league

HEALTHY = {"greedy": "sample:greedy", "random": "sample:random", "../lowest": LOWEST}
SETTINGS = {
    "rules": {"max_rounds": 4},
    "limits": {"move_time": "200ms", "start_time": "3s", "memory": "128MB"},
}
ABSENT = {
    **dict.fromkeys(("deaf", "misspelt", "wrapper"), "did-not-start"),
    **dict.fromkeys(("spinner", "sleeper", "quitter", "raiser", "revoker", "hog"), "disqualified"),
}


def test_bad_bots_cost_the_healthy_ones_nothing_and_are_explained(tmp_path):
    run, alone = tmp_path / "run", tmp_path / "alone"
    arena("run", write_league(tmp_path, HEALTHY, **SETTINGS), "--out", alone)
    bad = {name: bad_bot(tmp_path, name) for name in (*ABSENT, "late_raiser", "rare_crasher", "rare_raiser")}
    done = arena("run", write_league(tmp_path, HEALTHY | bad, **SETTINGS), "--out", run)

    rows, matches = standings(run), exported(run)
    assert {name: row["status"] for name, row in rows.items() if row["status"] != "ok"} == ABSENT
    assert {name for name, row in rows.items() if row["faults"]} == set(bad) - set(ABSENT)
    assert {row["matches"] for row in rows.values()} == {0, 60}
    assert [match for match in matches if set(match["seats"]) == set(HEALTHY)] == exported(alone)
    assert rows["late_raiser"]["wins"] == 0
    assert "arena faults" in done.stdout and "still getting ready" in done.stderr
    assert "too late" not in str(matches)
    assert "Verified 120 matches" in arena("verify", run).stdout

    told = arena("faults", run).stdout
    for words in (
        "did not listen at ARENA_BOT_ADDRESS within 3s (limits.start_time)",
        "No module named 'no_such_module'",
        "limits.processes is 1",
        "ValueError: one in a thousand",
        "exited with status 9",
        "were led and it held",
    ):
        assert words in told
    assert "greedy" not in told and "has no faults" in arena("faults", run, "GREEDY").stdout
    assert "Did you mean spinner?" in arena("faults", run, "spiner", status=2).stderr

    one = arena("faults", run, "rare_raiser").stdout
    assert "legal:" in one and "spinner" not in one
    assert eval(one.split("view = ")[1].splitlines()[0], {"load_view": load_view}).seed % 1000 == 0
    assert (
        arena("faults", run, "late_raiser", "--all").stdout.count("[error]")
        == rows["late_raiser"]["faults"]
        > 100
    )


def test_fewer_than_three_qualified_is_a_failure_and_a_non_starter_is_tried_again(tmp_path):
    bots = {"a": LOWEST, "../b": bad_bot(tmp_path, "chatterer"), "broken": bad_bot(tmp_path, "misspelt")}
    command = ["run", write_league(tmp_path, bots), "--out", tmp_path / "run"]
    assert "Only 2 of 3 bots qualified" in arena(*command, status=1).stderr
    assert "Trying 1 bot\n" in arena(*command, status=1).stderr
    assert standings(tmp_path / "run")["broken"]["status"] == "did-not-start"
    (log,) = tmp_path.glob("run/logs/_b-*.log")
    assert log.read_text().startswith("[trial round 1 trick 1] \\x1b[2Jxxx")
    write_league(tmp_path, bots, limits={"memory": "1GB"})  # no match is stored, so the terms may change
    assert "Trying 3 bots" in arena(*command, status=1).stderr
