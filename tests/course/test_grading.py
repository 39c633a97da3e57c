"""A real class, from its download to its gradebook."""

import csv
import io
import json
import shutil

import pytest

from arena.shipped import SAMPLE_BOTS
from tests.support.cli import arena
from tests.support.zips import bot_source, write_zip

GREEDY, LOWEST = ((SAMPLE_BOTS / f"{name}.py").read_text() for name in ("greedy", "lowest"))
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Essay (7),Manni bot (88),Current Score
    Points Possible,,,,,10.00,100.00,(read only)
"Copier, Ann",101,007,ann,A,9,,90
"Editor, Bo",102,008,bo,A,9,,90
=Lowly <b>,103,009,cy,A,9,,90
"Raiser, Di",104,010,di,A,9,,90
"Essayist, Ed",105,011,ed,A,9,,90
"Absentee, Flo",106,012,flo,A,9,,90
"Misspeller, Gus",107,013,gus,A,9,,90
"""
WORKSHEET = "Identifier,Full name,Grade,Maximum grade,Last modified (grade),Feedback comments"
NAMES = ["copier", "editor", "lowly", "raiser", "essayist", "absentee", "misspeller"]
FILES = {
    "copierann_101_1_bot.py": GREEDY,
    "editorbo_LATE_102_2_Editor.py": GREEDY + "# mine\n",
    "lowly_103_3_bot.py": LOWEST,
    "raiserdi_104_4_bot.py": bot_source(play="assert view.round < 2, '<i>oops'; return view.legal[-1]"),
    "essayisted_105_5_Essayist.pdf": "",
    "misspellergus_107_6_bot.py": "import nothing_of_the_kind",
}
POINTS = {"101": 100, "102": 100, "103": 40, "104": 0, "105": 0, "106": 0, "107": 0}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    arena("init", folder, "--course")
    league = folder / "league.yaml"
    text = league.read_text().replace(", sample:counter", "").replace("40, counter: 20", "60")
    league.write_text(
        text.replace("repeats: 4", "repeats: 1").replace("rounds: 12", "rounds: 6") + "seed: 1\n"
    )
    (folder / "roster.csv").write_text(CANVAS)
    write_zip(folder / "download.zip", FILES)
    arena("import", "download.zip", "--to", league, "--roster", "roster.csv", cwd=folder)
    arena("run", "league.yaml", cwd=folder)
    return folder


@pytest.fixture
def copy(played, tmp_path):
    return shutil.copytree(played, tmp_path / "class")


def grades(folder, *more):
    said = arena("grade", folder / "runs/league", "--format", "json", *more).stdout
    return {row["id"]: row for row in json.loads(said)["grades"]}


def sheet(folder, *more):
    return list(
        csv.reader(io.StringIO(arena("grade", folder / "runs/league", "--format", "csv", *more).stdout))
    )


def test_every_student_has_points_and_a_reason(played):
    rows = grades(played)
    assert {own: row["points"] for own, row in rows.items()} == POINTS
    assert [rows[own]["status"] for own in ("104", "105", "106", "107")] == [
        "graded",
        "broken",
        "absent",
        "broken",
    ]
    assert "Reached greedy: it is the same program" in rows["101"]["reason"]
    assert "Did not reach greedy" in rows["103"]["reason"]
    assert "It forfeited" in rows["104"]["reason"]
    assert "No module named 'nothing_of_the_kind'" in rows["107"]["reason"]
    assert "only Essayist.pdf" in rows["105"]["reason"]
    assert rows["102"]["late"]
    assert (
        rows["102"]["baselines"]["greedy"] | {"lead": pytest.approx(0, abs=1e-3), "matches": 24}
        == rows["102"]["baselines"]["greedy"]
    )


def test_canvas_gets_its_own_columns_back(played):
    header, possible, *rows = sheet(played)
    assert header == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Manni bot (88)"]
    assert (possible[0], possible[-1]) == ("Points Possible", "100.00")
    assert rows[2] == ["'=Lowly <b>", "103", "009", "cy", "A", "40"]
    assert {row[1]: int(row[-1]) for row in rows} == POINTS


@pytest.mark.parametrize(
    ("roster", "returned"),
    [
        (
            f"{WORKSHEET}\nParticipant 103,Cy,,100,-,",
            f"{WORKSHEET}\nParticipant 103,Cy,40,100,,Reached",
        ),
        (
            "Last Name\tUsername\tEssay |1\tManni Bot [Total Pts: 100 Score] |2\nCy\t103\t5\t",
            "Last Name,Username,Manni Bot [Total Pts: 100 Score] |2\nCy,103,40\n",
        ),
        ("name;id\nCy;103", "name,id,Manni bot,Reason\nCy,103,40,Reached"),
    ],
    ids=["Moodle", "Blackboard", "other"],
)
def test_each_site_gets_the_form_of_its_own_roster(copy, roster, returned):
    (copy / "roster.csv").write_text(roster)
    arena("import", "--to", copy / "league.yaml", "--roster", copy / "roster.csv")
    assert "\n".join(map(",".join, sheet(copy))).startswith(returned)


def test_a_bot_that_has_not_played_yet_gets_no_grade_and_changes_no_others(copy):
    before = grades(copy)
    arena(
        "import", write_zip(copy / "next.zip", {"lowly_103_9_bot.py": GREEDY}), "--to", copy / "league.yaml"
    )
    assert (grades(copy)["103"]["status"], sheet(copy)[4][-1]) == ("pending", "")
    arena("run", "league.yaml", cwd=copy)
    after = grades(copy)
    assert after.pop("103")["points"] == 100
    assert after.items() <= before.items()
    assert "Identical submissions: 101, 103." in arena("grade", copy / "runs/league").stderr


def test_a_bot_whose_runtime_the_host_lacks_gets_no_grade_yet(copy):
    files = {"lowly_103_9_bot.yaml": "command: no-such-runtime bot.lua", "lowly_103_10_bot.lua": "-- mine"}
    arena("import", write_zip(copy / "next.zip", files), "--to", copy / "league.yaml")
    arena("run", "league.yaml", cwd=copy)
    row = grades(copy)["103"]
    assert (row["status"], row["points"]) == ("pending", None)
    assert "no-such-runtime" in row["reason"]


def test_nothing_public_holds_a_name(copy):
    run = copy / "runs/league"
    arena("report", run, "--out", copy / "site")
    public = [arena("export", run).stdout, arena("standings", run, "--format", "json").stdout]
    public += [path.read_text() + path.name for path in (copy / "site").rglob("*") if path.is_file()]
    public += [path.name for path in [*run.rglob("*"), *(copy / "submissions").iterdir()]]
    assert [name for name in NAMES if name in "".join(public).lower()] == []


def test_feedback_is_one_page_for_each_student_with_nothing_of_any_other(played, tmp_path):
    arena("feedback", played / "runs/league", "--out", tmp_path)
    pages = {path.stem: path.read_text() for path in tmp_path.iterdir()}
    key = json.loads(arena("students", played / "league.yaml", "--format", "json").stdout)["students"]
    assert pages.keys() == POINTS.keys()
    for student, name in zip(sorted(key, key=lambda student: student["id"]), NAMES, strict=True):
        for word in (name, student["alias"]):
            assert [own for own, page in pages.items() if word in page.lower()] == [student["id"]]
    assert "40 of 100 points" in pages["103"] and "&lt;b&gt;" in pages["103"]
    assert pages["103"].count("<h3>Lost") == 3
    assert "round 3, trick 1" in pages["104"] and "AssertionError: &lt;i&gt;oops" in pages["104"]
    assert "nothing_of_the_kind" in pages["107"]
    assert not any(mark in page for page in pages.values() for mark in (str(played), "href=", "src="))

    (tmp_path / "101.html").write_text("mine")
    assert "left alone" in arena("feedback", played / "runs/league", "--out", tmp_path, status=2).stderr


def test_each_student_can_be_given_an_account_under_their_alias(played, tmp_path):
    said = arena("students", played / "league.yaml", "--accounts", tmp_path / "run", "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(said)))
    listed = json.loads(arena("accounts", tmp_path / "run", "list", "--format", "json").stdout)["accounts"]
    assert {row["alias"] for row in rows} == {account["name"] for account in listed}
    assert len({row["token"] for row in rows}) == 7


def test_a_student_grades_their_own_bot_at_home(played, tmp_path):
    shutil.copy(played / "league.yaml", tmp_path)
    arena("submit", "sample:lowest", "--name", "mine", "--to", "league.yaml", cwd=tmp_path)
    arena("run", "league.yaml", cwd=tmp_path)
    assert grades(tmp_path)["mine"]["points"] == 40
