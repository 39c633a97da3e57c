import pytest

from arena.config.league_file import load_league
from arena.errors import InputError

GAUNTLET = "submissions: s\nschedule: gauntlet\nbaselines: [sample:lowest, sample:greedy]\ngrading: "


@pytest.fixture
def grading(tmp_path):
    def grading(text):
        (tmp_path / "a.yaml").write_text(text)
        return load_league(tmp_path / "a.yaml").settings.grading

    return grading


@pytest.mark.parametrize("typed", ["{lowest: 40, greedy: 2.5}", "\n- Lowest: 40.0\n- sample:greedy: 2,5"])
def test_grading_gives_points_by_baseline(grading, typed):
    assert grading(GAUNTLET + typed) == (("lowest", 40), ("greedy", 2.5))


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (GAUNTLET + "{gredy: 1}", "yaml:4: grading names gredy.*Did you mean greedy"),
        (GAUNTLET + "{greedy:1}", "a space after each colon"),
        (GAUNTLET + "100", "should give points for baselines"),
        (GAUNTLET + "{greedy: -1}", "not a number from 0"),
        (GAUNTLET + "{greedy: 1.000}", "two ways"),
        (GAUNTLET + "{greedy: 1, Greedy: 2}", "repeated"),
        ("submissions: s\ngrading: {greedy: 1}", "Set schedule: gauntlet"),
    ],
)
def test_a_mistake_in_grading_is_told(grading, text, told):
    with pytest.raises(InputError, match=told):
        grading(text)
