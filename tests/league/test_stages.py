"""Finals, gauntlets, params and teams, as a user runs them."""

import json
from collections import Counter

from tests.support.bots import LOWEST
from tests.support.cli import arena, exported, standings

TUNABLE = """
from arena.sdk import Bot, serve

class Tunable(Bot):
    def play(self, view):
        print(sorted(view.params.items()))
        return view.legal[view.params.get("pick", 0)]

serve(Tunable)
"""


def run(folder, *, out="run", status=0, **settings):
    league = folder / "league.yaml"
    league.write_text(json.dumps({"seed": 1, "repeats": 1, "rules": {"max_rounds": 2}} | settings))
    return arena("run", league, "--out", folder / out, status=status)


def listed(**teams):
    return [{"name": name, "path": str(LOWEST), "team": team} for name, team in teams.items()]


def test_a_final_is_played_on_fresh_deals_and_decides_the_top_places(tmp_path):
    bots = ["sample:counter", "sample:greedy", "sample:lowest", "sample:random"]
    run(tmp_path, bots=bots)
    league, before = exported(tmp_path / "run"), standings(tmp_path / "run")
    said = run(tmp_path, bots=bots, final={"top": 3, "repeats": 2})
    assert "Playing the final: 12 matches" in said.stderr and said.stdout.startswith("Final\n")
    matches = exported(tmp_path / "run")
    final = [match for match in matches if match["stage"] == "final"]
    assert [match for match in matches if match["stage"] == "league"] == league and len(final) == 12
    assert not {str(m["rounds"][0]["hands"]) for m in final} & {str(m["rounds"][0]["hands"]) for m in league}
    whole = json.loads(arena("standings", tmp_path / "run", "--format", "json").stdout)
    order = [row["bot"] for row in whole["final"]["standings"]]
    assert set(order) == set(list(before)[:3]) and whole["complete"] and whole["final"]["complete"]
    assert [row["bot"] for row in whole["standings"]] == [*order, list(before)[3]]
    assert {row["bot"]: row["wins"] for row in whole["standings"]} == {
        n: r["wins"] for n, r in before.items()
    }
    assert "Nothing to play" in run(tmp_path, bots=bots, final={"top": 3, "repeats": 2}).stderr

    others = [bot for bot in bots if bot != f"sample:{order[0]}"]
    assert "final: 12 matches" in run(tmp_path, bots=others, final={"top": 3, "repeats": 2}).stderr
    assert "Nothing to play" in run(tmp_path, bots=bots, final={"top": 3, "repeats": 2}).stderr
    assert exported(tmp_path / "run") == matches
    assert "Verified 48 matches" in arena("verify", tmp_path / "run").stdout
    arena("replay", tmp_path / "run", final[0]["id"])


def test_a_gauntlets_entrant_meets_only_baselines_whoever_else_enters(tmp_path):
    terms = {"schedule": "gauntlet", "baselines": ["sample:greedy", "sample:random"], "repeats": 2}
    run(tmp_path, bots=listed(ann=""), **terms)
    alone, row = exported(tmp_path / "run"), standings(tmp_path / "run")["ann"]
    assert Counter(frozenset(match["seats"]) for match in alone) == {
        frozenset(["ann", name, f"{name}#2"]): 12 for name in ("greedy", "random")
    }
    assert "Playing 24 matches" in run(tmp_path, bots=[*listed(ann=""), "sample:counter"], **terms).stderr
    assert [match for match in exported(tmp_path / "run") if "ann" in match["seats"]] == alone
    rows = standings(tmp_path / "run")
    assert all(rows["ann"][field] == row[field] for field in ("wins", "win_rate_ci", "points_per_round_ci"))
    assert {name for name, row in rows.items() if row["rank"]} == {"ann", "counter"}
    assert rows["greedy#2"]["baseline"] and not rows["ann"]["baseline"]


def test_params_reach_a_bot_and_are_part_of_its_version(tmp_path):
    (tmp_path / "tunable.py").write_text(TUNABLE)

    def bots(pick):
        params = {"pick": pick, "rate": 0.5, "bold": True, "word": "1"}
        return [{"name": "a", "path": "tunable.py", "params": params}, {"name": "b", "path": "tunable.py"}]

    run(tmp_path, bots=[*bots(-1), "sample:lowest"])
    logs = {path.name[0]: path.read_text() for path in tmp_path.glob("run/logs/*")}
    assert "[('bold', True), ('pick', -1), ('rate', 0.5), ('word', '1')]" in logs["a"] and "[]" in logs["b"]
    first = {match["id"] for match in exported(tmp_path / "run")}
    assert "Trying 1 bot\n" in run(tmp_path, bots=[*bots(0), "sample:lowest"]).stderr
    assert not first & {match["id"] for match in exported(tmp_path / "run")}
    assert "Verified 12 matches" in arena("verify", tmp_path / "run").stdout


def test_teammates_never_meet_and_only_one_reaches_the_final(tmp_path):
    run(tmp_path, bots=listed(a="Lab 4", b="lab  4", c="", d=""), final={"top": 4, "repeats": 1})
    matches = exported(tmp_path / "run")
    assert len(matches) == 18 and not any({"a", "b"} <= set(match["seats"]) for match in matches)
    assert "of 2 teams" in run(tmp_path, bots=listed(a="x", b="x", c="y", d="y"), status=1).stderr


def test_two_league_files_of_one_stem_do_not_share_the_default_run(tmp_path):
    for name in ("spring", "autumn"):
        (tmp_path / name).mkdir()
        league = {"repeats": 1, "rules": {"max_rounds": 1}, "bots": listed(a="", b="", c="")}
        (tmp_path / name / "league.yaml").write_text(json.dumps(league))
    arena("run", "spring/league.yaml", cwd=tmp_path)
    refusal = arena("run", "autumn/league.yaml", cwd=tmp_path, status=2).stderr
    assert "another league file, spring/league.yaml" in refusal
    (tmp_path / "spring").rename(tmp_path / "moved")
    assert "Nothing to play" in arena("run", "moved/league.yaml", cwd=tmp_path).stderr
