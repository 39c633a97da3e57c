import json
import re

import pytest

from tests.support.cli import arena, write_league

BOT = """
from arena.sdk import Bot, serve

class Mine(Bot):
    def play(self, view):
        {}
        return view.legal[0]

serve(Mine)
"""


@pytest.fixture
def compare(tmp_path):
    """Runs the command with matches of one round."""
    league = write_league(tmp_path, dict.fromkeys("abc", "sample:lowest"), rules={"max_rounds": 1})
    return lambda *arguments, **options: arena(
        "compare", *arguments, "--league", league, cwd=tmp_path, **options
    )


def test_the_verdict_is_the_same_for_any_number_of_workers(compare):
    bots = "sample:random", "sample:greedy", "--field", "sample:lowest", "--format", "json"
    one, three = (compare(*bots, "--workers", count) for count in (1, 3))
    assert one.stdout == three.stdout
    answer = json.loads(one.stdout)
    assert list(answer) == ["verdict", "difference", "ci", "matches", "margin", "faults"]
    assert answer["verdict"] == "worse"
    assert answer["ci"][0] < answer["difference"] < answer["ci"][1] < 0
    widths = [float(high) - float(low) for low, high in re.findall(r"95%: (\S+) to (\S+)\)", one.stderr)]
    assert widths[-1] < widths[0]


def test_a_bot_equals_itself_and_no_process_sees_a_deal_twice(compare, tmp_path):
    # The same hand at the first trick again is a fault. The margin takes the play into a second wave.
    remembers = "assert len(view.hand) < 12 or view.hand not in SEEN; SEEN.add(view.hand)"
    (tmp_path / "bot.py").write_text("SEEN = set()" + BOT.format(remembers))
    done = compare("bot.py", "bot.py", "--field", "bot.py", "--margin", "0.1")
    assert done.stdout.startswith("bot.py (new) and bot.py (old) are equal, to within 0.1 points")
    assert int(re.search(r"Played: (\d+)", done.stdout)[1]) > 96
    assert "fault" not in done.stderr


def test_faults_are_explained_and_counted_and_too_few_matches_decide_nothing(compare, tmp_path):
    (tmp_path / "shaky.py").write_text(BOT.format("assert view.seed % 60, 'unlucky'"))
    done = compare("sample:lowest", "shaky.py", "--max-matches", "50", "--format", "json", "--no-sandbox")
    answer = json.loads(done.stdout)
    assert (answer["verdict"], answer["matches"], answer["ci"]) == ("undecided", 48, [-12, 12])
    assert answer["faults"]["new"] == 0 < answer["faults"]["old"]
    assert done.stderr.count("| AssertionError: unlucky") == 1
    assert f"shaky.py (old) made {answer['faults']['old']} faults" in done.stderr


def test_bots_that_would_not_qualify_are_all_explained(compare, tmp_path):
    (tmp_path / "dead.py").write_text("import no_such_module")
    (tmp_path / "wrong.py").write_text(BOT.format("1 / 0"))
    done = compare("dead.py", "wrong.py", status=1)
    assert "dead.py (new) did not start" in done.stderr and "no_such_module" in done.stderr
    assert "wrong.py (old) faulted in more than half" in done.stderr and "ZeroDivisionError" in done.stderr
    assert not done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.py"], "missing.py"),
        (["sample:lowest", "--margin", "nan"], "--margin"),
        (["sample:lowest", "--max-matches", "5"], "--max-matches"),
    ],
)
def test_bad_input_is_refused_before_any_play(compare, arguments, cause):
    done = compare("sample:lowest", *arguments, status=2)
    assert cause in done.stderr and "Trying" not in done.stderr
