"""A run that release 1 stored, and what that release printed for it. None of its files may be made again."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.cli import arena, exported, standings

FIXTURE = Path(__file__).with_name("format-1")
COUNTED = ("rank", "status", "matches", "wins", "win_rate", "points_per_round", "faults")


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(FIXTURE / "run", tmp_path / "run")


def test_it_opens_whole(run):
    assert (
        arena("export", run).stdout.replace('"stage":"league",', "") == (FIXTURE / "export.jsonl").read_text()
    )
    assert "Verified 48 matches" in arena("verify", run).stdout  # with those of a bot that was removed
    rows = standings(run)
    for then in json.loads((FIXTURE / "standings.json").read_text())["standings"]:
        assert rows[then["bot"]].keys() >= then.keys()
        assert [rows[then["bot"]][field] for field in COUNTED] == [then[field] for field in COUNTED]
    told = arena("faults", run).stdout
    assert all(words in told for words in ("careless played", "hopeless: disqualified", "not finished yet"))


def test_its_league_resumes_and_plays_the_same_matches_afresh(run):
    stored = exported(run)
    assert "Nothing to play" in arena("run", FIXTURE / "league.yaml", "--out", run).stderr
    arena("run", FIXTURE / "league.yaml", "--out", run, "--fresh")
    assert exported(run) == stored


def test_a_name_typed_without_its_accent_is_suggested(run):
    assert "Did you mean Zoë?" in arena("faults", run, "oe", status=2).stderr
