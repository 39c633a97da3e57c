from collections import Counter

import numpy as np

from arena.schedule.close_calls import Call, judged


def groups(lead, count, rng, spread=1.7):
    """`spread` is about that of the sample bots, for each round."""
    rounds = rng.integers(40, 140, count)
    return np.stack([rng.normal(lead * rounds, spread * np.sqrt(rounds)), rounds, 0 * rounds], axis=1)


def verdicts(lead, spread=1.7):
    rng = np.random.default_rng(1)
    return Counter(judged(groups(lead, 96, rng, spread), 6)[:2] for _ in range(2000))


def test_luck_takes_no_points_from_an_equal_bot():
    assert not any(verdict == "missed" for verdict, _ in verdicts(0))


def test_a_weaker_bot_misses_and_a_clear_call_ends_at_the_first_look():
    assert sum(count for (verdict, _), count in verdicts(-0.25).items() if verdict == "missed") > 1990
    assert verdicts(-1) == {("missed", 6): 2000}
    assert verdicts(1) == verdicts(0, spread=0) == {("reached", 6): 2000}


def test_a_close_call_gets_more_groups_and_then_the_benefit_of_the_doubt():
    close = np.tile([[-45.0, 100, 0], [35, 100, 0]], (48, 1))
    assert [judged(close[:count], 6) for count in (1, 6, 30)] == [
        Call("open", count) for count in (6, 24, 96)
    ]
    assert judged(close, 6).verdict == "doubt" and judged(close, 6).earns


def test_later_groups_never_change_a_verdict_and_a_copy_needs_none():
    rng = np.random.default_rng(1)
    assert judged(np.vstack([groups(1, 6, rng), groups(-4, 90, rng)]), 6).verdict == "reached"
    assert judged(groups(-4, 96, rng), 6, is_copy=True).earns
