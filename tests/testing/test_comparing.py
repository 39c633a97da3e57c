import pytest

from arena.sdk import Bot, Rules
from arena.testing import compare, sample_bot, with_params

SHORT = Rules(max_rounds=2)


class Dice(Bot):
    def play(self, view):
        return view.legal[(view.seed + view.params.get("shift", 0)) % len(view.legal)]


def test_the_stronger_bot_is_better_from_either_side():
    better, worse = compare("greedy", Dice, rounds=300), compare(Dice, sample_bot("greedy"), rounds=300)
    assert (better.verdict, worse.verdict) == ("better", "worse")
    difference, (low, high) = better
    assert low < difference < high and difference == pytest.approx(-worse.difference, abs=0.01)
    assert better.win_rate_ci[0] < better.win_rate_difference > 0 > worse.win_rate_difference
    assert better.rounds >= 300 and better.matches % 6 == 0


def test_equal_bots_are_seldom_told_apart():
    results = [
        compare(with_params(Dice, shift=1), Dice, field="lowest", rounds=72, seed=seed, rules=SHORT)
        for seed in range(40)
    ]
    assert len({result.difference for result in results}) > 20
    assert sum(result.verdict != "undecided" for result in results) <= 4


def test_each_of_the_field_plays_as_often():
    made = []

    def third(name):
        return lambda: made.append(name) or Dice()

    compare(Dice, Dice, field=[third("a"), third("b"), third("c")], rounds=1, rules=SHORT)
    assert [made.count(name) for name in "abc"] == [12] * 3


@pytest.mark.parametrize("options", [{"field": []}, {"rounds": 0}, {"margin": -1}, {"field": "cuonter"}])
def test_a_bad_argument_is_refused(options):
    with pytest.raises(ValueError, match=r"compare needs|cuonter"):
        compare(Dice, Dice, **options)
