"""The three templates, built as their READMEs say."""

import json
import os
import shutil
import subprocess
from collections import defaultdict

import pytest

from arena.kit.scaffold import BUILD_STEPS, write_bot
from tests.support.cli import arena, exported, write_league

_TOOLS = {"node": ("node", "npm"), "cpp": ("make", "g++", "pkg-config", "protoc", "grpc_cpp_plugin")}
_QUICK = {"CXXFLAGS": "-O0", "npm_config_audit": "false", "npm_config_prefer_offline": "true"}


def require(language):
    if missing := [tool for tool in _TOOLS[language] if not shutil.which(tool)]:
        pytest.skip(f"the {language} template needs {', '.join(missing)}")
    if language == "cpp" and subprocess.run(["pkg-config", "--exists", "grpc++"]).returncode:
        pytest.skip("the cpp template needs libgrpc++-dev")


def build(folder):
    step = BUILD_STEPS[folder.name].split()
    done = subprocess.run(step, cwd=folder, env=os.environ | _QUICK, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_all_three_play_alike_in_the_sandbox_and_report_their_own_exceptions(tmp_path):
    """One test, so that they are built once however the tests are spread over processes."""
    require("node")
    require("cpp")
    bots = {language: tmp_path / language for language in BUILD_STEPS}
    for language, folder in bots.items():
        write_bot(folder, language)
    build(bots["node"])
    build(bots["cpp"])

    arena("run", write_league(tmp_path, bots, repeats=2), "--out", tmp_path / "run", "--workers", 1)
    matches = exported(tmp_path / "run")
    assert len(matches) == 12
    assert not any(match["faults"] for match in matches)
    # They have one strategy, so who sits where must make no difference to a card.
    by_group = defaultdict(set)
    for match in matches:
        by_group[match["group"]].add(json.dumps(match["rounds"]))
    assert [len(ways) for ways in by_group.values()] == [1, 1]
    assert {each["exchanged_by"] is None for match in matches for each in match["rounds"]} == {True, False}

    edit(bots["node"] / "bot.js", "return decision.legal.at(-1)", 'throw new Error("no idea")')
    said = arena("check", bots["node"], status=1).stdout
    assert "raised an exception" in said
    assert "Error: no idea\n    |     at MyBot.play (bot.js:" in said
    assert json.loads(said.split("as JSON:")[1])["legal"]

    edit(bots["cpp"] / "bot.cc", "return decision.legal(", 'throw std::logic_error("no idea \\xff"); (')
    build(bots["cpp"])
    said = arena("check", bots["cpp"], status=1).stdout
    assert "raised an exception" in said
    assert "| no idea ?" in said


def test_an_unbuilt_node_bot_names_its_build_step(tmp_path):
    require("node")
    write_bot(tmp_path, "node")
    assert 'Run "npm install"' in arena("check", tmp_path, status=1).stdout


def test_an_unbuilt_cpp_bot_points_to_its_build_step(tmp_path):
    write_bot(tmp_path, "cpp")
    assert "README.md for the build step" in arena("check", tmp_path, status=1).stdout
