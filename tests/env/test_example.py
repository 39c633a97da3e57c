"""examples/ppo, with its committed weights. Training them again takes minutes, and PyTorch."""

import runpy

from arena.testing import compare
from tests.support.cli import ROOT, arena

EXAMPLE = ROOT / "examples" / "ppo"


def test_it_passes_the_check():
    assert arena("check", EXAMPLE).stdout.endswith("passed.\n")


def test_it_still_beats_greedy_so_the_encoding_has_not_changed():
    assert (
        compare(runpy.run_path(str(EXAMPLE / "bot.py"))["Network"], "greedy", rounds=400).verdict == "better"
    )
